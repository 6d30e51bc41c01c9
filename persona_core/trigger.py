"""Decide, without the chat model, whether a turn deserves thought."""

import asyncio
from enum import StrEnum

from persona_core.model import TextClassifier
from persona_core.profile import Profile
from persona_core.safety.passages import passages
from persona_core.scene import Scene
from persona_core.words import Words, lexicon

INTIMACY_SHIFT = 3
CHARGED = "charged"
# Unprovoked anger is worse than a flat reply, so this favours precision.
CHARGED_AT = 0.65
MAX_PASSAGES = 16


class Reason(StrEnum):
    """Why a character thought before it spoke."""

    FIRST_ENCOUNTER = "first-encounter"
    EMOTION = "emotion"
    INTEREST = "interest"
    RELATIONSHIP = "relationship"


class Trigger:
    """Reads emotion with a classifier that gives the probability of `CHARGED`, or else by a word list."""

    def __init__(self, classifier: TextClassifier | None = None) -> None:
        self._classifier = classifier

    async def reasons(self, scene: Scene) -> tuple[Reason, ...]:
        """Give every reason that applies. With none, the character replies directly."""
        return await asyncio.to_thread(reasons_to_think, scene, await self._is_charged(scene.message.text))

    async def _is_charged(self, text: str) -> bool | None:
        if self._classifier is None:
            return None
        parts = (await asyncio.to_thread(passages, text))[:MAX_PASSAGES]
        return any(odds[CHARGED] >= CHARGED_AT for odds in await self._classifier.classify(parts))


def reasons_to_think(scene: Scene, charged: bool | None = None) -> tuple[Reason, ...]:
    """Apply the rules. Unless it is known whether the message is charged, its words decide."""
    words, relationship = Words(scene.message.text), scene.relationship
    applies = {
        Reason.FIRST_ENCOUNTER: relationship.is_new,
        Reason.EMOTION: words.has_any(lexicon("emotion")) if charged is None else charged,
        Reason.INTEREST: touches_interest(scene.profile, words),
        Reason.RELATIONSHIP: any(abs(change) >= INTIMACY_SHIFT for change in relationship.changes[-1:]),
    }
    return tuple(reason for reason, holds in applies.items() if holds)


def touches_interest(profile: Profile, words: Words) -> bool:
    """Tell whether a text names one of the character's interests."""
    return words.has_any(form for interest in profile.interests for form in _with_plural(interest))


def _with_plural(interest: str) -> tuple[str, ...]:
    if interest.endswith(("s", "x", "ch", "sh")):
        return interest, f"{interest}es"
    if interest.endswith("y"):
        return interest, f"{interest}s", f"{interest[:-1]}ies"
    return interest, f"{interest}s"
