"""Bring a database up to date with the numbered files in `migrations`."""

import asyncio
from importlib.resources import files
from pathlib import Path

import aiosqlite

from bot.errors import GreenroomError


def scripts() -> dict[int, str]:
    """Give each migration's SQL by its number, in order."""
    found = sorted(
        (int(file.name.partition("_")[0]), file.read_text(encoding="utf-8"))
        for file in files("migrations").iterdir()
        if file.name.endswith(".sql")
    )
    return dict(found)


async def refuse_if_newer(path: Path) -> None:
    """Check the version through a read-only connection, which cannot change a byte."""
    if not await asyncio.to_thread(path.exists):
        return
    async with aiosqlite.connect(f"{path.as_uri()}?mode=ro", uri=True) as connection:
        version, known = await _version(connection), max(scripts())
    if version > known:
        raise GreenroomError(
            f"The database {path} is from a newer Greenroom (format {version}, and this one knows {known}). "
            "It was left as it is. Upgrade Greenroom to open it."
        )


async def migrate(connection: aiosqlite.Connection) -> None:
    """Apply each missing migration in one transaction with its version number."""
    version = await _version(connection)
    for number, sql in scripts().items():
        if number > version:
            await connection.executescript(f"BEGIN; {sql}\n; PRAGMA user_version = {number}; COMMIT")


async def _version(connection: aiosqlite.Connection) -> int:
    (row,) = await connection.execute_fetchall("PRAGMA user_version")
    return int(row[0])
