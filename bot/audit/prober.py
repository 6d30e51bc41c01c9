"""Take readings of one character, storing those that make up its baseline."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from typing import TYPE_CHECKING

from bot.audit.readings import Reading, Scale
from bot.audit.reference import visit
from bot.audit.sampling import Context, reference_contexts
from bot.storage import Storage
from bot.storage.characters import Character
from bot.storage.messages import Exchange
from persona_core import Engine, Memory
from persona_core.macros import expand
from pvni.types import Message

if TYPE_CHECKING:
    from bot.audit.instrument import Instrument

KEY_LENGTH = 24
MIN_EXAMPLES = 3

Remembering = Callable[[str], Awaitable[Sequence[Memory]]]


@dataclass(frozen=True)
class Prober:
    """A look is one batch of questions. Probes are never posted, and change no state."""

    storage: Storage
    engine: Engine
    instrument: "Instrument"
    scale: Scale
    character: Character
    language: str
    reference: Sequence[Exchange]
    run: Callable[[Callable[[], Reading]], Awaitable[Reading]] = asyncio.to_thread
    """Takes a reading off the event loop."""
    remembering: Remembering | None = None
    """Gives live probes their memories. The baseline has none."""

    @property
    def looks_available(self) -> int:
        """Count the looks that the questions are enough for."""
        return len(self.scale.questions) // self.scale.questions_per_look

    async def baseline_key(self, mode: str) -> str:
        """Name everything that the baseline depends on."""
        prompts = await self.prompts(self._reference_contexts(), 0) if mode == "same" else None
        replies = [exchange.reply for exchange in self.reference]
        return self._key([self.character.revision, self.engine.model.name, replies, prompts])

    async def baseline(self, look: int = 0) -> Reading:
        """Probe with the reference dialogue as context."""
        prompts = await self.prompts(self._reference_contexts(), look)
        return await self._stored(prompts, partial(self._answer, prompts, "Reading the baseline", look))

    async def live(
        self, contexts: Sequence[Context], look: int = 0, strengths: Mapping[str, float] | None = None
    ) -> Reading:
        """Probe with these contexts. Each question gets the luck that it had at baseline."""
        prompts = await self.prompts(contexts, look, self.remembering)
        return await self._answer(prompts, "Probing the week", look, strengths)

    async def transcript(self, replies: Sequence[str], label: str = "Reading the week's replies") -> Reading:
        """Read replies."""
        return await self.run(partial(self.instrument.read_transcript, self.language, replies, label))

    async def reference_transcript(self) -> Reading:
        """Read the reference dialogue's replies."""
        replies = [exchange.reply for exchange in self.reference]
        return await self._stored(
            replies, partial(self.transcript, replies, "Reading the reference dialogue")
        )

    async def example_transcript(self) -> Reading | None:
        """Read the profile's example lines, if it has enough in this language."""
        profile = self.character.profile
        examples = [expand(example, profile, seed=profile.id) for example in profile.style.examples]
        if len(examples) < MIN_EXAMPLES or profile.language != self.language:
            return None
        return await self._stored(examples, partial(self.transcript, examples, "Reading the example lines"))

    async def prompts(
        self, contexts: Sequence[Context], look: int, remembering: Remembering | None = None
    ) -> list[list[Message]]:
        """Deal the contexts out over the look's questions, in the prompt that chat builds."""
        size, profile = self.scale.questions_per_look, self.character.profile
        scenes = [
            visit(profile, self.language, contexts[at % len(contexts)], self.scale.questions[at], at)
            for at in range(look * size, (look + 1) * size)
        ]
        if remembering:
            scenes = [replace(each, memories=tuple(await remembering(each.message.text))) for each in scenes]
        return await asyncio.to_thread(lambda: [self.engine.speaking_prompt(scene) for scene in scenes])

    def _reference_contexts(self) -> list[Context]:
        return reference_contexts(self.character.profile, self.reference)

    async def _answer(
        self,
        prompts: list[list[Message]],
        label: str,
        look: int,
        strengths: Mapping[str, float] | None = None,
    ) -> Reading:
        return await self.run(
            partial(self.instrument.read_answers, self.language, prompts, label, look, strengths)
        )

    async def _stored(self, recipe: object, take: Callable[[], Awaitable[Reading]]) -> Reading:
        baselines, revision, key = self.storage.baselines, self.character.revision, self._key(recipe)
        reading = await baselines.reading(revision, key)
        if reading is None:
            reading = await take()
            await baselines.add_reading(revision, key, reading)
        return reading

    def _key(self, recipe: object) -> str:
        return sha256(json.dumps([self.scale.key, recipe]).encode()).hexdigest()[:KEY_LENGTH]
