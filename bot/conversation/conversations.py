"""Take in a platform's messages, have them checked, and line up the turns that they call for."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from time import monotonic

from bot.conversation.apologies import CANNOT_STORE, TOO_BUSY, Apologies
from bot.conversation.bursts import hand_back, take_over
from bot.conversation.controls import Controls
from bot.conversation.intake import Intake
from bot.conversation.lanes import Lanes
from bot.conversation.outcome import Outcome, no_answer
from bot.conversation.turn_taker import TurnTaker
from bot.errors import GreenroomError
from bot.events import Incoming, Notice, Place, Stage
from bot.memory.assembly import LongMemory
from bot.operations.vitals import Vitals
from bot.privacy.echoes import remove_echoes
from bot.safety.screener import Screener
from bot.safety.telling import tell
from bot.storage.characters import Character
from bot.storage.connection import SQL_ERRORS
from bot.storage.messages import Said
from bot.storage.screenings import Screening
from bot.storage.turns import OpenTurn

log = logging.getLogger(__name__)

MAX_WAITING_TURNS = 12
MAX_WAITING_CHECKS = 200
SECONDS_TO_FINISH_CHECKS = 3
TOO_LATE_TO_ANSWER = timedelta(minutes=15)
FAULT = no_answer("The character", "the bot met an internal error, which is in its log")

Checked = tuple[tuple[Notice, ...], Sequence[asyncio.Task[list[Outcome]]]]


class Conversations:
    """All the conversations of one platform. Checks have lanes of their own, so none waits for the model."""

    def __init__(
        self,
        intake: Intake,
        screener: Screener,
        taker: TurnTaker,
        controls: Controls,
        memory: LongMemory,
        stage: Stage,
        apologies: Apologies,
        vitals: Vitals,
    ) -> None:
        self._intake = intake
        self._storage = intake.storage
        self._screener = screener
        self._taker = taker
        self._controls = controls
        self._memory = memory
        self._stage = stage
        self._apologies = apologies
        self._vitals = vitals
        self._checks = Lanes(MAX_WAITING_CHECKS)
        self._turns = Lanes(MAX_WAITING_TURNS)
        self._door = asyncio.Lock()  # It is fair, so work lines up in the order that messages came.
        self._closed = False

    async def receive(self, incoming: Incoming, stored: asyncio.Event | None = None) -> list[Outcome]:
        """Store a message, and return once every reply to it is posted and its state update stored.

        `stored` is set as soon as a crash could no longer lose the message.
        """
        self._vitals.messages.inc()
        async with self._storing(stored):
            check = await self._admit(incoming)
        if check is None:
            return []
        told, turns = await check
        first, *others = [each for taken in await asyncio.gather(*turns) for each in taken] or [Outcome()]
        return [replace(first, notices=told + first.notices), *others] if told or turns else []

    async def edited(
        self, place: Place, post_id: str, text: str, stored: asyncio.Event | None = None
    ) -> None:
        """Check an edit like a new message, and clear the old text off the disk. Nobody answers it."""
        async with self._storing(stored):
            said = await self._storage.messages.posted_as(place, post_id)
            if said is None or said.member is None or said.text == text:
                return
            # With no room to check the new text, the old must still go.
            screening = await self._intake.admit_edit(
                place, said, text if self._checks.has_room(place) else ""
            )
            check = None
            if screening and not self._closed:
                check = self._checks.add(place, partial(self._check, screening))
        if check:
            await check
        await remove_echoes(self._storage, place, [said], still_said=text)
        await self._storage.erasures.scrub()

    async def greet(self, place: Place, character: Character) -> None:
        """Have a character that was just hosted say its greeting."""
        await self._turns.add(place, partial(self._taker.greet, place, character))

    async def announce(self, place: Place, notice: Notice) -> None:
        """Tell everyone in a place something, out of character."""
        if not place.only_threads:
            await tell(self._stage, place, notice)

    async def control(self, place: Place, work: Callable[[Controls], Awaitable[None]]) -> None:
        """Retry, edit or undo a reply, between the place's turns."""
        if self._closed or not self._turns.has_room(place):
            raise GreenroomError("Too many messages are waiting here. Try again in a minute.")
        with self._memory.after_turn(place):
            await self._turns.add(place, partial(work, self._controls))

    async def resume(self, platform: str, *, answer: bool) -> Sequence[asyncio.Task[object]]:
        """Line up what an earlier process left unfinished: state updates, and if asked, recent replies.

        Without `answer`, recent work is left alone, since another process may be at it.
        """
        tasks: list[asyncio.Task[object]] = []
        async with self._door:
            screenings = await self._storage.screenings.unfinished(platform)
            unchecked = {screening.message.id for screening in screenings if not screening.is_edit}
            for turn in await self._storage.turns.unfinished(platform):
                recent = self._is_recent(turn.message)
                if turn.replied or (answer and recent and turn.message.id not in unchecked):
                    tasks.append(self._turns.add(turn.place, partial(self._take, turn)))
                elif not recent:
                    await self._storage.turns.close(turn)
            for screening in screenings:
                if answer or not self._is_recent(screening.message):
                    check = self._checks.add(screening.place, partial(self._check, screening))
                    tasks.append(asyncio.create_task(_until_answered(check)))
        return tasks

    @property
    def waiting(self) -> int:
        """Count the checks and turns that are not finished."""
        return self._checks.size + self._turns.size

    async def close(self, drain_seconds: float = 0) -> None:
        """Stop, once the turns in line are done or the time is up. What is left stays stored for `resume`."""
        self._closed = True
        await asyncio.gather(self._turns.close(drain_seconds), self._checks.close(SECONDS_TO_FINISH_CHECKS))

    async def _admit(self, incoming: Incoming) -> Awaitable[Checked] | None:
        """Store a message, and give the work that follows from it."""
        place = incoming.place
        if not self._checks.has_room(place):
            return self._turn_away(incoming, TOO_BUSY)
        try:
            admitted = await self._intake.admit(incoming)
        except SQL_ERRORS:
            self._checks.add(place, partial(self._turn_away, incoming, CANNOT_STORE))
            raise  # Slack sends again what is not acknowledged.
        if admitted is None or self._closed:
            return None
        return self._checks.add(place, partial(self._check, admitted))

    async def _turn_away(self, incoming: Incoming, why: Notice) -> Checked:
        self._vitals.turned_away.inc()
        if not await self._intake.is_addressed(incoming):
            return (), ()
        # A full disk is no reason to miss a crisis, but a full queue has no room to look for one.
        told = await self._screener.glance(incoming) if why is CANNOT_STORE else ()
        return told or await self._apologies.tell(incoming.place, why), ()

    @asynccontextmanager
    async def _storing(self, stored: asyncio.Event | None) -> AsyncIterator[None]:
        try:
            async with self._door:
                yield
        finally:
            if stored:
                stored.set()

    def _is_recent(self, message: Said) -> bool:
        return self._intake.clock() - message.sent_at < TOO_LATE_TO_ANSWER

    async def _check(self, admitted: Screening | Incoming) -> Checked:
        """Check a message, and line up the turns that survive. What cannot be checked is not answered."""
        if isinstance(admitted, Incoming):
            return await self._screener.glance(admitted), ()
        place, message = admitted.place, admitted.message
        try:
            told = await self._screener.screen(admitted)
        except Exception as error:
            log.exception("A message could not be checked")
            told = await self._own_up(place, error) if await self._storage.turns.owing(message) else ()
            with suppress(*SQL_ERRORS):  # Then it is left for `resume`.
                await self._storage.turns.leave_unanswered(message)
                await self._storage.screenings.close(admitted, keep=False)
            return told, ()
        owing = await self._storage.turns.owing(message)
        if not owing or admitted.is_edit or self._closed:
            self._memory.scribe.wake()
            return told, ()
        if not self._turns.has_room(place):
            self._vitals.turned_away.inc()
            await self._storage.turns.leave_unanswered(message)
            return told + await self._apologies.tell(place, TOO_BUSY), ()
        message = await take_over(self._storage, place, message)
        turns = [OpenTurn(place, message, character) for character in owing]
        return told, [self._turns.add(place, partial(self._take, turn)) for turn in turns]

    async def _take(self, first: OpenTurn) -> list[Outcome]:
        """Take a turn, and those that follow from it. Even a fault in the bot gets a notice."""
        outcomes: list[Outcome] = []
        turn: OpenTurn | None = first
        while (current := turn) is not None:
            try:
                began = monotonic()
                with self._memory.after_turn(current.place):
                    outcomes.append(await self._taker.take(current))
                self._vitals.note_turn(outcomes[-1], monotonic() - began)
                turn = await self._following(current, outcomes[-1].reply)
            except Exception as error:
                log.exception("A turn of %s failed", current.character)
                outcomes.append(Outcome(notices=await self._own_up(current.place, error)))
                self._vitals.note_turn(Outcome(notices=(FAULT,)), monotonic() - began)
                with suppress(*SQL_ERRORS):
                    await self._storage.turns.leave_unanswered(current.message)
                    await self._storage.turns.close(current)
                break
        return outcomes

    async def _own_up(self, place: Place, error: Exception) -> tuple[Notice, ...]:
        """Tell of a fault. A full disk fails all the work in line, so that is told once."""
        if isinstance(error, SQL_ERRORS):
            return await self._apologies.tell(place, CANNOT_STORE)
        return await tell(self._stage, place, FAULT)

    async def _following(self, turn: OpenTurn, reply: Said | None) -> OpenTurn | None:
        following = await (
            self._intake.director.after(turn, reply) if reply else hand_back(self._storage, turn)
        )
        return following if following and await self._taker.join_in(following) else None


async def _until_answered(check: asyncio.Task[Checked]) -> None:
    _, turns = await check
    await asyncio.gather(*turns)
