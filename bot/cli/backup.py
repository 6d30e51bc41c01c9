"""`greenroom backup`."""

import asyncio
import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from bot.errors import GreenroomError
from bot.paths import expanded
from bot.settings import read_settings
from bot.storage.backup import back_up
from bot.storage.connection import SQL_ERRORS, format_of, key_fault


def backup(
    file: Annotated[str, typer.Argument(help="Where to write the copy.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Copy the database, even while the bot runs. An encrypted one stays encrypted."""
    settings, target = read_settings(), expanded(file)
    path, key = (
        settings.database_path,
        settings.database_key.get_secret_value() if settings.database_key else None,
    )
    if not path.is_file() or not path.stat().st_size:
        raise GreenroomError(f"There is no database at {path}, so there is nothing to back up.")
    if str(target.resolve()) in (f"{path.resolve()}{part}" for part in ("", "-wal", "-shm", "-journal")):
        raise GreenroomError(f"{target} is the database itself. Name another file.")
    if target.is_dir() or file.endswith(("/", "\\")):
        raise GreenroomError(f"{target} is a folder. Name a file, such as {target / 'greenroom-backup.db'}.")
    if target.exists() and not target.is_file():
        raise GreenroomError(f"{target} is a pipe or a device. Name an ordinary file.")
    if target.exists() and not force:
        raise GreenroomError(f"{target} exists already. Name another file, or add --force to replace it.")
    asyncio.run(_require_readable(path, key))
    target.parent.mkdir(parents=True, exist_ok=True)
    with suppress(ValueError):  # Only the main thread has signals.
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that an unfinished copy is removed.
    back_up(path, key, target.resolve())
    typer.echo(f"Backed up to {target}.")


async def _require_readable(path: Path, key: str | None) -> None:
    try:
        if await format_of(path, key) is None:
            raise await key_fault(path, key)
    except SQL_ERRORS as error:
        raise GreenroomError(f"Cannot open the database {path}: {error}") from error
