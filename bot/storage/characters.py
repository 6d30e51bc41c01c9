"""Characters and their revisions."""

import sqlite3
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from operator import itemgetter

from cachetools import LRUCache
from pydantic import ValidationError

from bot.events import TERMINAL, Place
from bot.storage.database import Database
from persona_core import Profile

SHARED = ""
_PAST = ("hostings", "messages", "states", "sways", "relationships", "findings")

PARSED_SIZE = 8_000_000


@dataclass(frozen=True)
class Character:
    """A profile as it stands now."""

    profile: Profile
    revision: int
    owner: str = SHARED
    """`SHARED` for a file's, `TERMINAL` for one that the operator made, or else the server that made it."""

    @property
    def id(self) -> str:
        """The name that commands know it by."""
        return self.profile.id


class Characters:
    """Every server can host the files' characters and the operator's, and its own are its alone."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # A turn looks its character up many times. The size is in characters of JSON.
        self._profiles: LRUCache[str, tuple[Profile, int]] = LRUCache(PARSED_SIZE, getsizeof=itemgetter(1))

    async def available(self, server: str) -> list[Character]:
        """List the characters that a server can host."""
        return list({each.id: each for each in await self.layers(server)}.values())

    async def get(self, server: str, character: str) -> Character | None:
        """Find a character by its id."""
        layers = await self.layers(server, character)
        return layers[-1] if layers else None

    async def hosted(self, place: Place) -> list[Character]:
        """Give the characters in a place, in the order that they came."""
        rows = await self._database.run(
            """SELECT profile, revision, characters.server FROM hostings
               CROSS JOIN characters ON characters.server IN (?1, ?2, ?3)
               AND characters.id = hostings.character
               JOIN revisions ON revisions.id = revision
               WHERE hostings.server = ?3 AND channel IN (?4, ?5) AND NOT retired
               ORDER BY channel = ?4, hostings.rowid, characters.server != ?1, characters.server != ?2""",
            *(SHARED, TERMINAL, place.server, place.channel, place.parent),
        )
        return list({each.id: each for each in map(self._character, rows)}.values())

    async def layers(self, server: str, character: str | None = None) -> list[Character]:
        """List by id, each after those that it hides: a file's, then the operator's, then the server's."""
        rows = await self._database.run(
            """SELECT profile, revision, characters.server
               FROM characters JOIN revisions ON revisions.id = revision
               WHERE characters.server IN (?1, ?2, ?3) AND characters.id = coalesce(?4, characters.id)
               AND NOT retired ORDER BY characters.id, characters.server != ?1, characters.server != ?2""",
            *(SHARED, TERMINAL, server, character),
        )
        return list(map(self._character, rows))

    async def own_ids(self, server: str) -> list[str]:
        """List the ids of the characters that a server has made or changed."""
        rows = await self._database.run("SELECT id FROM characters WHERE server = ? ORDER BY id", server)
        return [row["id"] for row in rows]

    async def put(self, server: str, profile: Profile, now: datetime) -> Character:
        """Make a profile the newest revision of a server's own character."""
        async with self._database.transaction():
            revision = await self._add_revision(server, profile, now)
            await self._database.run(
                "REPLACE INTO characters VALUES (?, ?, ?, NULL, 0)", server, profile.id, revision
            )
        return Character(profile, revision, server)

    async def remove(self, server: str, character: str) -> None:
        """Remove a server's own character. Wherever no other takes its place, its past goes with it."""
        async with self._database.transaction():
            await self._database.run("DELETE FROM characters WHERE server = ? AND id = ?", server, character)
            for table in _PAST:
                await self._database.run(
                    f"""DELETE FROM {table} WHERE character = ?1 AND ?2 IN (server, ?3) AND NOT EXISTS (
                            SELECT 1 FROM characters WHERE id = ?1 AND NOT retired
                            AND characters.server IN (?3, ?4, {table}.server))""",  # noqa: S608
                    *(character, server, TERMINAL, SHARED),
                )

    async def mirror_files(
        self, files: Mapping[str, Profile], broken: Collection[str], now: datetime
    ) -> None:
        """Make the shared characters match their files. One whose file is broken stays as it was."""
        async with self._database.transaction():
            stored = await self._database.run(
                "SELECT id, file FROM characters WHERE server = ? AND file IS NOT NULL", SHARED
            )
            kept = {row["id"] for row in stored if row["file"] in broken}
            for gone in {row["id"] for row in stored} - kept - {profile.id for profile in files.values()}:
                await self._database.run(
                    "UPDATE characters SET retired = 1 WHERE server = ? AND id = ?", SHARED, gone
                )
            for file, profile in files.items():
                if profile.id not in kept:
                    revision = await self._revision(profile, now)
                    await self._database.run(
                        "REPLACE INTO characters VALUES (?, ?, ?, ?, 0)", SHARED, profile.id, revision, file
                    )

    def _character(self, row: sqlite3.Row) -> Character:
        return Character(self._parsed(row["profile"]), row["revision"], row["server"])

    def _parsed(self, stored: str) -> Profile:
        if known := self._profiles.get(stored):
            return known[0]
        profile = Profile.model_validate_json(stored)
        if len(stored) <= PARSED_SIZE:
            self._profiles[stored] = profile, len(stored)
        return profile

    async def _revision(self, profile: Profile, now: datetime) -> int:
        """Give the current revision if nothing in it changed, or else add one."""
        current = await self._database.first(
            """SELECT profile, revision FROM characters JOIN revisions ON revisions.id = revision
               WHERE characters.server = ? AND characters.id = ?""",
            SHARED,
            profile.id,
        )
        with suppress(ValidationError):  # Another version of Greenroom stored it, with other fields.
            if current and Profile.model_validate_json(current["profile"]) == profile:
                return int(current["revision"])
        return await self._add_revision(SHARED, profile, now)

    async def _add_revision(self, server: str, profile: Profile, now: datetime) -> int:
        (added,) = await self._database.run(
            "INSERT INTO revisions (server, character, profile, created_at) VALUES (?, ?, ?, ?) RETURNING id",
            server,
            profile.id,
            profile.model_dump_json(),
            now,
        )
        return int(added["id"])
