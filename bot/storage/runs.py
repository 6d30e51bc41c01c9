"""Audits of a whole server, from when they are due until they are posted."""

import sqlite3
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from bot.storage.database import Database, moment


class RunStage(StrEnum):
    """How far a run has come."""

    WAITING = "waiting"
    MEASURED = "measured"
    DONE = "done"


@dataclass(frozen=True)
class Run:
    """One audit of one server."""

    id: int
    server: str
    due_at: datetime
    stage: RunStage
    attempts: int
    """How often measuring has begun."""
    parts_posted: int
    error: str | None


class Runs:
    """A server has at most one run waiting."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def request(self, server: str, due_at: datetime) -> Run:
        """Add a run, or give the one that is waiting already."""
        async with self._database.transaction():
            rows = await self._database.run(
                "SELECT * FROM audit_runs WHERE server = ? AND stage = ?", server, RunStage.WAITING
            ) or await self._database.run(
                "INSERT INTO audit_runs (server, due_at) VALUES (?, ?) RETURNING *", server, due_at
            )
        return _run(rows[0])

    async def get(self, run: int) -> Run:
        """Give a run as it stands now."""
        (row,) = await self._database.run("SELECT * FROM audit_runs WHERE id = ?", run)
        return _run(row)

    async def save(self, run: Run) -> Run:
        """Store a run's progress, and give it back."""
        await self._database.run(
            "UPDATE audit_runs SET stage = ?, attempts = ?, parts_posted = ?, error = ? WHERE id = ?",
            *(run.stage, run.attempts, run.parts_posted, run.error, run.id),
        )
        return run

    async def at_stage(self, platform: str, stage: RunStage) -> list[Run]:
        """List a platform's runs at one stage, oldest first."""
        rows = await self._database.run(
            "SELECT * FROM audit_runs WHERE server GLOB ? || '*' AND stage = ? ORDER BY id", platform, stage
        )
        return [_run(row) for row in rows]

    async def latest(self, server: str) -> Run | None:
        """Give a server's last run that has a result."""
        row = await self._database.first(
            "SELECT * FROM audit_runs WHERE server = ? AND stage != ? ORDER BY id DESC LIMIT 1",
            server,
            RunStage.WAITING,
        )
        return _run(row) if row else None


def _run(row: sqlite3.Row) -> Run:
    return Run(**{**row, "due_at": moment(row["due_at"]), "stage": RunStage(row["stage"])})
