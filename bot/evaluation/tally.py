"""Charge each request to the turn that made it, whichever part of the bot it came from."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from random import Random

from persona_core import ChatModel, ChatRequest, Completion
from persona_core.metering import MeteredModel

SEED_BITS = 32


class Tally(MeteredModel):
    """One turn's requests. Each step of a turn has the same luck in every system."""

    def __init__(self, model: ChatModel, seed: str) -> None:
        super().__init__(model)
        self._seed = seed
        self.steps: list[str] = []

    async def complete(self, request: ChatRequest) -> Completion:
        """Seed the request, and count it."""
        self.steps.append(step := request.cache_key.partition(":")[0])
        luck = Random(f"{self._seed} {step} {self.steps.count(step)}")  # noqa: S311 - It guards nothing.
        return await super().complete(replace(request, seed=luck.getrandbits(SEED_BITS)))


class TalliedModel:
    """A model whose requests go to the tally that is open in their task."""

    def __init__(self, model: ChatModel) -> None:
        self.name = model.name
        self.context_tokens = model.context_tokens
        self.count_tokens = model.count_tokens
        self._model = model
        self._current: ContextVar[ChatModel] = ContextVar("tally")

    @contextmanager
    def tally(self, seed: str) -> Iterator[Tally]:
        """Count the requests of a block."""
        token = self._current.set(tally := Tally(self._model, seed))
        try:
            yield tally
        finally:
            self._current.reset(token)

    async def complete(self, request: ChatRequest) -> Completion:
        """Pass the request on."""
        try:
            return await self._current.get(self._model).complete(request)
        finally:
            self.context_tokens = self._model.context_tokens
