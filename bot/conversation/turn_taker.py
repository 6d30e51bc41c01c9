"""One turn, from a stored message to its posted reply and its state update."""

import logging
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from bot.audit.correction import Restoration
from bot.conversation import notices
from bot.conversation.context import build_scene, restoration_in_force
from bot.events import Clock, DeliveryError, Notice, Place, Stage
from bot.models.loading import Models
from bot.storage import Storage
from bot.storage.characters import Character
from bot.storage.turns import OpenTurn
from persona_core import Engine, ModelError, Scene, Sentiment, Standing, Turn

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """What came of a message."""

    turn: Turn | None = None
    """None if there was no reply."""
    notices: tuple[Notice, ...] = ()
    standing: Standing | None = None

    @property
    def cause(self) -> str:
        """Why there was no reply."""
        return " ".join(notice.text for notice in self.notices if notice.kind == "error")


class TurnTaker:
    """Stores each step before taking the next, so that a restart repeats none."""

    def __init__(
        self, storage: Storage, models: Models, stage: Stage, clock: Clock, timezone: ZoneInfo
    ) -> None:
        self._storage = storage
        self._models = models
        self._stage = stage
        self._clock = clock
        self._timezone = timezone

    async def take(self, turn: OpenTurn) -> Outcome:
        """Finish a turn, from whichever step it has reached."""
        place = turn.place
        character = await self._storage.characters.get(place.server, turn.character)
        dismissed = not turn.replied and turn.character not in await self._storage.hostings.present(place)
        if character is None or dismissed:
            await self._storage.turns.close(turn)
            return Outcome()
        restoration = await restoration_in_force(self._storage, turn)
        scene = await build_scene(self._storage, turn, character.profile, restoration, self._clock())
        if turn.replied:
            return Outcome(standing=await self._settle(turn, scene))

        told = await self._disclose(turn, character)
        try:
            async with self._stage.typing(place):
                taken = await self._engine(character, restoration).take_turn(scene)
            turn = replace(turn, sentiment=taken.appraisal.sentiment if taken.appraisal else None)
            await self._post(turn, character, taken.reply)
        except (ModelError, DeliveryError) as error:
            log.warning("%s could not answer in %s/%s: %s", character.id, place.server, place.channel, error)
            await self._storage.turns.close(turn)
            failure = await self.notify(place, notices.no_answer(character.profile.name, str(error)))
            return Outcome(None, (*told, *failure), Standing(scene.state, scene.relationship))
        return Outcome(taken, told, await self._settle(turn, scene))

    async def greet(self, place: Place, character: Character) -> None:
        """Post the character's greeting, if it has one."""
        if greeting := character.profile.greeting:
            posts = await self._stage.speak(place, character.profile, greeting)
            message = await self._storage.messages.add_speech(place, character, greeting, self._clock())
            await self._storage.messages.add_posts(place, message, posts)

    async def notify(self, place: Place, notice: Notice) -> tuple[Notice, ...]:
        """Post a notice, and give it back if it arrived."""
        try:
            await self._stage.notify(place, notice)
        except DeliveryError as error:
            log.warning("A notice did not reach %s/%s: %s", place.server, place.channel, error)
            return ()
        return (notice,)

    def _engine(self, character: Character, restoration: Restoration | None) -> Engine:
        engine = self._models.engine
        push = restoration.push if restoration else None
        if push and (push.revision, push.model) == (character.revision, engine.model.name):
            return self._models.steered_engine(push.layer, push.vector)
        return engine

    async def _disclose(self, turn: OpenTurn, character: Character) -> tuple[Notice, ...]:
        server, message, now = turn.place.server, turn.message, self._clock()
        schedule = await self._storage.schedules.get(server)
        last_told = await self._storage.disclosures.last(server, message.member or "")
        if not notices.disclosure_due(last_told, now, schedule.timezone if schedule else self._timezone):
            return ()
        notice = notices.disclosure(message.speaker, character.profile.name, message.text)
        if told := await self.notify(turn.place, notice):
            await self._storage.disclosures.record(server, message.member or "", now)
        return told

    async def _post(self, turn: OpenTurn, character: Character, text: str) -> None:
        """Store the reply first: after a crash, a lost reply is better than a repeated one."""
        messages, model = self._storage.messages, self._models.engine.model.name
        async with self._storage.transaction():
            reply = await messages.add_speech(
                turn.place, character, text, self._clock(), answers=turn.message.id, model=model
            )
            await self._storage.turns.mark_replied(turn, turn.sentiment)
        try:
            posts = await self._stage.speak(turn.place, character.profile, text)
        except DeliveryError:
            await messages.remove(reply)
            raise
        await messages.add_posts(turn.place, reply, posts)

    async def _settle(self, turn: OpenTurn, scene: Scene) -> Standing:
        """Apply the state update, in the transaction that closes the turn, and so exactly once."""
        sentiment = turn.sentiment or await self._appraise(scene)
        standings, member, now = self._storage.standings, turn.message.member or "", self._clock()
        async with self._storage.transaction():
            standing = await standings.get(turn.place, scene.profile, member, turn.message.speaker, now)
            if await self._storage.turns.close(turn):
                standing = standing.after(sentiment)
                await standings.put(turn.place, turn.character, member, standing, now)
        return standing

    async def _appraise(self, scene: Scene) -> Sentiment:
        try:
            return (await self._models.engine.appraiser.appraise(scene)).sentiment
        except ModelError as error:
            log.warning("A message counts as neutral, since it could not be appraised: %s", error)
            return Sentiment.NEUTRAL
