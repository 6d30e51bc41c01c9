"""Decide who speaks: to a member's message, and after another character."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.conversation.addressing import addressees, calls_any
from bot.conversation.bursts import open_burst
from bot.conversation.context import HISTORY_LINES, thread_root
from bot.events import Clock, Incoming, Place
from bot.storage import Storage
from bot.storage.hostings import Answers
from bot.storage.messages import Said
from bot.storage.turns import OpenTurn
from persona_core import Profile
from persona_core.conventions import SILENCE, in_character
from persona_core.eagerness import INTERRUPTS_AT, RECENT_SPEAKERS, SPEAKS_UP_AT, Candidate, most_eager


@dataclass(frozen=True)
class Director:
    """Characters speak unasked only while a scene is set."""

    storage: Storage
    clock: Clock

    async def who_answers(self, incoming: Incoming, hosted: Mapping[str, Answers]) -> list[str]:
        """Pick whoever is addressed. Failing that, the most eager may take the message."""
        if incoming.addressee:
            return [incoming.addressee]
        storage, place, text = self.storage, incoming.place, in_character(incoming.text) or incoming.text
        present = await self._present(place)
        if len(present) == 1 and hosted.get(present[0].id) is Answers.ALL:
            return [present[0].id]
        replied_to = await storage.messages.posted_as(place, incoming.reply_to)
        if chosen := addressees(text, present, replied_to.character if replied_to else None):
            return chosen
        if burst := await open_burst(storage, place, incoming.member, self.clock()):
            return list(dict.fromkeys(turn.character for turn in burst))
        recent = await self._recent(place)
        if incoming.follows_on and (last := addressees("", present, next(iter(recent), None))):
            return last
        bound = [each for each in present if incoming.mentions_bot or hosted.get(each.id) is Answers.ALL]
        if text == SILENCE:  # A nudge is for someone else to speak.
            bound = [each for each in bound if each.id not in recent[:1]] or bound
        elif (await storage.scenes.get(place)).setting and not await self._is_for_member(
            place, text, replied_to
        ):
            chosen = await self._most_eager(place, present, text, recent, SPEAKS_UP_AT)
        return chosen or await self._most_eager(place, bound, text, recent, least=None)

    async def after(self, turn: OpenTurn, reply: Said) -> OpenTurn | None:
        """Open another character's answer to a reply, if one is named or cannot keep quiet."""
        storage, place = self.storage, turn.place
        others = [each for each in await self._present(place) if each.id != turn.character]
        if not others or turn.depth >= (staging := await storage.scenes.get(place)).exchanges:
            return None
        chosen = addressees(reply.text, others)
        if staging.setting and not chosen:
            chosen = await self._most_eager(
                place, others, reply.text, await self._recent(place), INTERRUPTS_AT
            )
        if not chosen or await storage.turns.silent(place):  # Members go first.
            return None
        return OpenTurn(place, reply, chosen[0], prompted_by=turn.member, depth=turn.depth + 1)

    async def _is_for_member(self, place: Place, text: str, replied_to: Said | None) -> bool:
        end = await self.storage.messages.next_position(place)
        lately = await self.storage.messages.between(place, end - HISTORY_LINES, end)
        names = {name for said in lately if said.member for name in (said.name, said.speaker)}
        return bool(replied_to and replied_to.member) or calls_any(text, names)

    async def _present(self, place: Place) -> list[Profile]:
        return [character.profile for character in await self.storage.characters.hosted(place)]

    async def _recent(self, place: Place) -> list[str]:
        recent = await self.storage.messages.last_characters(place, RECENT_SPEAKERS)
        root = None if recent else await thread_root(self.storage, place)
        return [root.character] if root and root.character else recent

    async def _most_eager(
        self, place: Place, profiles: Sequence[Profile], text: str, recent: Sequence[str], least: float | None
    ) -> list[str]:
        if least is None and len(profiles) <= 1:
            return [profile.id for profile in profiles]
        now = self.clock()
        candidates = [
            Candidate(each, await self.storage.standings.state(place, each, now)) for each in profiles
        ]
        chosen = await asyncio.to_thread(most_eager, candidates, text, recent, least)
        return [chosen] if chosen else []
