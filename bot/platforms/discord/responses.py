"""Answer a command or a button."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import discord
from discord import app_commands

from bot.commands.actor import Actor
from bot.errors import GreenroomError
from bot.events import DeliveryError
from bot.panel import Panel
from bot.platforms.discord.delivery import delivery
from bot.platforms.discord.rendering import escaped, render
from bot.platforms.discord.translation import actor_of

log = logging.getLogger(__name__)

ERROR_LENGTH = 1900


@asynccontextmanager
async def answering(interaction: discord.Interaction) -> AsyncIterator[Actor]:
    """Defer, since Discord waits only three seconds, and tell the member of any failure."""
    async with delivery():
        await interaction.response.defer(ephemeral=True, thinking=True)
    try:
        yield actor_of(interaction)
    except GreenroomError as error:
        await _tell(interaction, str(error))
    except Exception:
        log.exception("A command failed")
        await _tell(interaction, "The bot met an internal error, which is in its log.")


async def show(interaction: discord.Interaction, *panels: Panel) -> None:
    """Show panels to the asker alone."""
    for panel in panels:
        for sendable in render(panel):
            async with delivery():
                await interaction.followup.send(**sendable.arguments(), ephemeral=True)


async def on_command_error(interaction: discord.Interaction, error: app_commands.AppCommandError) -> None:
    """Deal with a command that failed before it could begin."""
    if isinstance(error, app_commands.TransformerError):
        await _tell(interaction, "The bot cannot see that channel. Give the command from inside it.")
    elif isinstance(error.__cause__, DeliveryError):
        log.warning("A command went unanswered: %s", error.__cause__)
    else:
        log.error("A command failed", exc_info=error)


async def _tell(interaction: discord.Interaction, text: str) -> None:
    response, text = interaction.response, escaped(text)[:ERROR_LENGTH]
    try:
        async with delivery():
            if response.is_done():
                await interaction.followup.send(text, ephemeral=True)
            else:
                await response.send_message(text, ephemeral=True)
    except DeliveryError as error:
        log.warning("A command went unanswered: %s", error)
