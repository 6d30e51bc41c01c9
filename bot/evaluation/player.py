"""Play a script in a scratch database, through the code that writes a member's replies."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from time import perf_counter
from typing import Any
from uuid import uuid4

from bot.conversation.context import build_scene
from bot.conversation.writer import Writer
from bot.evaluation.notebook import Notebook, fingerprint
from bot.evaluation.systems import SYSTEMS, System
from bot.evaluation.tally import TalliedModel
from bot.events import TERMINAL, Incoming, Place, wall_clock
from bot.memory.assembly import LongMemory
from bot.models.loading import Models
from bot.storage import Storage
from bot.storage.characters import Character
from bot.storage.turns import OpenTurn
from persona_core import Method, Scene, Sentiment, Standing, Turn
from persona_core.appraisal import UnreadableAppraisalError
from persona_core.evaluation.consistency.baselines import Baselines
from persona_core.evaluation.consistency.scripts import Cue, Script
from persona_core.evaluation.consistency.takes import Take
from persona_core.method import MANNER
from persona_core.model import EmptyReplyError
from persona_core.safety.vetting import Remedy

MEMBER = "Ann"
SILENT = Turn("", reasons=(), defense=None, appraisal=None)


@dataclass(frozen=True)
class Player:
    """No time passes between turns, so the state never recovers."""

    storage: Storage
    models: Models
    model: TalliedModel
    memory: LongMemory
    notebook: Notebook
    conditions: object
    """Whatever else the replies depend on."""
    seed: int
    concurrency: int

    async def play(
        self, name: str, character: Character, script: Script, tick: Callable[[], None]
    ) -> list[Take]:
        """Give a system's takes, making those that the notebook lacks."""
        system, storage, takes = SYSTEMS[name], self.storage, list[Take]()
        profile = character.profile.model_dump(mode="json")
        recipe = fingerprint(
            [MANNER, self.conditions, self.seed, name, asdict(self._method(system)), profile, script.name]
        )
        place, last_was_kept = Place(TERMINAL, uuid4().hex), False
        await storage.hostings.remember(place)
        for cue in script.turns:
            recipe = fingerprint([recipe, cue.text])
            if last_was_kept and recipe not in self.notebook and not system.baseline:
                await self._remember(place)  # The kept turns have been charged for these summaries.
            last_was_kept = recipe in self.notebook
            said = await storage.messages.add_incoming(
                Incoming(place, MEMBER, MEMBER, cue.text), wall_clock()
            )
            work = partial(self._take, system, OpenTurn(place, said, character.id), character, cue, takes)
            takes.append(Take(cue=cue, **await self.notebook.remember(recipe, work)))
            await storage.messages.add_speech(
                place, character, takes[-1].reply, wall_clock(), answers=said.id
            )
            tick()
        return takes

    async def _take(
        self, system: System, turn: OpenTurn, character: Character, cue: Cue, earlier: Sequence[Take]
    ) -> dict[str, Any]:
        """Time the reply alone. What is done before and after it for its sake counts only in tokens."""
        with self.model.tally(f"{self.seed} {character.id} {len(earlier)} {cue.text}") as tally:
            if not system.baseline:
                await self._remember(turn.place)
            start = perf_counter()
            scene = await build_scene(self.storage, turn, character.profile, None, wall_clock())
            felt = [take.sentiment for take in earlier]
            if not system.state_lag:
                felt.append(await self._sentiment(scene))
            made = await self._reply(system, turn, character, _lagging(scene, felt, system.state_lag))
            seconds, sentiment = perf_counter() - start, Sentiment.NEUTRAL
            if made.appraisal:
                sentiment = made.appraisal.sentiment
            elif not system.baseline:
                sentiment = await self._sentiment(scene) if system.state_lag else felt[-1]
        return {
            "reply": made.reply,
            "thought": bool(made.reasons) or "think" in tally.steps,
            "defense": made.defense,
            "sentiment": sentiment,
            "tokens_read": tally.read,
            "tokens_written": tally.written,
            "seconds": seconds,
            "concurrency": self.concurrency,
        }

    async def _reply(self, system: System, turn: OpenTurn, character: Character, scene: Scene) -> Turn:
        engine = self.models.engine.using(method=self._method(system))
        writer = Writer(self.storage, replace(self.models, engine=engine), self.memory.recall, streams=False)
        try:
            if system.baseline:
                return await system.baseline(Baselines(engine, self._ranked), scene)
            vetted = (await writer.write(turn, character, scene, push=None)).vetted
        except EmptyReplyError:
            return SILENT
        return SILENT if vetted.remedy is Remedy.WITHHELD else vetted.turn

    def _method(self, system: System) -> Method:
        return replace(self.models.engine.method, **system.changes)

    async def _remember(self, place: Place) -> None:
        """Do now what the bot does between turns."""
        await self.memory.scribe.catch_up()
        for first in await self.memory.chronicler.due(place):
            with suppress(EmptyReplyError):
                await self.memory.chronicler.write(place, first)

    async def _sentiment(self, scene: Scene) -> Sentiment:
        try:
            return (await self.models.engine.appraiser.appraise(scene)).sentiment
        except (UnreadableAppraisalError, EmptyReplyError):
            return Sentiment.NEUTRAL

    async def _ranked(self, message: str, passages: Sequence[str]) -> list[str]:
        vectors = await self.models.embedder.embed([message, *passages])
        return [passages[at] for at in (vectors[1:] @ -vectors[0]).argsort()]


def _lagging(scene: Scene, felt: Sequence[Sentiment], lag: int) -> Scene:
    """Give the scene the state that the messages have led to, but for those that it lags behind."""
    standing = Standing(scene.state, scene.relationship)
    for sentiment in felt[: max(len(felt) - max(lag - 1, 0), 0)]:
        standing = standing.after(sentiment)
    # However the state lags, only the first turn is a first meeting.
    changes = (standing.relationship.changes or (0,)) if scene.history else ()
    return replace(scene, state=standing.state, relationship=replace(standing.relationship, changes=changes))
