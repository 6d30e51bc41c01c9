"""One SQLite connection, shared safely by many tasks."""

import asyncio
import json
import logging
import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path

import aiosqlite
from pydantic import SecretStr

from bot.errors import GreenroomError
from bot.storage.backup import back_up, upgrade_backup
from bot.storage.connection import BUSY_SECONDS, OWNER_ONLY, OWNER_ONLY_FILE, SQL_ERRORS, connect
from bot.storage.locks import refuse_beside_a_running_bot, upgrade_lock
from bot.storage.migration import migrate, refuse_if_unfit, scripts

log = logging.getLogger(__name__)

SCRUB_WAIT_SECONDS = 2


def moment(seconds: float) -> datetime:
    """Read a stored time."""
    return datetime.fromtimestamp(seconds, UTC)


class Database:
    """Runs one transaction at a time, so that no task sees another's unfinished work."""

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
        if self._owner is not asyncio.current_task():
            # The connection keeps to the order of its queue, so this need only join it between transactions.
            async with self._lock:
                pass
        return list(await self._connection.execute_fetchall(sql, stored))

    async def run_many(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        """Run one statement for each row of values, in one trip to the connection's thread."""
        if rows:
            async with self.transaction():
                await self._connection.executemany(sql, rows)

    async def first(self, sql: str, *values: object) -> sqlite3.Row | None:
        """Run one statement, and give its first row."""
        return next(iter(await self.run(sql, *values)), None)

    async def tables_with(self, *columns: str) -> set[str]:
        """Name the tables that have all of these columns."""
        rows = await self.run(
            """SELECT tables.name FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
               WHERE tables.type = 'table' AND columns.name IN (SELECT value FROM json_each(?))
               GROUP BY tables.name HAVING count(*) = ?""",
            json.dumps(columns),
            len(columns),
        )
        return {row[0] for row in rows}

    async def scrub(self, *, rebuild: bool = False) -> bool:
        """Take deleted text off the disk, and tell whether that worked. Another process can hold it up.

        SQLite zeroes a deleted row, but the WAL keeps old pages until it is emptied. And a row that once
        moved between pages can leave a stray copy, which only rebuilding the whole file removes.
        """
        async with self._lock:
            run = self._connection.execute_fetchall
            try:
                await run(f"PRAGMA busy_timeout = {SCRUB_WAIT_SECONDS * 1000}")
                if rebuild:
                    await run("VACUUM")
                ((busy, _, _),) = await run("PRAGMA wal_checkpoint(TRUNCATE)")
            except SQL_ERRORS as error:
                busy = True
                log.warning("The database could not be rebuilt: %s", error)
            finally:
                await run(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
        return not busy


@asynccontextmanager
async def open_database(path: Path, key: SecretStr | None = None) -> AsyncIterator[Database]:
    """Open the database, creating or upgrading it. With a key, it is encrypted."""
    secret = key.get_secret_value() if key else None
    async with AsyncExitStack() as stack:
        try:
            await asyncio.to_thread(path.parent.mkdir, OWNER_ONLY, parents=True, exist_ok=True)
            async with upgrade_lock(path):
                await asyncio.to_thread(path.touch, OWNER_ONLY_FILE)  # The folder may be open to all.
                if 0 < (version := await refuse_if_unfit(path, secret)) < max(scripts()):
                    refuse_beside_a_running_bot(path)
                    await asyncio.to_thread(back_up, path, secret, backup := upgrade_backup(path, version))
                    log.info("Upgrading the database. It is kept as it was in %s, for a week.", backup)
                connection = await stack.enter_async_context(connect(path, secret))
                await connection.executescript(
                    "PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON"
                )
                await migrate(connection)
        except (OSError, *SQL_ERRORS) as error:
            raise GreenroomError(f"Cannot open the database {path}: {error}") from error
        try:
            yield Database(connection)
        except SQL_ERRORS as error:
            raise GreenroomError(f"Cannot use the database {path}: {error}") from error
