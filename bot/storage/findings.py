"""What audits found."""

import sqlite3

from bot.audit.finding import Finding
from bot.events import Place
from bot.storage.database import Database


class Findings:
    """A stored finding links to replies, and keeps none of their text."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, finding: Finding, run: int | None) -> Finding:
        """Store a finding, and give it back with its number."""
        (row,) = await self._database.run(
            """INSERT INTO findings (run, server, channel, character, finding)
               VALUES (?, ?, ?, ?, ?) RETURNING id""",
            *(run, finding.server, finding.channel, finding.id),
            finding.model_dump_json(exclude={"number": True, "moved_most": {"__all__": {"text"}}}),
        )
        return finding.model_copy(update={"number": row["id"]})

    async def get(self, server: str | None, number: int) -> Finding | None:
        """Find one of a server's findings, or with None any server's."""
        row = await self._database.first(
            "SELECT * FROM findings WHERE (?1 IS NULL OR server = ?1) AND id = ?2", server, number
        )
        return _finding(row) if row else None

    async def is_superseded(self, number: int) -> bool:
        """Tell whether a later audit has replaced a finding. One from the terminal replaces no posted one."""
        later = await self._database.first(
            """SELECT 1 FROM findings AS this JOIN findings AS later USING (server, channel, character)
               WHERE this.id = ? AND later.id > this.id AND (later.run IS NOT NULL OR this.run IS NULL)""",
            number,
        )
        return later is not None

    async def of_run(self, run: int) -> list[Finding]:
        """List a run's findings."""
        rows = await self._database.run("SELECT * FROM findings WHERE run = ? ORDER BY id", run)
        return [_finding(row) for row in rows]

    async def recent(
        self, place: Place, character: str, limit: int, up_to: int | None = None, *, posted_only: bool = False
    ) -> list[Finding]:
        """List the latest findings about a character in a place, up to a number, oldest first."""
        rows = await self._database.run(
            """SELECT * FROM findings WHERE (server, channel, character) = (?, ?, ?) AND id <= coalesce(?, id)
               AND (run IS NOT NULL OR NOT ?) ORDER BY id DESC LIMIT ?""",
            *(place.server, place.channel, character, up_to, posted_only, limit),
        )
        return [_finding(row) for row in reversed(rows)]


def _finding(row: sqlite3.Row) -> Finding:
    return Finding.model_validate_json(row["finding"]).model_copy(update={"number": row["id"]})
