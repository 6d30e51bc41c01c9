"""Bring a database up to date with the numbered files in `migrations`."""

from importlib.resources import files
from pathlib import Path

import aiosqlite

from bot.errors import GreenroomError
from bot.storage.connection import format_of, key_fault


def scripts() -> dict[int, str]:
    """Give each migration's SQL by its number, in order."""
    found = sorted(
        (int(file.name.partition("_")[0]), file.read_text(encoding="utf-8"))
        for file in files("migrations").iterdir()
        if file.name.endswith(".sql")
    )
    return dict(found)


async def refuse_if_unfit(path: Path, key: str | None) -> int:
    """Give a database's format, unless the key does not open it or it is too new."""
    version, known = await format_of(path, key), max(scripts())
    if version is None:
        raise await key_fault(path, key)
    if version > known:
        raise GreenroomError(
            f"The database {path} is from a newer Greenroom (format {version}, and this one knows {known}). "
            "It was left as it is. Upgrade Greenroom to open it."
        )
    return version


async def migrate(connection: aiosqlite.Connection) -> None:
    """Apply each missing migration in one transaction with its version number."""
    ((version,),) = await connection.execute_fetchall("PRAGMA user_version")
    for number, sql in scripts().items():
        if number > version:
            await connection.executescript(f"BEGIN; {sql}\n; PRAGMA user_version = {number}; COMMIT")
