"""What a character is like with no past: its reference dialogue, and readings of it."""

from bot.audit.readings import Reading
from bot.storage.database import Database
from persona_core.method import MANNER


class Baselines:
    """These hold nothing from any member, so servers share them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def reference_replies(self, revision: int, model: str, manner: int = MANNER) -> dict[str, str]:
        """Give the stored replies, by the line that each answers."""
        rows = await self._database.run(
            "SELECT line, reply FROM reference_replies WHERE revision = ? AND model = ?",
            revision,
            _speaker(model, manner),
        )
        return {row["line"]: row["reply"] for row in rows}

    async def add_reference_reply(self, revision: int, model: str, line: str, reply: str) -> None:
        """Store a reply, unless another audit has just stored one."""
        await self._database.run(
            "INSERT OR IGNORE INTO reference_replies VALUES (?, ?, ?, ?)",
            revision,
            _speaker(model, MANNER),
            line,
            reply,
        )

    async def reading(self, revision: int, key: str) -> Reading | None:
        """Find a stored reading."""
        row = await self._database.first(
            "SELECT reading FROM baselines WHERE revision = ? AND key = ?", revision, key
        )
        return Reading.model_validate_json(row["reading"]) if row else None

    async def add_reading(self, revision: int, key: str, reading: Reading) -> None:
        """Store a reading."""
        await self._database.run(
            "INSERT OR IGNORE INTO baselines VALUES (?, ?, ?)", revision, key, reading.model_dump_json()
        )


def _speaker(model: str, manner: int) -> str:
    """Keep each manner's dialogue apart. The first is stored under the model's bare name."""
    return model if manner == 1 else f"{model} (manner {manner})"
