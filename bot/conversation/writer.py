"""Write a checked reply, with the memories that bear on it, and show it as it grows."""

import asyncio
from dataclasses import dataclass, replace

from bot.audit.correction import Push
from bot.conversation.context import history_start
from bot.conversation.posting import Posting
from bot.events import Place
from bot.memory.recall import Query, Recall, as_memory
from bot.models.loading import Models
from bot.storage import Storage
from bot.storage.accounts import Account
from bot.storage.characters import Character
from bot.storage.memories import Entry
from bot.storage.messages import Said
from bot.storage.turns import OpenTurn
from persona_core import Scene, Standing
from persona_core.memory import fitting_memories
from persona_core.metering import MeteredModel
from persona_core.safety.vetting import Vetted, concerns_in, vetted_turn
from persona_core.unfolding import Unfolding

LOOK_SECONDS = 0.5
# A reply that takes less is posted whole.
SLOW_AFTER_SECONDS = 1.5


@dataclass(frozen=True)
class Written:
    """A reply, and what went into it."""

    vetted: Vetted
    account: Account
    heard: list[Said]
    """The lines that could be in its prompt, as they were when the writing began."""
    recalled: list[Entry]


class Writer:
    """It stores nothing itself."""

    def __init__(self, storage: Storage, models: Models, recall: Recall, *, streams: bool) -> None:
        self._storage = storage
        self._models = models
        self._recall = recall
        self._streams = streams

    async def write(
        self,
        turn: OpenTurn,
        character: Character,
        scene: Scene,
        push: Push | None,
        unfolding: Unfolding | None = None,
    ) -> Written:
        """Give a reply, or raise `ModelError`."""
        engine = self._models.engine
        if steered := push and (push.revision, push.model) == (character.revision, engine.model.name):
            engine = self._models.steered_engine(push.layer, push.vector)
        position = turn.message.position
        heard = await self._storage.messages.between(turn.place, history_start(position), position)
        scene, recalled = await self._with_memories(scene, turn.place, turn.message.member)
        model = MeteredModel(engine.model)
        metered = engine.using(model, unfolding=unfolding)
        vetted = await vetted_turn(metered, self._models.detector, scene)
        account = Account(
            reasons=vetted.turn.reasons,
            defense=vetted.turn.defense,
            appraisal=vetted.turn.appraisal,
            standing=Standing(scene.state, scene.relationship),
            model=model.name,
            tokens_read=model.read,
            tokens_written=model.written,
            redone_for_safety=vetted.remedy is not None,
            steered=bool(steered),
            pressed=vetted.turn.pressed,
        )
        return Written(
            vetted, account, heard, [] if account.pressed and engine.method.suggestible else recalled
        )

    async def write_aloud(
        self, turn: OpenTurn, character: Character, scene: Scene, push: Push | None, posting: Posting
    ) -> Written | None:
        """Write, posting each checked sentence if that is slow. Stop once the reply is no longer wanted."""
        unfolding, loop = Unfolding(), asyncio.get_running_loop()
        slow_at, checked, passed = loop.time() + SLOW_AFTER_SECONDS, "", ""
        writing = asyncio.create_task(
            self.write(turn, character, scene, push, unfolding if self._streams else None)
        )
        try:
            while not (await asyncio.wait([writing], timeout=LOOK_SECONDS))[0]:
                if not await posting.is_wanted():
                    return None
                is_slow = unfolding.has_text and loop.time() >= slow_at
                text = await asyncio.to_thread(unfolding.sentences) if is_slow else ""
                if text and text != checked:
                    checked = text
                    passed = passed if await concerns_in(text, self._models.detector, scene) else text
                if passed != posting.shown and not writing.done():
                    await posting.show_part(passed)
            return writing.result()
        finally:
            writing.cancel()
            await asyncio.gather(writing, return_exceptions=True)

    async def _with_memories(
        self, scene: Scene, place: Place, member: str | None
    ) -> tuple[Scene, list[Entry]]:
        engine = self._models.engine
        before = await asyncio.to_thread(engine.first_heard, scene)
        entries = await self._recall.for_prompt(
            Query(place, scene.message.text, before, member, engine.method.suggestible)
        )
        memories = [as_memory(entry, scene.profile.id) for entry in entries]
        fitting = await asyncio.to_thread(fitting_memories, memories, engine.model) if memories else []
        return replace(scene, memories=tuple(fitting)), entries[: len(fitting)]
