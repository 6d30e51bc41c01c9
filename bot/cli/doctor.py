"""`greenroom doctor`."""

import asyncio
import json as json_format
from collections.abc import AsyncIterator

import typer

from bot.cli.running import Json
from bot.cli.serve import NO_PLATFORM
from bot.errors import GreenroomError
from bot.events import wall_clock
from bot.operations.diagnosis import Diagnosis
from bot.operations.model_checks import check_models
from bot.operations.storage_checks import check_storage
from bot.settings import read_settings


def doctor(json: Json = False) -> None:
    """Check the tokens, permissions, model, GPU, database and schedule, and say how to mend each."""

    async def gathered() -> list[Diagnosis]:
        found = []
        async for each in _check_up():
            found.append(each)
            if not json:
                typer.echo(f"{each.status:<8}{each.part:<13}{each.text}")
        return found

    found = asyncio.run(gathered())
    failed = list(dict.fromkeys(each.part for each in found if each.status == "failed"))
    if json:
        typer.echo(json_format.dumps({"ok": not failed, "checks": [dict(each) for each in found]}, indent=2))
    if failed:
        raise GreenroomError(f"These need mending: {', '.join(failed)}.")


async def _check_up() -> AsyncIterator[Diagnosis]:
    try:
        settings = read_settings()
    except GreenroomError as error:
        yield Diagnosis.failed(
            "settings", f"{str(error).rstrip('.')}. Correct that in the environment or in .env."
        )
        return
    stock = await check_storage(settings, wall_clock())
    found = []
    if settings.discord_token:
        from bot.platforms.discord.checks import check_discord

        found += await check_discord(settings, stock.places)
    if settings.slack_bot_token or settings.slack_app_token:
        from bot.platforms.slack.checks import check_slack

        found += await check_slack(settings, stock.places)
    for each in (
        *stock.diagnoses,
        *(found or [Diagnosis.warning("platforms", f"None is set up. {NO_PLATFORM}")]),
    ):
        yield each
    for each in await check_models(settings):
        yield each
