"""Connect to a plain or an encrypted database."""

import sqlite3
from pathlib import Path
from typing import Literal

import aiosqlite
import sqlcipher3

from bot.errors import GreenroomError

BUSY_SECONDS = 30
OWNER_ONLY, OWNER_ONLY_FILE = 0o700, 0o600
ROWS_AT_A_TIME = 64
KEY_SETTING = "GREENROOM_DATABASE_KEY"
SQL_ERRORS = (sqlite3.Error, sqlcipher3.Error)
NOT_A_DATABASE = "file is not a database"


def connect_now(path: Path, key: str | None, mode: Literal["ro", "rw"] = "rw") -> sqlite3.Connection:
    """Connect, and block while the key is derived. A wrong key shows only at the first statement."""
    driver = sqlite3 if key is None else sqlcipher3
    connection: sqlite3.Connection = driver.connect(
        f"{path.absolute().as_uri()}?mode={mode}", uri=True, timeout=BUSY_SECONDS, isolation_level=None
    )
    connection.row_factory = driver.Row
    if key is not None:
        connection.execute("PRAGMA cipher_log_level = NONE")
        connection.execute("PRAGMA key = '{}'".format(key.replace("'", "''")))  # A pragma takes no parameter.
    return connection


def connect(path: Path, key: str | None, mode: Literal["ro", "rw"] = "rw") -> aiosqlite.Connection:
    """Connect on a thread of its own."""
    return aiosqlite.Connection(lambda: connect_now(path, key, mode), ROWS_AT_A_TIME)


async def format_of(path: Path, key: str | None) -> int | None:
    """Read the format without changing a byte. Give None if the file cannot be read with this key."""
    try:
        async with connect(path, key, "ro") as connection:
            (row,) = await connection.execute_fetchall("PRAGMA user_version")
    except SQL_ERRORS as error:
        if str(error) != NOT_A_DATABASE:
            raise
        return None
    return int(row[0])


async def key_fault(path: Path, key: str | None) -> GreenroomError:
    """Say why a file cannot be read with this key, or without one."""
    if key is None:
        return GreenroomError(
            f"Cannot open the database {path}: {NOT_A_DATABASE}, or it is encrypted. "
            f"If it is, set {KEY_SETTING}."
        )
    if await format_of(path, None) is None:
        return GreenroomError(
            f"{KEY_SETTING} is the wrong key for the database {path}, or the file is damaged. "
            "It was left as it is."
        )
    return GreenroomError(
        f"{KEY_SETTING} is set, but the database {path} is not encrypted. "
        "Stop the bot and run `greenroom encrypt`, or take the key away."
    )
