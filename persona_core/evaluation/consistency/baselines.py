"""Simpler ways to play a character. Each gets the engine's facts, history, sampling and clean-up."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from persona_core.engine import OVERFLOW_RETRIES, SPEECH_TEMPERATURE, Engine, Turn
from persona_core.history import TOKENS_PER_MESSAGE, alternating, fitting_history, inert, named, shortened
from persona_core.model import ChatRequest, ContextOverflowError, Message, ModelError
from persona_core.portrayal import portrayed
from persona_core.prompts import LAST_MESSAGE_TOKENS, SPEAKING_SHARE
from persona_core.reply import own_words
from persona_core.resources import render
from persona_core.scene import Scene

PASSAGES_RETRIEVED = 4
REGROUND_EVERY = 5

Ranking = Callable[[str, Sequence[str]], Awaitable[Sequence[str]]]
"""Orders passages by how much they bear on a message."""


class Baselines:
    """Each method takes one turn."""

    def __init__(self, engine: Engine, rank: Ranking) -> None:
        self._model = engine.model
        self._longest_reply = engine.reply_tokens
        self._history_tokens = engine.method.history_tokens
        self._rank = rank

    async def plain(self, scene: Scene) -> Turn:
        """Put the whole profile in the system prompt, as other bots do."""
        return _turn(await self._ask(scene, self._facts(scene)))

    async def chain_of_thought(self, scene: Scene) -> Turn:
        """Reason in fixed steps before every reply."""
        facts = self._facts(scene)
        plan = await self._ask(scene, facts, _note("steps", scene), step="think")
        return _turn(await self._ask(scene, facts, _note("planned", scene, " ".join(plan.split()))))

    async def retrieval(self, scene: Scene) -> Turn:
        """Show only the passages of the profile that bear on the message."""
        passages = (await self._rank(scene.message.text, self._facts(scene)))[:PASSAGES_RETRIEVED]
        return _turn(await self._ask(scene, [], f"[{' '.join(passages)}]"))

    async def regrounding(self, scene: Scene) -> Turn:
        """Tell the plain prompt who it is again, every few turns."""
        due = scene.message.position // 2 % REGROUND_EVERY == 0
        return _turn(await self._ask(scene, self._facts(scene), _note("reminder", scene) if due else ""))

    @property
    def _reply_tokens(self) -> int:
        return min(self._longest_reply, self._model.context_tokens // 4)

    def _facts(self, scene: Scene) -> list[str]:
        profile = portrayed(scene, self._model.context_tokens // SPEAKING_SHARE, self._model)
        return render("evaluation/facts", profile=profile).splitlines()

    async def _ask(self, scene: Scene, facts: Sequence[str], note: str = "", step: str = "speak") -> str:
        for _ in range(1 + OVERFLOW_RETRIES):
            messages = await asyncio.to_thread(self._prompt, scene, facts, note)
            request = ChatRequest(
                messages, self._reply_tokens, SPEECH_TEMPERATURE, cache_key=f"{step}:{scene.key}"
            )
            with suppress(ContextOverflowError):
                # With no history, the clean-up leaves worn gestures in, as other bots do.
                return own_words(await self._model.complete(request), replace(scene, history=()))
        raise ModelError("the character's profile does not fit in the model's context")

    def _prompt(self, scene: Scene, facts: Sequence[str], note: str) -> list[Message]:
        model = self._model
        system = inert(render("evaluation/plain", name=scene.profile.name, facts=facts))
        system = shortened(system, model.context_tokens // 2, model)
        last = shortened(f"{inert(note)}\n{named(scene.message)}".strip(), model.context_tokens // 4, model)
        spent = model.count_tokens(system) + max(model.count_tokens(last), LAST_MESSAGE_TOKENS)
        room = model.context_tokens - self._reply_tokens - spent - 2 * TOKENS_PER_MESSAGE
        history = fitting_history(scene.history, room, model, self._history_tokens)
        return [{"role": "system", "content": system}, *alternating(history, last)]


def _note(kind: str, scene: Scene, plan: str = "") -> str:
    return render("evaluation/note", kind=kind, profile=scene.profile, plan=plan)


def _turn(reply: str) -> Turn:
    return Turn(reply, reasons=(), defense=None, appraisal=None)
