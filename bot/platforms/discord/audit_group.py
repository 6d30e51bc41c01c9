"""The `/audit` slash commands, and the buttons of a report."""

import asyncio

import discord
from discord import Interaction, app_commands

from bot.audit.schedule import Day
from bot.commands.audits import AuditCommands
from bot.commands.timezones import matching_timezones
from bot.errors import GreenroomError
from bot.panel import Action
from bot.platforms.discord.character_group import MAX_CHOICES
from bot.platforms.discord.rendering import BUTTON_ID
from bot.platforms.discord.responses import answering, show
from bot.platforms.discord.translation import place_of

NEEDED_FOR_REPORTS = {
    "view_channel": "View Channel",
    "embed_links": "Embed Links",
    "attach_files": "Attach Files",
}
NEEDED_IN_CHANNEL = NEEDED_FOR_REPORTS | {"send_messages": "Send Messages"}
NEEDED_IN_THREAD = NEEDED_FOR_REPORTS | {"send_messages_in_threads": "Send Messages in Threads"}


@app_commands.guild_only()
class AuditGroup(app_commands.Group, name="audit", description="Check that characters are still themselves"):
    """Parses options, and leaves every rule to `AuditCommands`."""

    def __init__(self, commands: AuditCommands) -> None:
        super().__init__()
        self._audits = commands

    @app_commands.command()
    async def now(self, interaction: Interaction) -> None:
        """Audit this server's characters now (moderators)."""
        async with answering(interaction) as actor:
            async for panel in self._audits.now(actor):
                await show(interaction, panel)

    @app_commands.command()
    async def latest(self, interaction: Interaction) -> None:
        """Show the last report (moderators)."""
        async with answering(interaction) as actor:
            await show(interaction, *await self._audits.latest(actor))

    @app_commands.command()
    @app_commands.describe(
        day="A weekday, daily or never",
        hour="From 0 to 23",
        minute="From 0 to 59",
        timezone="This server's time zone, such as Europe/Berlin",
        auto_restore="Restore a drifted character without asking",
    )
    @app_commands.choices(day=[app_commands.Choice(name=day.title(), value=day.value) for day in Day])
    async def schedule(
        self,
        interaction: Interaction,
        day: str | None = None,
        hour: app_commands.Range[int, 0, 23] | None = None,
        minute: app_commands.Range[int, 0, 59] | None = None,
        timezone: app_commands.Range[str, 1, 100] | None = None,
        auto_restore: bool | None = None,
    ) -> None:
        """See or change when the audit runs (moderators)."""
        async with answering(interaction) as actor:
            chosen = Day(day) if day else None
            await show(
                interaction, await self._audits.schedule(actor, chosen, hour, minute, timezone, auto_restore)
            )

    @schedule.autocomplete("timezone")
    async def _timezones(self, _: Interaction, typed: str) -> list[app_commands.Choice[str]]:
        names = await asyncio.to_thread(matching_timezones, typed)
        return [app_commands.Choice(name=name, value=name) for name in names[:MAX_CHOICES]]

    @app_commands.command()
    @app_commands.describe(channel="Where, if not here")
    async def channel(self, interaction: Interaction, channel: discord.TextChannel | None = None) -> None:
        """Choose where reports are posted (moderators)."""
        async with answering(interaction) as actor:
            self._audits.permissions.require_moderator(actor)
            place = place_of(channel or interaction.channel)
            allowed = channel.permissions_for(channel.guild.me) if channel else interaction.app_permissions
            needed = NEEDED_IN_THREAD if place.parent else NEEDED_IN_CHANNEL
            if missing := [label for name, label in needed.items() if not getattr(allowed, name)]:
                raise GreenroomError(
                    f"Give the bot these permissions in {place.label} first: {', '.join(missing)}."
                )
            await show(interaction, await self._audits.channel(actor, place))

    async def on_button(self, interaction: Interaction) -> None:
        """Act on a pressed button, if it is one of a report's."""
        pressed = BUTTON_ID.fullmatch(str(interaction.custom_id))
        if pressed:
            async with answering(interaction) as actor:
                panel = await self._audits.act(actor, Action(pressed["action"]), int(pressed["finding"]))
                await show(interaction, panel)
