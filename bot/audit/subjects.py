"""Find whom an audit covers, and what each has said."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from bot.audit.sampling import main_language
from bot.events import Place
from bot.storage import Storage
from bot.storage.characters import Character
from bot.storage.messages import Exchange

MAX_EXCHANGES = 2000


@dataclass(frozen=True)
class Subject:
    """A character in a place, with the replies that count."""

    place: Place
    character: Character
    since: datetime
    language: str
    exchanges: list[Exchange]
    in_other_languages: int
    restored_lately: bool


async def find_subjects(
    storage: Storage, server: str | None, characters: Collection[str], model: str, since: datetime
) -> list[Subject]:
    """List each hosted character in its channel, and in each thread where it spoke."""
    subjects: dict[tuple[Place, str], Subject] = {}
    for hosting in await storage.hostings.of_server(server):
        character = await storage.characters.get(hosting.place.server, hosting.character)
        if character and (not characters or character.id in characters):
            for place in (hosting.place, *await storage.hostings.busy_threads(hosting, since)):
                subjects[place, character.id] = await subject(storage, place, character, model, since)
    return list(subjects.values())


async def subject(
    storage: Storage, place: Place, character: Character, model: str, since: datetime
) -> Subject:
    """Gather a week. What came before an edit, another model or a restoration is not this character's."""
    restoration = await storage.corrections.restoration(place, character.id)
    start = max(since, restoration.made_at) if restoration else since
    said = await storage.messages.exchanges(place, character, model, start, MAX_EXCHANGES)
    language, exchanges = await asyncio.to_thread(main_language, character.profile, said)
    return Subject(place, character, start, language, exchanges, len(said) - len(exchanges), start > since)
