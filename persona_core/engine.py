"""A character's turn: think when it matters, then speak."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from persona_core.appraisal import Appraisal, Appraiser, UnreadableAppraisalError
from persona_core.defenses import choose_defense
from persona_core.model import ChatModel, ChatRequest, ContextOverflowError, Message, ModelError
from persona_core.profile import Defense
from persona_core.prompts import speaking_prompt, thinking_prompt
from persona_core.reply import copies, own_words, quotes
from persona_core.scene import Scene
from persona_core.trigger import Reason, reasons_to_think

SPEECH_TEMPERATURE = 0.7
DEFAULT_REPLY_TOKENS = 300
OPENINGS_REMEMBERED = 8
OVERFLOW_RETRIES = 3


@dataclass(frozen=True)
class Turn:
    """What came of a turn. The monologue is left out, so that nothing can store or post it."""

    reply: str
    reasons: tuple[Reason, ...]
    defense: Defense | None
    appraisal: Appraisal | None
    """None where the message has yet to be appraised, which is done after the reply is sent."""


class Engine:
    """Plays any character on one model. It keeps no state: all of that is in the scene."""

    def __init__(
        self, model: ChatModel, appraiser: Appraiser, reply_tokens: int = DEFAULT_REPLY_TOKENS
    ) -> None:
        self.model = model
        self.appraiser = appraiser
        self.reply_tokens = reply_tokens

    async def take_turn(self, scene: Scene) -> Turn:
        """Answer the scene's message, or raise `ModelError`."""
        reasons = await asyncio.to_thread(reasons_to_think, scene)
        if not reasons:
            return Turn(await self.speak(scene), reasons, defense=None, appraisal=None)
        try:
            appraisal = await self.appraiser.appraise(scene)
        except UnreadableAppraisalError:
            return Turn(await self.speak(scene), reasons, defense=None, appraisal=None)
        defense = choose_defense(scene.profile, appraisal)
        thought = await self._think(scene, defense)
        reply = await self.speak(scene, thought, grave=appraisal.grave)
        return Turn(reply, reasons, defense, appraisal)

    async def speak(self, scene: Scene, thought: str | None = None, *, grave: bool = False) -> str:
        """Make the styled reply. An empty, stale or indiscreet draft gets one more try."""
        draft = await self._draft(scene, thought, grave)
        if not draft:
            draft = await self._draft(scene, None, grave)
        elif any(copies(draft, earlier) for earlier in scene.own_replies(OPENINGS_REMEMBERED)):
            draft = await self._draft(_without_echoes_of(draft, scene), thought, grave) or draft
        if not draft:
            raise ModelError("the model gave an empty reply")
        return draft

    def speaking_prompt(
        self, scene: Scene, thought: str | None = None, *, grave: bool = False
    ) -> list[Message]:
        """Build the prompt that a reply is made from."""
        return speaking_prompt(scene, self.model, self._token_limit(scene), thought, grave=grave)

    async def _think(self, scene: Scene, defense: Defense | None) -> str:
        tokens = self._token_limit(scene) // 2
        return await self._generate(
            scene, "think", tokens, lambda: thinking_prompt(scene, defense, self.model)
        )

    async def _draft(self, scene: Scene, thought: str | None, grave: bool) -> str:
        """Give a draft, or nothing if it gives the thought away."""
        tokens = self._token_limit(scene)
        draft = await self._generate(
            scene, "speak", tokens, lambda: self.speaking_prompt(scene, thought, grave=grave)
        )
        return "" if thought and quotes(draft, thought) else draft

    async def _generate(
        self, scene: Scene, step: str, tokens: int, prompt: Callable[[], list[Message]]
    ) -> str:
        """Call the model, building the prompt anew each time that its context proves smaller."""
        for _ in range(1 + OVERFLOW_RETRIES):
            messages = await asyncio.to_thread(prompt)
            request = ChatRequest(messages, tokens, SPEECH_TEMPERATURE, cache_key=f"{step}:{scene.key}")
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
    kept = (line for line in scene.history if not (line.own and copies(draft, line.text)))
    return replace(scene, history=tuple(kept))
