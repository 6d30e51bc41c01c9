"""The `/character` slash commands."""

from collections.abc import Sequence
from typing import Literal

import discord
from discord import Interaction, app_commands

from bot.commands.characters import CharacterCommands
from bot.conversation.conversations import Conversations
from bot.events import DeliveryError
from bot.panel import Panel
from bot.platforms.discord.responses import answering, show
from bot.platforms.discord.translation import place_of
from bot.storage.hostings import Answers
from persona_core import Profile

MAX_CHOICES, CHOICE_LENGTH = 25, 100

Home = discord.TextChannel | discord.ForumChannel | discord.Thread
Name = app_commands.Range[str, 1, CHOICE_LENGTH]


@app_commands.guild_only()
class CharacterGroup(app_commands.Group, name="character", description="Meet and host AI characters"):
    """Parses options, and leaves every rule to `CharacterCommands`."""

    def __init__(self, commands: CharacterCommands, conversations: Conversations) -> None:
        super().__init__()
        self._commands = commands
        self._conversations = conversations

    @app_commands.command(name="list")
    async def list_all(self, interaction: Interaction) -> None:
        """List the characters that can be hosted."""
        async with answering(interaction) as actor:
            await show(interaction, await self._commands.list_all(actor, place_of(interaction.channel)))

    @app_commands.command(name="show")
    @app_commands.describe(character="Who")
    async def describe(self, interaction: Interaction, character: Name) -> None:
        """Describe a character."""
        async with answering(interaction) as actor:
            await show(interaction, await self._commands.show(actor, character))

    @app_commands.command()
    @app_commands.describe(
        character="Who",
        answers="Only messages addressed to it (the default), or all of them",
        channel="Where, if not here",
    )
    async def host(
        self,
        interaction: Interaction,
        character: Name,
        answers: Literal["addressed", "all"] | None = None,
        channel: Home | None = None,
    ) -> None:
        """Let a character live in a channel (moderators)."""
        async with answering(interaction) as actor:
            place = place_of(channel or interaction.channel)
            panel, newcomer = await self._commands.host(actor, place, character, answers and Answers(answers))
            await show(interaction, panel)
            if newcomer and not isinstance(channel, discord.ForumChannel):
                try:
                    await self._conversations.greet(place, newcomer)
                except DeliveryError as error:
                    await show(
                        interaction, Panel("It cannot post there yet", f"The cause: {error}.", tone="alarm")
                    )

    @app_commands.command()
    @app_commands.describe(character="Who", channel="From where, if not here")
    async def dismiss(self, interaction: Interaction, character: Name, channel: Home | None = None) -> None:
        """Send a character out of a channel (moderators)."""
        async with answering(interaction) as actor:
            place = place_of(channel or interaction.channel)
            await show(interaction, await self._commands.dismiss(actor, place, character))

    @app_commands.command()
    @app_commands.describe(character="Who, if not everyone here")
    async def status(self, interaction: Interaction, character: Name | None = None) -> None:
        """See a character's mood and energy, and how close it feels to you."""
        async with answering(interaction) as actor:
            await show(
                interaction, await self._commands.status(actor, place_of(interaction.channel), character)
            )

    @describe.autocomplete("character")
    @host.autocomplete("character")
    async def _any_character(self, interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
        return _choices(await self._commands.suggest(place_of(interaction.channel).server, typed))

    @dismiss.autocomplete("character")
    @status.autocomplete("character")
    async def _hosted_character(self, interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
        chosen = interaction.namespace.channel
        channel = interaction.client.get_channel(chosen.id) if chosen else None
        place = place_of(channel or interaction.channel)
        return _choices(await self._commands.suggest(place.server, typed, only_in=place))


def _choices(profiles: Sequence[Profile]) -> list[app_commands.Choice[str]]:
    return [
        app_commands.Choice(name=profile.name[:CHOICE_LENGTH], value=profile.id)
        for profile in profiles[:MAX_CHOICES]
    ]
