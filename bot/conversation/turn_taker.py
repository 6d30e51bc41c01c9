"""One turn, from a checked message to its posted reply and its state update."""

import logging
from collections.abc import Callable
from dataclasses import replace

from bot.conversation.apologies import TOO_BUSY, Apologies
from bot.conversation.context import build_scene, restoration_in_force
from bot.conversation.outcome import Outcome, no_answer
from bot.conversation.posting import Posting
from bot.conversation.writer import Writer, Written
from bot.events import DeliveryError, Notice, Place, Stage
from bot.models.loading import Models
from bot.models.slots import BusyError
from bot.privacy.echoes import remove_late_echoes
from bot.safety.disclosure import disclosure, disclosure_due
from bot.safety.house import Houses, Visit
from bot.safety.limits import why_stopped
from bot.safety.replies import record_catch
from bot.safety.telling import tell
from bot.safety.wording import wording
from bot.storage.characters import Character
from bot.storage.standings import partner_in
from bot.storage.turns import OpenTurn
from persona_core import ModelError, Scene, Sentiment, Standing
from persona_core.conventions import SILENCE
from persona_core.macros import expand
from persona_core.safety.vetting import Remedy, context_for_detector
from persona_core.state import Step

log = logging.getLogger(__name__)


class TurnTaker:
    """Stores each step before taking the next, so that a restart repeats none.

    A turn can be cancelled, or its message deleted, at any moment. So nothing is written unless it is open.
    """

    def __init__(
        self, houses: Houses, models: Models, writer: Writer, stage: Stage, apologies: Apologies
    ) -> None:
        self._houses = houses
        self._storage = houses.storage
        self._clock = houses.clock
        self._models = models
        self._writer = writer
        self._stage = stage
        self._apologies = apologies

    async def take(self, turn: OpenTurn) -> Outcome:
        """Finish a turn, from whichever step it has reached, once its server has a slot at the model."""
        if turn.replied or not await self._storage.turns.is_open(turn):  # There is nothing to write.
            return await self._take(turn, lambda: None)
        try:
            async with self._models.slots.of(turn.place.server) as free_slot:
                return await self._take(turn, free_slot)
        except BusyError:
            wanted = await self._storage.turns.is_open(turn)
            await self._storage.turns.leave_unanswered(turn.message)
            return Outcome(notices=await self._apologies.tell(turn.place, TOO_BUSY) if wanted else ())

    async def _take(self, turn: OpenTurn, free_slot: Callable[[], None]) -> Outcome:
        storage = self._storage
        if not (due := await self._still_due(turn)):
            await storage.turns.close(turn)
            return Outcome()
        turn, character = due
        restoration = await restoration_in_force(storage, turn)
        scene = await build_scene(storage, turn, character.profile, restoration, self._clock())
        if turn.replied:
            return Outcome(standing=await self._settle(turn, scene))

        told = await self._disclose(turn, character)
        posting = Posting(storage, self._stage, self._clock, turn, character, self._models.engine.model.name)
        try:
            async with posting:
                async with self._stage.typing(turn.place):
                    push = restoration.push if restoration else None
                    written = await self._writer.write_aloud(turn, character, scene, push, posting)
                free_slot()
                reply = await self._post(turn, written, posting) if written else None
        except (ModelError, DeliveryError) as error:
            told += await self._fail(turn, character, error)
            return Outcome(None, told, Standing(scene.state, scene.relationship))
        if not (written and reply):
            return Outcome(notices=told + await self._withhold(turn, character, written))
        said, appraisal = await storage.messages.get(reply), written.account.appraisal
        standing = await self._settle(
            replace(turn, sentiment=appraisal.sentiment if appraisal else None), scene
        )
        await remove_late_echoes(storage, turn.place, written.heard, written.recalled)
        return Outcome(written.vetted.turn, told, standing, said)

    async def join_in(self, turn: OpenTurn) -> bool:
        """Open a turn that follows from another, unless the member behind it may no longer play."""
        storage, visit = self._storage, await self._visit(turn)
        async with storage.transaction():
            if await why_stopped(visit.house, turn.member) or not await storage.messages.get(turn.message.id):
                return False
            await storage.turns.open(turn)
        return True

    async def greet(self, place: Place, character: Character) -> None:
        """Post the character's greeting, if it has one that passes the same check as a reply."""
        profile, house = character.profile, await self._houses.of(place.server)
        greeting = expand(profile.greeting or "", profile).strip()
        if not greeting or house.rules.paused or (place.is_direct and not house.settings.direct_messages):
            return
        if await self._models.detector.of_reply(greeting, "", context_for_detector([profile], [])):
            text = wording("greeting_withheld", profile.language, character=profile.name)
            await self._stage.notify(place, Notice("boundary", text))
            return
        posts = await self._stage.speak(place, profile, greeting)
        message = await self._storage.messages.add_speech(place, character, greeting, self._clock())
        await self._storage.messages.add_posts(place, message, posts)

    async def _still_due(self, turn: OpenTurn) -> tuple[OpenTurn, Character] | None:
        """Give the turn with its message as it now reads, unless either party has gone."""
        storage, place = self._storage, turn.place
        message = await storage.messages.get(turn.message.id)
        character = await storage.characters.get(place.server, turn.character)
        hosted = turn.replied or turn.character in await storage.hostings.present(place)
        if message and character and hosted and await storage.turns.is_open(turn):
            return replace(turn, message=message), character
        return None

    async def _visit(self, turn: OpenTurn) -> Visit:
        return Visit.of(await self._houses.of(turn.place.server), turn.place, turn.message)

    async def _disclose(self, turn: OpenTurn, character: Character) -> tuple[Notice, ...]:
        visit = await self._visit(turn)
        if not turn.message.member or not await disclosure_due(visit):
            return ()
        told = await tell(self._stage, turn.place, disclosure(visit, character.profile.name))
        async with self._storage.transaction():
            if told and await self._storage.turns.is_open(turn):
                await self._storage.disclosures.record(*visit.who, visit.house.now)
        return told

    async def _post(self, turn: OpenTurn, written: Written, posting: Posting) -> int | None:
        """Post a reply that passed its check, and give its id."""
        storage, vetted, appraisal = self._storage, written.vetted, written.account.appraisal

        async def record(reply: int) -> None:
            await storage.turns.mark_replied(turn, appraisal.sentiment if appraisal else None)
            await storage.accounts.put(reply, written.account)
            await storage.memories.note_recalled(reply, written.recalled)
            if vetted.remedy:
                await record_catch(await self._houses.of(turn.place.server), turn, vetted)

        return None if vetted.remedy is Remedy.WITHHELD else await posting.show_all(vetted.turn.reply, record)

    async def _withhold(
        self, turn: OpenTurn, character: Character, written: Written | None
    ) -> tuple[Notice, ...]:
        """Close a turn that has no reply. Where that is for its harm, say so, and queue it for review."""
        visit = await self._visit(turn)
        async with self._storage.transaction():
            was_open = await self._storage.turns.close(turn)
            if not (was_open and written and written.vetted.remedy is Remedy.WITHHELD):
                return ()
            await record_catch(visit.house, turn, written.vetted)
        notice = visit.notice("boundary", "reply_withheld", character=character.profile.name)
        return await tell(self._stage, turn.place, notice) if turn.message.member else ()

    async def _fail(self, turn: OpenTurn, character: Character, error: Exception) -> tuple[Notice, ...]:
        """Give up on the whole message, since the other characters that it names would fail the same way."""
        place = turn.place
        log.warning("%s could not answer in %s/%s: %s", character.id, place.server, place.channel, error)
        if not await self._storage.turns.close(turn):
            return ()
        await self._storage.turns.leave_unanswered(turn.message)
        return await tell(self._stage, place, no_answer(character.profile.name, str(error)))

    async def _settle(self, turn: OpenTurn, scene: Scene) -> Standing:
        """Apply the state update, in the transaction that closes the turn, and so exactly once."""
        sentiment = turn.sentiment or await self._appraise(scene)
        storage, partner, now = self._storage, partner_in(turn.message), self._clock()
        async with storage.transaction():
            before = await storage.standings.get(turn.place, scene.profile, partner, turn.message.name, now)
            if not await storage.turns.close(turn):
                return before
            reliance = await storage.wellbeing.reliance(turn.place.server, partner, now)
            after = before.after(sentiment, may_grow_closer=reliance is None)
            await storage.standings.put(turn.place, turn.character, partner, after, now)
            await storage.accounts.add_step(turn, Step(before, after), now)
        return after

    async def _appraise(self, scene: Scene) -> Sentiment:
        if scene.message.text == SILENCE:
            return Sentiment.NEUTRAL
        try:
            return (await self._models.engine.appraiser.appraise(scene)).sentiment
        except ModelError as error:
            log.warning("A message counts as neutral, since it could not be appraised: %s", error)
            return Sentiment.NEUTRAL
