"""What members and characters have said."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.events import Incoming, Place, Post
from bot.storage.characters import Character
from bot.storage.database import Database, moment
from persona_core.method import MANNER

# How many lines after a message the replies to earlier ones may still come.
LATEST_REPLY = 256


@dataclass(frozen=True)
class Said:
    """A stored message."""

    id: int
    position: int
    speaker: str
    text: str
    sent_at: datetime
    member: str | None = None
    character: str | None = None
    alias: str | None = None
    answers: int | None = None
    follows: int | None = None

    @property
    def name(self) -> str:
        """What the characters call the speaker."""
        return self.alias or self.speaker

    @classmethod
    def of(cls, row: sqlite3.Row) -> "Said":
        """Read a row of `messages`."""
        rest = (row[column] for column in ("member", "character", "alias", "answers", "follows"))
        return cls(row["id"], row["position"], row["speaker"], row["text"], moment(row["sent_at"]), *rest)


@dataclass(frozen=True)
class Exchange:
    """A member's line, and a character's reply to it."""

    speaker: str
    line: str
    reply: str
    position: int = 0
    """Where the reply stands in its channel."""
    sent_at: datetime | None = None
    url: str | None = None


class Messages:
    """Each channel numbers its own messages, from zero."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def add_incoming(self, incoming: Incoming, now: datetime) -> Said:
        """Store a member's message."""
        place = incoming.place
        async with self._database.transaction():
            (row,) = await self._database.run(
                """INSERT INTO messages (server, channel, position, speaker, text, sent_at, member, alias)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING *""",
                *(place.server, place.channel, await self.next_position(place)),
                *(incoming.speaker, incoming.text, now, incoming.member, incoming.alias),
            )
            await self.add_posts(place, row["id"], [Post(incoming.id)] if incoming.id else [])
        return Said.of(row)

    async def add_speech(
        self,
        place: Place,
        character: Character,
        text: str,
        now: datetime,
        *,
        answers: int | None = None,
        model: str | None = None,
    ) -> int:
        """Store a character's reply or greeting, and give its id."""
        async with self._database.transaction():
            (row,) = await self._database.run(
                """INSERT INTO messages
                   (server, channel, position, speaker, text, sent_at, character, revision, model, answers,
                    manner) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
                *(place.server, place.channel, await self.next_position(place)),
                *(
                    character.profile.name,
                    text,
                    now,
                    character.id,
                    character.revision,
                    model,
                    answers,
                    MANNER,
                ),
            )
        return int(row["id"])

    async def add_posts(self, place: Place, message: int, posts: Sequence[Post]) -> None:
        """Record what the platform calls a message, unless it has been deleted meanwhile."""
        for post in posts:
            await self._database.run(
                "INSERT OR IGNORE INTO posts SELECT ?, ?, ?, id, ? FROM messages WHERE id = ?",
                *(place.server, place.channel, post.id, post.url, message),
            )

    async def get(self, message: int) -> Said | None:
        """Give a message as it stands now, or None if it has been deleted."""
        row = await self._database.first("SELECT * FROM messages WHERE id = ?", message)
        return Said.of(row) if row else None

    async def reword(self, message: int, text: str) -> None:
        """Replace a message's text."""
        await self._database.run("UPDATE messages SET text = ? WHERE id = ?", text, message)

    async def rename(self, message: int, alias: str) -> None:
        """Record the name that a message was reposted under."""
        await self._database.run("UPDATE messages SET alias = ? WHERE id = ?", alias, message)

    async def join_burst(self, message: Said, earlier: Said) -> None:
        """Record that a message carries an earlier one on."""
        await self._database.run("UPDATE messages SET follows = ? WHERE id = ?", earlier.id, message.id)

    async def burst(self, message: Said) -> list[Said]:
        """Give a message after those that it carries on."""
        earlier = await self.get(message.follows) if message.follows else None
        return [*(await self.burst(earlier) if earlier else ()), message]

    async def remove_replies_to_burst(self, place: Place, message: Said) -> None:
        """Delete the replies that a message shares with the later ones of its burst."""
        await self._database.run(
            """WITH RECURSIVE later (id) AS (
                   SELECT ? UNION SELECT messages.id FROM later JOIN messages ON follows = later.id
                   WHERE server = ? AND channel = ? AND position BETWEEN ? AND ?)
               DELETE FROM messages WHERE answers IN later""",
            *(message.id, place.server, place.channel, message.position, message.position + LATEST_REPLY),
        )

    async def is_answered(self, message: int) -> bool:
        """Tell whether a message has a reply."""
        return await self._database.first("SELECT 1 FROM messages WHERE answers = ?", message) is not None

    async def remove(self, message: int) -> None:
        """Delete a message."""
        await self._database.run("DELETE FROM messages WHERE id = ?", message)

    async def next_position(self, place: Place) -> int:
        """Give the next message's number. Deleting the latest never goes back past a restoration or reset."""
        (row,) = await self._database.run(
            """SELECT max(
                   (SELECT coalesce(max(position) + 1, 0) FROM messages WHERE server = ?1 AND channel = ?2),
                   (SELECT coalesce(max(began), 0) FROM scenes WHERE server = ?1 AND channel = ?2),
                   (SELECT coalesce(max(json_extract(correction, '$.position')), 0) FROM findings
                    JOIN corrections ON corrections.finding = id WHERE server = ?1 AND channel = ?2))""",
            place.server,
            place.channel,
        )
        return int(row[0])

    async def posted_as(self, place: Place, post: str | None) -> Said | None:
        """Find the message that a post is, or is part of."""
        row = await self._database.first(
            """SELECT messages.* FROM posts JOIN messages ON messages.id = message
               WHERE posts.server = ? AND posts.channel = ? AND posts.id = ?""",
            *(place.server, place.channel, post),
        )
        return Said.of(row) if row else None

    async def last_characters(self, place: Place, count: int) -> list[str]:
        """Tell which characters spoke last, the latest first."""
        rows = await self._database.run(
            """SELECT character FROM messages WHERE server = ? AND channel = ? AND +character IS NOT NULL
               ORDER BY position DESC LIMIT ?""",
            *(place.server, place.channel, count),
        )
        return [row["character"] for row in rows]

    async def between(self, place: Place, first: int, last: int) -> list[Said]:
        """Give the messages with text from one position to another."""
        rows = await self._database.run(
            """SELECT * FROM messages WHERE server = ? AND channel = ? AND position BETWEEN ? AND ?
               AND text != '' ORDER BY position""",
            *(place.server, place.channel, first, last),
        )
        return list(map(Said.of, rows))

    async def before(self, place: Place, message: Said, first_position: int) -> list[Said]:
        """Give what came before a message, with each reply right after the line that it answers."""
        rows = await self._database.run(
            """SELECT * FROM messages WHERE server = ? AND channel = ? AND position BETWEEN ? AND ?
               AND coalesce(answers, id) < ?5 AND id != ?5 ORDER BY coalesce(answers, id), id""",
            *(place.server, place.channel, first_position, message.position + LATEST_REPLY, message.id),
        )
        return [Said.of(row) for row in rows]

    async def exchanges(
        self,
        place: Place,
        character: Character,
        model: str,
        since: datetime,
        limit: int,
        manner: int = MANNER,
    ) -> list[Exchange]:
        """Give the latest replies that this revision made on this model and in this manner, oldest first."""
        rows = await self._database.run(
            """SELECT coalesce(line.alias, line.speaker) AS speaker, line.text AS line,
                   reply.text AS reply, reply.position, reply.sent_at,
                   (SELECT url FROM posts WHERE message = reply.id ORDER BY rowid LIMIT 1) AS url
               FROM messages AS reply JOIN messages AS line ON line.id = reply.answers
               WHERE reply.server = ? AND reply.channel = ? AND reply.character = ? AND reply.sent_at >= ?
               AND reply.revision = ? AND reply.model = ? AND reply.manner = ? AND line.text != ''
               ORDER BY reply.id DESC LIMIT ?""",
            *(place.server, place.channel, character.id, since, character.revision, model, manner, limit),
        )
        return [
            Exchange(
                row["speaker"], row["line"], row["reply"], row["position"], moment(row["sent_at"]), row["url"]
            )
            for row in reversed(rows)
        ]
