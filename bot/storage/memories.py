"""What characters can recall, with its vectors and its full-text index."""

import sqlite3
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from hashlib import blake2b
from json import dumps

from bot.events import Place
from bot.storage.database import Database, moment
from bot.storage.messages import Said

# The triggers of the migration that made `memories` count on this length.
CHAPTER_LINES = 32
DIGEST_BYTES = 6


class Kind(StrEnum):
    """Where a memory came from."""

    LINE = "line"
    NOTE = "note"
    SUMMARY = "summary"


@dataclass(frozen=True)
class Entry:
    """A memory, which stems from the positions `first` to `last` of its place."""

    place: Place
    kind: Kind
    first: int
    last: int
    text: str
    made_at: datetime
    speaker: str | None = None
    member: str | None = None
    character: str | None = None
    message: int | None = None
    vectors: bytes = b""
    id: int = 0

    @property
    def as_said(self) -> Said:
        """The memory as a line, for finding the replies that repeat it."""
        return Said(0, self.first, self.speaker or "", self.text, self.made_at, self.member)


class Memories:
    """Triggers delete a memory with whatever it was made from."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, entry: Entry, words: Iterable[str]) -> None:
        """Store a memory, to be found by these words."""
        place = entry.place
        async with self._database.transaction():
            (row,) = await self._database.run(
                "INSERT INTO memories VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                *(place.server, place.channel, entry.kind, entry.first, entry.last, entry.message),
                *(entry.member, entry.character, entry.speaker, entry.text, entry.made_at, entry.vectors),
            )
            await self._database.run(
                "INSERT INTO memory_terms (rowid, terms) VALUES (?, ?)",
                *(row["id"], " ".join(_term(place, word) for word in words)),
            )

    async def remove(self, entry: Entry) -> None:
        """Delete a memory."""
        await self._database.run("DELETE FROM memories WHERE id = ?", entry.id)

    async def get(self, ids: Collection[int]) -> list[Entry]:
        """Give those of the memories that still exist."""
        return await self._entries("id IN (SELECT value FROM json_each(?))", dumps(list(ids)))

    async def has_any(self, place: Place, before: int) -> bool:
        """Tell whether a place has a note, or a memory from before a position."""
        row = await self._database.first(
            """SELECT 1 FROM memories WHERE server = ? AND channel = ?
               AND (first < ? OR kind = 'note') LIMIT 1""",
            *(place.server, place.channel, before),
        )
        return row is not None

    async def of_member(self, place: Place, member: str, kind: Kind, limit: int) -> list[Entry]:
        """Give a member's latest notes or lines in a place."""
        return await self._entries(
            "server = ? AND member = ? AND channel = ? AND kind = ? ORDER BY id DESC LIMIT ?",
            *(place.server, member, place.channel, kind, limit),
        )

    async def notes_of(self, server: str, member: str) -> list[Entry]:
        """Give all of a member's notes in a server."""
        return await self._entries("server = ? AND member = ? AND kind = 'note'", server, member)

    async def summaries(self, place: Place, start: int, before: int, limit: int) -> list[Entry]:
        """Give the latest summaries that begin in a range. One is empty where no summary is wanted."""
        return await self._entries(
            """kind = 'summary' AND server = ? AND channel = ? AND first >= ? AND first < ?
               ORDER BY first DESC LIMIT ?""",
            *(place.server, place.channel, start, before, limit),
        )

    async def vectors_after(self, place: Place, after: int, limit: int) -> list[tuple[int, int, bytes]]:
        """Give the id, position and vectors of a place's next memories. A note's position is -1."""
        rows = await self._database.run(
            """SELECT id, iif(kind = 'note', -1, first), vectors FROM memories
               WHERE server = ? AND channel = ? AND id > ? ORDER BY id LIMIT ?""",
            *(place.server, place.channel, after, limit),
        )
        return [(row[0], row[1], row[2]) for row in rows]

    async def holding(self, place: Place, words: Sequence[str], limit: int) -> list[list[int]]:
        """Give, for each word, the ids of the latest memories that hold it."""
        rows = await self._database.run(
            """SELECT (SELECT group_concat(rowid) FROM (
                   SELECT rowid FROM memory_terms WHERE memory_terms MATCH value ORDER BY rowid DESC LIMIT ?))
               FROM json_each(?)""",
            *(limit, dumps([_term(place, word) for word in words])),
        )
        return [list(map(int, row[0].split(","))) if row[0] else [] for row in rows]

    async def waiting(self, limit: int) -> list[tuple[Place, Said]]:
        """Give the oldest messages that have yet to be made into memories."""
        rows = await self._database.run(
            """SELECT messages.*, parent FROM unremembered CROSS JOIN messages ON messages.id = message
               LEFT JOIN channels ON (channels.server, channels.id) = (messages.server, channel)
               ORDER BY message LIMIT ?""",
            limit,
        )
        return [(Place(row["server"], row["channel"], row["parent"]), Said.of(row)) for row in rows]

    async def claim(self, said: Said) -> bool:
        """Take a message out of the queue, unless it has changed or another process has taken it."""
        claimed = await self._database.run(
            """DELETE FROM unremembered WHERE message = (SELECT id FROM messages WHERE id = ? AND text = ?)
               RETURNING 1""",
            *(said.id, said.text),
        )
        return bool(claimed)

    async def note_recalled(self, reply: int, entries: Sequence[Entry]) -> None:
        """Record which memories a reply had in its prompt."""
        await self._database.run("DELETE FROM recollections WHERE reply = ?", reply)
        await self._database.run_many(
            "INSERT INTO recollections VALUES (?, ?, ?, ?, ?, ?)",
            [
                (reply, each.id, each.place.server, each.place.channel, each.first, each.last)
                for each in entries
            ],
        )

    async def recalled_for(self, reply: int) -> list[Entry]:
        """Give the memories that a reply had in its prompt, less those forgotten since."""
        return await self._entries("id IN (SELECT memory FROM recollections WHERE reply = ?)", reply)

    async def _entries(self, condition: str, *values: object) -> list[Entry]:
        rows = await self._database.run(f"SELECT * FROM memories WHERE {condition}", *values)  # noqa: S608
        return list(map(_entry, rows))


def _entry(row: sqlite3.Row) -> Entry:
    id_, server, channel, kind, first, last, message, member, character, speaker, text, made_at, vectors = row
    place = Place(server, channel)
    return Entry(
        place,
        Kind(kind),
        first,
        last,
        text,
        moment(made_at),
        speaker,
        member,
        character,
        message,
        vectors,
        id_,
    )


def _term(place: Place, word: str) -> str:
    """Make a word's term. It differs by place, so a search never walks through another's rows."""
    return blake2b(f"{place.server}/{place.channel}/{word}".encode(), digest_size=DIGEST_BYTES).hexdigest()
