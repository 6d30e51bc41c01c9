"""`greenroom run`."""

import asyncio
import gc
import logging
from contextlib import suppress
from functools import partial

import typer
from filelock import Timeout

from bot.app import App
from bot.cli.running import run_with_app
from bot.errors import GreenroomError
from bot.serving import Serve, serve_all
from bot.settings import Settings, read_settings
from bot.storage.locks import run_lock

log = logging.getLogger(__name__)

NO_PLATFORM = (
    "Set GREENROOM_DISCORD_TOKEN, or GREENROOM_SLACK_BOT_TOKEN and GREENROOM_SLACK_APP_TOKEN, "
    "in the environment or in .env."
)
NOT_ENCRYPTED = (
    "The database is not encrypted, which Discord's policy asks for. "
    "Set GREENROOM_DATABASE_KEY, and convert it with `greenroom encrypt`."
)


def run() -> None:
    """Serve Discord, Slack or both, and audit each server on its schedule."""
    settings = read_settings()
    platforms = _platforms(settings)  # Without a token, fail before any model is downloaded.

    async def work(app: App) -> None:
        from bot.operations.endpoints import serving_endpoints

        if settings.database_key is None:
            log.warning(NOT_ENCRYPTED)
        try:
            # Being stopped is how this command ends, so it is no failure.
            with run_lock(settings.database_path), suppress(asyncio.CancelledError):
                async with (
                    app.with_models() as theatre,
                    serving_endpoints(theatre, [*map(str.lower, platforms)]),
                ):
                    gc.freeze()  # Or every full collection would stop the bot to walk through torch.
                    sweeping = asyncio.create_task(app.retention.run())
                    try:
                        await serve_all(theatre, platforms)
                    finally:
                        sweeping.cancel()
                        await asyncio.wait([sweeping])
        except Timeout as error:
            raise GreenroomError(
                f"Another `greenroom run` is using {settings.data_dir}. Stop it first."
            ) from error

    run_with_app(work, settings)


def _platforms(settings: Settings) -> dict[str, Serve]:
    """Choose the platforms whose tokens are set. A library is imported only for one that runs."""
    platforms: dict[str, Serve] = {}
    if settings.discord_token:
        from bot.platforms.discord.client import serve_discord

        platforms["Discord"] = partial(serve_discord, announce=_invite)
    if settings.slack_bot_token or settings.slack_app_token:
        from bot.platforms.slack.client import serve_slack, slack_tokens

        slack_tokens(settings)
        platforms["Slack"] = partial(serve_slack, announce=typer.echo)
    if not platforms:
        raise GreenroomError(NO_PLATFORM)
    return platforms


def _invite(link: str) -> None:
    typer.echo(f"Invite the bot to your server: {link}")
