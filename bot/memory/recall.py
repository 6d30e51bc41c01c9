"""Find the few memories that bear on a message, by meaning and by words."""

import asyncio
import sys
from dataclasses import dataclass

from bot.events import Place
from bot.memory.meanings import Meaning, Meanings
from bot.memory.relevance import COMMON_AT, Match, asks, is_about_listener, rare_words
from bot.memory.signs import Signs
from bot.storage.memories import Entry, Kind
from persona_core import Memory
from persona_core.safety.passages import sentences

# A memory that has no bearing sends a small model off the subject, so a mere remark recalls little.
FOR_A_QUESTION, FOR_A_REMARK = 10, 2
ALIKE_FOR_A_QUESTION, ALIKE_FOR_A_REMARK = 0.15, 0.5
ALIKE_FOR_FEW = 0.3
ALWAYS_ROOM_FOR = 4
MAX_NOTES = 20
NOTES_ALWAYS_RECALLED = 2
MAX_REPLIES_RECALLED = 1
NEAR_IN_MEANING = 192
NEAR_IN_WORDS = 32
MAX_WORDS = 16
# Once this share of the near memories turns out to be deleted, they are crowding out the rest.
STALE_SHARE = 0.25


@dataclass(frozen=True)
class Query:
    """What a member says, and the position before which the history no longer tells what was said."""

    place: Place
    text: str
    before: int
    member: str | None = None
    few: bool = False
    """Only the surest are wanted. A small model would answer an old question again, and recite a summary."""


def as_memory(entry: Entry, character: str) -> Memory:
    """Put a memory as one character has it."""
    return Memory(entry.speaker, entry.text, own=entry.character == character)


class Recall:
    """A thread recalls what was said in its channel too. Nothing else crosses from one place to another."""

    def __init__(self, meanings: Meanings) -> None:
        self._meanings = meanings
        self._storage = meanings.storage
        self._signs = Signs(meanings.storage.memories)

    async def for_prompt(self, query: Query) -> list[Entry]:
        """Give what is relevant, then the member's own notes, and the story so far. The best come first."""
        memories, place = self._storage.memories, query.place
        most, least = (
            (FOR_A_QUESTION, ALIKE_FOR_A_QUESTION) if asks(query.text) else (FOR_A_REMARK, ALIKE_FOR_A_REMARK)
        )
        if query.few:
            most, least = FOR_A_REMARK, max(least, ALIKE_FOR_FEW)
        relevant = await self.ranked(query, least)
        relevant = [entry for entry in relevant if not (query.few and _misleads(entry))]
        # A character repeats its own words, so it is shown them only where it is the subject.
        replies = MAX_REPLIES_RECALLED if is_about_listener(query.text) else 0
        surplus = [entry for entry in relevant if entry.character][replies:]
        relevant = [entry for entry in relevant if entry not in surplus][:most]
        notes = [
            note
            for scope in _scopes(place)
            for note in await memories.of_member(scope, query.member or "", Kind.NOTE, NOTES_ALWAYS_RECALLED)
        ]
        began = (await self._storage.scenes.get(place)).began
        story = [] if query.few else await memories.summaries(place, began, query.before, 1)
        chosen = (
            *relevant[:ALWAYS_ROOM_FOR],
            *notes[:NOTES_ALWAYS_RECALLED],
            *(entry for entry in story if entry.text),
            *relevant[ALWAYS_ROOM_FOR:],
        )
        return list({entry.id: entry for entry in chosen}.values())

    async def ranked(self, query: Query, least_likeness: float) -> list[Entry]:
        """Give the memories that are alike enough, the best first, and each text of a speaker once."""
        spans = {scope: span for scope in _scopes(query.place) if (span := await self._span(scope, query))}
        meaning = await self._meanings.of(query.place, query.text) if spans else None
        if meaning is None:
            return []
        found = [
            each for scope, span in spans.items() for each in await self._in(scope, span, meaning, query)
        ]
        best: dict[tuple[str | None, str], Entry] = {}
        for match in sorted(
            found, key=lambda each: (each.likeness + each.promise, each.entry.id), reverse=True
        ):
            if match.likeness >= least_likeness:
                best.setdefault((match.entry.speaker, match.entry.text), match.entry)
        return list(best.values())

    async def _span(self, scope: Place, query: Query) -> range | None:
        """Give the positions that may be recalled, or None where a search could find nothing."""
        start = (await self._storage.scenes.get(scope)).remembered_from
        stop = query.before if scope == query.place else sys.maxsize
        if not await self._storage.memories.has_any(scope, stop):
            return None
        return range(start, stop) or range(-1, 0)

    async def _in(self, scope: Place, span: range, meaning: Meaning, query: Query) -> list[Match]:
        memories = self._storage.memories
        near = await self._signs.nearest(scope, meaning.vectors, span, NEAR_IN_MEANING)
        by_words = rare_words(await memories.holding(scope, meaning.words[-MAX_WORDS:], COMMON_AT))
        entries = await memories.get({*near, *list(by_words)[:NEAR_IN_WORDS]})
        if len(near - {entry.id for entry in entries}) > STALE_SHARE * len(near):
            self._signs.forget(scope)
        matches = (
            Match.of(entry, meaning, by_words.get(entry.id, 0), query.member)
            for entry in entries
            if entry.place == scope and entry.text and (entry.kind is Kind.NOTE or entry.first in span)
        )
        return await asyncio.to_thread(list, matches)


def _misleads(entry: Entry) -> bool:
    only_asks = entry.kind is Kind.LINE and all(each.endswith(("?", "？")) for each in sentences(entry.text))
    return only_asks or entry.kind is Kind.SUMMARY


def _scopes(place: Place) -> list[Place]:
    return [place, Place(place.server, place.parent)] if place.parent else [place]
