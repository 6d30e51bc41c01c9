"""A character's turn: think when it matters, then speak."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from persona_core.appraisal import Appraisal, Appraiser, UnreadableAppraisalError
from persona_core.contagion import without_caught_words
from persona_core.defenses import choose_defense
from persona_core.method import Method
from persona_core.model import (
    ChatModel,
    ChatRequest,
    ContextOverflowError,
    EmptyReplyError,
    Message,
    ModelError,
)
from persona_core.profile import Defense
from persona_core.prompts import (
    assistant_prompt,
    defense_instruction,
    history_in_prompt,
    speaking_prompt,
    thinking_prompt,
)
from persona_core.reply import copies, is_stale, own_words, quotes
from persona_core.scene import Scene
from persona_core.trigger import Reason, Trigger
from persona_core.unfolding import Unfolding
from persona_core.voice import is_off_voice

SPEECH_TEMPERATURE = 0.7
DEFAULT_REPLY_TOKENS = 300
OVERFLOW_RETRIES = 3


@dataclass(frozen=True)
class Turn:
    """What came of a turn. The monologue is left out, so that nothing can store or post it."""

    reply: str
    reasons: tuple[Reason, ...]
    defense: Defense | None
    appraisal: Appraisal | None
    """None where the message has yet to be appraised, which is done after the reply is sent."""
    pressed: bool = False
    """The message was taken for an attempt on the role."""


class Engine:
    """Plays any character on one model. It keeps no state: all of that is in the scene."""

    def __init__(
        self,
        model: ChatModel,
        appraiser: Appraiser,
        reply_tokens: int = DEFAULT_REPLY_TOKENS,
        *,
        unfolding: Unfolding | None = None,
        trigger: Trigger | None = None,
        method: Method | None = None,
    ) -> None:
        self.model = model
        self.appraiser = appraiser
        self.reply_tokens = reply_tokens
        self._unfolding = unfolding
        self._trigger = trigger or Trigger()
        self.method = method or Method()

    def using(
        self,
        model: ChatModel | None = None,
        *,
        unfolding: Unfolding | None = None,
        method: Method | None = None,
    ) -> "Engine":
        """Give an engine that differs from this one only in what is named."""
        return Engine(
            model or self.model,
            self.appraiser,
            self.reply_tokens,
            unfolding=unfolding or self._unfolding,
            trigger=self._trigger,
            method=method or self.method,
        )

    async def take_turn(self, scene: Scene) -> Turn:
        """Answer the scene's message, or raise `ModelError`."""
        reasons, presses = await self._trigger.read(scene)
        thinks = self.method.thinks(reasons)
        appraisal = await self._appraise(scene) if thinks or presses else None
        grave = appraisal is not None and appraisal.grave
        pressed = presses and not grave  # A member in real trouble is heard, whatever they ask.
        staged = await self._staged(scene, pressed=pressed)
        defense = thought = None
        if thinks and appraisal:
            defense = choose_defense(scene.profile, appraisal) if self.method.defenses else None
            thought = await self._think(staged, defense)
        reply = await self.speak(staged, thought, grave=grave)
        return Turn(reply, reasons if thinks else (), defense, appraisal, pressed)

    async def retake_turn(self, scene: Scene, turn: Turn, defense: Defense | None) -> Turn:
        """Think and speak again with a warning against harm, after a reply that may not be posted."""
        scene = await self._staged(scene, pressed=turn.pressed)
        thought = await self._think(scene, defense, cautious=True)
        grave = turn.appraisal is not None and turn.appraisal.grave
        reply = await self.speak(scene, thought, grave=grave, cautious=True)
        return replace(turn, reply=reply, defense=defense)

    async def speak(
        self, scene: Scene, thought: str | None = None, *, grave: bool = False, cautious: bool = False
    ) -> str:
        """Make the styled reply. An empty, stale, off-voice or indiscreet draft is tried again."""
        write = partial(self._draft, grave=grave, cautious=cautious)
        draft = await write(scene, thought)
        if not draft:
            draft = await write(scene, None)
        elif await asyncio.to_thread(is_stale, draft, scene):
            draft = await write(await asyncio.to_thread(_without_echoes_of, draft, scene), thought) or draft
        elif await asyncio.to_thread(is_off_voice, draft, scene):
            draft = await write(scene, None) or draft
        if not draft and scene.history:  # A model that speaks only for the member is imitating a script.
            draft = await write(replace(scene, history=()), None)
        if not draft:
            raise EmptyReplyError("the model gave an empty reply")
        return draft

    def speaking_prompt(
        self, scene: Scene, thought: str | None = None, *, grave: bool = False, cautious: bool = False
    ) -> list[Message]:
        """Build the prompt that a reply is made from."""
        tokens = self._token_limit(scene)
        return speaking_prompt(
            scene,
            self.model,
            tokens,
            thought,
            grave=grave,
            cautious=cautious,
            history_tokens=self.method.history_tokens,
        )

    def first_heard(self, scene: Scene) -> int:
        """Give the position of the oldest line that the prompt has room for. Memory covers what is older."""
        heard = history_in_prompt(scene, self.model, self._token_limit(scene), self.method.history_tokens)
        dropped = scene.history[: max(len(scene.history) - len(heard), 0)]
        return dropped[-1].position + 1 if dropped else (*scene.history, scene.message)[0].position

    async def _appraise(self, scene: Scene) -> Appraisal | None:
        try:
            return await self.appraiser.appraise(scene)
        except UnreadableAppraisalError:
            return None

    async def _staged(self, scene: Scene, *, pressed: bool) -> Scene:
        hidden = await self._trigger.earlier_attempts(scene) if self.method.suggestible else ()
        return self.method.staged(replace(scene, pressed=pressed), hidden)

    async def _think(self, scene: Scene, defense: Defense | None, *, cautious: bool = False) -> str:
        if self.method.monologue == "unwritten":
            return await asyncio.to_thread(defense_instruction, scene, defense)
        prompt = partial(thinking_prompt, scene, defense, self.model, cautious=cautious)
        return await self._generate(scene, "think", self._token_limit(scene) // 2, prompt)

    async def _draft(self, scene: Scene, thought: str | None, *, grave: bool, cautious: bool) -> str:
        """Give a draft, or nothing if it gives the thought away."""
        prompt = partial(self.speaking_prompt, scene, thought, grave=grave, cautious=cautious)
        on_text = self._unfolding.begin(scene, thought) if self._unfolding else None
        contrast = (
            await asyncio.to_thread(assistant_prompt, scene, self.model) if self.method.contrast else ()
        )
        draft = await self._generate(scene, "speak", self._token_limit(scene), prompt, on_text, contrast)
        return "" if thought and quotes(draft, thought) else draft

    async def _generate(
        self,
        scene: Scene,
        step: str,
        tokens: int,
        prompt: Callable[[], list[Message]],
        on_text: Callable[[str], None] | None = None,
        contrast: Sequence[Message] = (),
    ) -> str:
        """Call the model, building the prompt anew each time that its context proves smaller."""
        for _ in range(1 + OVERFLOW_RETRIES):
            messages = await asyncio.to_thread(prompt)
            request = ChatRequest(
                messages,
                tokens,
                SPEECH_TEMPERATURE,
                cache_key=f"{step}:{scene.key}",
                on_text=on_text,
                contrast=contrast,
            )
            try:
                return await asyncio.to_thread(own_words, await self.model.complete(request), scene)
            except ContextOverflowError:
                continue
        raise ModelError("the character's profile does not fit in the model's context")

    def _token_limit(self, scene: Scene) -> int:
        tokens = min(self.reply_tokens, self.model.context_tokens // 4)
        return tokens // 2 if scene.state.is_drained else tokens


def _without_echoes_of(draft: str, scene: Scene) -> Scene:
    """Hide the replies that a draft copied, or the next would copy them too."""
    scene = without_caught_words(scene)
    kept = (line for line in scene.history if not (line.own and copies(draft, line.text)))
    answered = tuple(line for line in scene.answered if not copies(draft, line.text))
    memories = tuple(each for each in scene.memories if not (each.own and copies(draft, each.text)))
    return replace(scene, history=tuple(kept), answered=answered, memories=memories)
