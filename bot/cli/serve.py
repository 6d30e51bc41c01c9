"""`greenroom run`."""

import asyncio
from contextlib import suppress

import typer
from filelock import FileLock, Timeout

from bot.app import App
from bot.cli.running import run_with_app
from bot.errors import GreenroomError
from bot.settings import read_settings


def run() -> None:
    """Serve Discord, and audit each server on its schedule."""
    from bot.platforms.discord.client import discord_token, serve_discord  # Only this command needs it.

    settings = read_settings()
    discord_token(settings)  # Without one, fail before any model is downloaded.

    async def work(app: App) -> None:
        try:
            # Being stopped is how this command ends, so it is no failure.
            with FileLock(settings.data_dir / "run.lock", blocking=False), suppress(asyncio.CancelledError):
                async with app.with_models() as theatre:
                    await serve_discord(theatre, _announce)
        except Timeout as error:
            raise GreenroomError(
                f"Another `greenroom run` is using {settings.data_dir}. Stop it first."
            ) from error

    run_with_app(work, settings)


def _announce(link: str) -> None:
    typer.echo(f"Invite the bot to your server: {link}")
