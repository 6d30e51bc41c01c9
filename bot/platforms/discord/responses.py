"""Answer a command or a button."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import discord

from bot.commands.actor import Actor
from bot.errors import GreenroomError
from bot.panel import Panel
from bot.platforms.discord.rendering import escaped, render
from bot.platforms.discord.translation import actor_of

log = logging.getLogger(__name__)

ERROR_LENGTH = 1900


@asynccontextmanager
async def answering(interaction: discord.Interaction) -> AsyncIterator[Actor]:
    """Defer, since Discord waits only three seconds, and tell the member of any failure."""
    await interaction.response.defer(ephemeral=True, thinking=True)
    try:
        yield actor_of(interaction)
    except GreenroomError as error:
        await interaction.followup.send(escaped(str(error))[:ERROR_LENGTH], ephemeral=True)
    except Exception:
        log.exception("A command failed")
        await interaction.followup.send("The bot met an internal error, which is in its log.", ephemeral=True)


async def show(interaction: discord.Interaction, *panels: Panel) -> None:
    """Show panels to the asker alone."""
    for panel in panels:
        for sendable in render(panel):
            await interaction.followup.send(**sendable.arguments(), ephemeral=True)
