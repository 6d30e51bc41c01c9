"""Each server's audit settings."""

import sqlite3
from datetime import datetime, time
from zoneinfo import ZoneInfo

from bot.audit.schedule import Day, Schedule
from bot.storage.database import Database, moment


class Schedules:
    """The next audit's time is stored, so that one missed during downtime is still due afterwards."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, server: str) -> Schedule | None:
        """Give a server's schedule, if it has ever had one."""
        row = await self._database.first("SELECT * FROM schedules WHERE server = ?", server)
        return _schedule(row) if row else None

    async def put(self, schedule: Schedule) -> None:
        """Store a schedule."""
        await self._database.run(
            "REPLACE INTO schedules VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(schedule.server, schedule.day, schedule.at.hour, schedule.at.minute, schedule.timezone.key),
            *(schedule.channel, schedule.auto_restore, schedule.next_at),
        )

    async def due(self, platform: str, now: datetime) -> list[Schedule]:
        """List a platform's schedules whose time has come."""
        rows = await self._database.run(
            "SELECT * FROM schedules WHERE server GLOB ? || '*' AND next_at <= ? ORDER BY next_at",
            platform,
            now,
        )
        return [_schedule(row) for row in rows]

    async def due_after(self, platform: str, then: datetime) -> list[Schedule]:
        """List a platform's schedules whose next audit is later than that."""
        rows = await self._database.run(
            "SELECT * FROM schedules WHERE server GLOB ? || '*' AND next_at > ?", platform, then
        )
        return [_schedule(row) for row in rows]


def _schedule(row: sqlite3.Row) -> Schedule:
    return Schedule(
        row["server"],
        ZoneInfo(row["timezone"]),
        Day(row["day"]),
        time(row["hour"], row["minute"]),
        row["channel"],
        bool(row["auto_restore"]),
        row["next_at"] and moment(row["next_at"]),
    )
