"""`/character export`, `history`, `revert` and `delete`."""

import asyncio
from dataclasses import dataclass
from itertools import zip_longest

from bot.commands.actor import Actor, Permissions
from bot.commands.characters import CharacterCommands
from bot.errors import GreenroomError
from bot.events import TERMINAL
from bot.panel import Button, Panel
from bot.storage import Storage
from bot.storage.characters import Character
from bot.storage.versions import Version
from bot.workshop.files import exported
from bot.workshop.shelf import MAX_VERSIONS, Shelf
from persona_core.cards.card import Spec

DELETE = "character-delete"
MAX_DOWNLOAD_BYTES = 10_000_000


@dataclass(frozen=True)
class LibraryCommands:
    """All of these are for moderators, and change nothing outside the actor's server."""

    storage: Storage
    permissions: Permissions
    characters: CharacterCommands
    shelf: Shelf

    async def export(self, actor: Actor, typed: str, suffix: str, spec: Spec) -> tuple[Character, bytes]:
        """Write a character as a file, with the picture that came with it."""
        character = await self._find(actor, typed)
        picture = await self.storage.versions.picture(character)
        return character, await asyncio.to_thread(exported, character.profile, picture, suffix, spec)

    async def download(self, actor: Actor, typed: str, suffix: str, spec: Spec) -> Panel:
        """Offer that file to download."""
        character, data = await self.export(actor, typed, suffix, spec)
        if len(data) > MAX_DOWNLOAD_BYTES:
            raise GreenroomError(
                f"That file would pass the limit of {MAX_DOWNLOAD_BYTES:,} bytes. "
                "Export it as toml, which leaves out the picture."
            )
        title = f"{character.profile.name} ({character.id})"
        return Panel(title, "/character import reads it again.", files={f"{character.id}.{suffix}": data})

    async def history(self, actor: Actor, typed: str) -> Panel:
        """List a character's versions, and what each changed."""
        character = await self._find(actor, typed)
        title = f"History of {character.profile.name} ({character.id})"
        versions = await self.storage.versions.history(actor.server, character.id)
        if not versions:
            return Panel(title, "It has not been changed here.")
        schedule = await self.storage.schedules.get(actor.server)
        zone = schedule.timezone if schedule else self.characters.default_timezone
        fields = {
            f"Version {version.number}" + (", in use" if version is versions[0] else ""): (
                f"{version.note}. Saved {version.saved_at.astimezone(zone):%Y-%m-%d %H:%M %Z}"
                + (f" by {version.author}." if version.author else ".")
                + _changes(version, earlier)
            )
            for version, earlier in zip_longest(versions, versions[1:])
        }
        return Panel(title, fields=fields, footer=f"The last {MAX_VERSIONS} versions are kept.")

    async def revert(self, actor: Actor, typed: str, version: int | None = None) -> Panel:
        """Go back to an earlier version, by saving it as a new one."""
        character, number = await self.shelf.revert(actor, await self._find(actor, typed), version)
        text = "The version that it had is still in its history."
        return Panel(f"{character.profile.name} is as it was in version {number}", text, tone="good")

    async def ask_to_delete(self, actor: Actor, typed: str) -> Panel:
        """Say what deleting would do, with a button that does it."""
        character = await self._find(actor, typed)
        if character.owner != actor.server:
            way = (
                "Remove its file, if it is one of yours" if actor.server == TERMINAL else "You can dismiss it"
            )
            raise GreenroomError(
                f"{character.profile.name} is shared by every server, so it cannot be deleted here. {way}."
            )
        text = "It leaves every channel, and its versions, relationships and stored replies are erased."
        if len(await self.storage.characters.layers(actor.server, character.id)) > 1:
            text = "The versions made here are erased, and the shared one of that id takes its place."
        return Panel(
            f"Delete {character.profile.name} ({character.id})?",
            f"{text} This cannot be undone, so export it first if you may want it back.",
            tone="alarm",
            buttons=[Button("Delete", DELETE, str(character.revision), "danger")],
        )

    async def delete(self, actor: Actor, revision: int) -> Panel:
        """Delete the character that was asked about, unless it has changed since."""
        self.permissions.require_moderator(actor)
        async with self.storage.transaction():
            cast = await self.storage.characters.available(actor.server)
            own = {each.revision: each for each in cast if each.owner == actor.server}
            if revision not in own:
                raise GreenroomError("That character has been changed or deleted since. Nothing was deleted.")
            await self.shelf.delete(own[revision])
        return Panel(f"Deleted {own[revision].profile.name} ({own[revision].id})")

    async def _find(self, actor: Actor, typed: str) -> Character:
        self.permissions.require_moderator(actor)
        return await self.characters.find(actor.server, typed)


def _changes(version: Version, earlier: Version | None) -> str:
    if earlier is None:
        return ""
    now, before = (
        dict(profile) | profile.trait_values | dict(profile.style)
        for profile in (version.character.profile, earlier.character.profile)
    )
    changed = [
        name for name in now if name not in ("big_five", "style", "card") and now[name] != before.get(name)
    ]
    return f"\nChanged: {', '.join(changed).replace('_', ' ') or 'nothing'}."
