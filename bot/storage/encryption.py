"""Turn a plain database into an encrypted one."""

import asyncio
import os
from contextlib import closing
from pathlib import Path

import sqlcipher3

from bot.errors import GreenroomError
from bot.storage.backup import remove_upgrade_backups
from bot.storage.connection import OWNER_ONLY_FILE, SQL_ERRORS, connect_now, format_of, key_fault
from bot.storage.locks import upgrade_lock

WIPE_BYTES = 1024 * 1024
LOCKED = "database is locked"


async def encrypt_database(path: Path, key: str) -> bool:
    """Encrypt the database in place, or give False if it is encrypted with this key already."""
    if not await asyncio.to_thread(path.is_file):
        raise GreenroomError(
            f"There is no database at {path}. With the key set, a new one is made encrypted."
        )
    try:
        async with upgrade_lock(path):
            if (version := await format_of(path, None)) is not None:
                await asyncio.to_thread(_convert, path, key, version)
                await asyncio.to_thread(remove_upgrade_backups, path)  # They are plain.
            elif await format_of(path, key) is None:
                raise await key_fault(path, key)
    except SQL_ERRORS as error:
        cause = "another program has it open, so stop that first" if str(error) == LOCKED else error
        raise GreenroomError(f"The database {path} was not encrypted: {cause}.") from error
    return version is not None


def _convert(path: Path, key: str, version: int) -> None:
    """Check the copy before it takes the original's place, so a failure at any step loses nothing."""
    path = path.resolve()
    copy = path.with_name(f"{path.name}.encrypting")
    copy.unlink(missing_ok=True)
    copy.touch(OWNER_ONLY_FILE)
    try:
        _export(path, copy, key, version)
        with closing(connect_now(copy, key, "ro")) as encrypted:
            if (verdict := encrypted.execute("PRAGMA integrity_check").fetchone()[0]) != "ok":
                raise GreenroomError(f"The database {path} was not encrypted, since it is damaged: {verdict}")
        _replace_and_wipe(path, copy)
    finally:
        copy.unlink(missing_ok=True)


def _export(path: Path, copy: Path, key: str, version: int) -> None:
    with closing(connect_now(path, None)) as alone:
        # Leaving WAL mode folds the WAL into the file, and fails while anyone else is connected.
        alone.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE")
    with closing(sqlcipher3.connect(path, isolation_level=None)) as plain:
        plain.execute("ATTACH ? AS encrypted KEY ?", (str(copy), key))
        plain.executescript(
            f"BEGIN; SELECT sqlcipher_export('encrypted'); PRAGMA encrypted.user_version = {version}; COMMIT"
        )


def _replace_and_wipe(path: Path, copy: Path) -> None:
    with path.open("r+b") as plain:
        copy.replace(path)
        old = os.fstat(plain.fileno())
        if old.st_nlink == 0:  # Otherwise a backup is a hard link to it.
            for _ in range(0, old.st_size, WIPE_BYTES):
                plain.write(bytes(WIPE_BYTES))
            plain.flush()
            os.fsync(plain.fileno())
