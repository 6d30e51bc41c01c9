"""Characters and their revisions."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from pydantic import ValidationError

from bot.storage.database import Database
from persona_core import Profile

SHARED = ""


@dataclass(frozen=True)
class Character:
    """A profile as it stands now."""

    profile: Profile
    revision: int

    @property
    def id(self) -> str:
        """The name that commands know it by."""
        return self.profile.id


class Characters:
    """Every version of every profile is kept, since replies and baselines refer to them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def available(self, server: str) -> list[Character]:
        """List the characters that a server can host."""
        rows = await self._database.run(
            """SELECT profile, revision FROM characters JOIN revisions ON revisions.id = revision
               WHERE characters.server IN (?, ?) AND NOT retired ORDER BY characters.id""",
            SHARED,
            server,
        )
        return [Character(Profile.model_validate_json(row["profile"]), row["revision"]) for row in rows]

    async def get(self, server: str, character: str) -> Character | None:
        """Find a character by its id."""
        row = await self._database.first(
            """SELECT profile, revision FROM characters JOIN revisions ON revisions.id = revision
               WHERE characters.server IN (?, ?) AND characters.id = ? AND NOT retired""",
            SHARED,
            server,
            character,
        )
        return Character(Profile.model_validate_json(row["profile"]), row["revision"]) if row else None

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
        (added,) = await self._database.run(
            "INSERT INTO revisions (server, character, profile, created_at) VALUES (?, ?, ?, ?) RETURNING id",
            SHARED,
            profile.id,
            profile.model_dump_json(),
            now,
        )
        return int(added["id"])
