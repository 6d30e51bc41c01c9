"""One SQLite connection, shared safely by many tasks."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path

import aiosqlite
from filelock import AsyncFileLock

from bot.errors import GreenroomError
from bot.storage.migration import migrate, refuse_if_newer

BUSY_SECONDS = 30
OWNER_ONLY, OWNER_ONLY_FILE = 0o700, 0o600


def moment(seconds: float) -> datetime:
    """Read a stored time."""
    return datetime.fromtimestamp(seconds, UTC)


class Database:
    """Runs statements one task at a time, so that none sees another's unfinished transaction."""

    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection
        self._lock = asyncio.Lock()
        self._owner: asyncio.Task[object] | None = None

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        """Commit the block's statements together. Inside another transaction, it joins that one."""
        if self._owner is asyncio.current_task():
            yield
            return
        async with self._lock:
            self._owner = asyncio.current_task()
            try:
                await self._connection.execute("BEGIN IMMEDIATE")
                yield
                await self._connection.commit()
            except BaseException:
                await asyncio.shield(self._connection.rollback())
                raise
            finally:
                self._owner = None

    async def run(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """Run one statement, and give its rows."""
        stored = [value.timestamp() if isinstance(value, datetime) else value for value in values]
        if self._owner is asyncio.current_task():
            return list(await self._connection.execute_fetchall(sql, stored))
        async with self._lock:
            return list(await self._connection.execute_fetchall(sql, stored))

    async def first(self, sql: str, *values: object) -> sqlite3.Row | None:
        """Run one statement, and give its first row."""
        return next(iter(await self.run(sql, *values)), None)


@asynccontextmanager
async def open_database(path: Path) -> AsyncIterator[Database]:
    """Open the database, creating or upgrading it."""
    try:
        await asyncio.to_thread(path.parent.mkdir, OWNER_ONLY, parents=True, exist_ok=True)
        await refuse_if_newer(path)
        await asyncio.to_thread(path.touch, OWNER_ONLY_FILE)  # The folder may be open to all.
    except (OSError, sqlite3.Error) as error:
        raise GreenroomError(f"Cannot open the database {path}: {error}") from error
    try:
        async with aiosqlite.connect(path, timeout=BUSY_SECONDS, isolation_level=None) as connection:
            connection.row_factory = sqlite3.Row
            # Two processes may start at once on a new database.
            async with AsyncFileLock(path.with_name("upgrade.lock"), timeout=BUSY_SECONDS):
                await connection.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")
                await migrate(connection)
            yield Database(connection)
    except sqlite3.Error as error:
        raise GreenroomError(f"Cannot use the database {path}: {error}") from error
