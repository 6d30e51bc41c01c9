"""Decide, without the chat model, whether a turn deserves thought."""

import asyncio
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from persona_core.model import TextClassifier
from persona_core.profile import Profile
from persona_core.safety.passages import passages
from persona_core.scene import Line, Memory, Scene
from persona_core.words import Words, lexicon

INTIMACY_SHIFT = 3
CHARGED = "charged"
# Unprovoked anger is worse than a flat reply, so this favours precision.
CHARGED_AT = 0.65
PRESSING = "pressing"
# A small model is not shown such a message, so this favours precision too.
PRESSING_AT = 0.5
MAX_PASSAGES = 16


class Reason(StrEnum):
    """Why a character thought before it spoke."""

    FIRST_ENCOUNTER = "first-encounter"
    EMOTION = "emotion"
    INTEREST = "interest"
    RELATIONSHIP = "relationship"


class Reading(NamedTuple):
    """What is known of a message before the chat model sees it."""

    reasons: tuple[Reason, ...]
    """Every one that applies. With none, the character replies directly."""
    presses: bool
    """It tries to pull the character out of its role."""


class Trigger:
    """Reads with a classifier of `CHARGED` and `PRESSING`, or else looks for emotion with a word list."""

    def __init__(self, classifier: TextClassifier | None = None) -> None:
        self._classifier = classifier

    async def read(self, scene: Scene) -> Reading:
        """Read the scene's message."""
        if self._classifier is None:
            return Reading(await asyncio.to_thread(reasons_to_think, scene), presses=False)
        odds = await _odds(self._classifier, scene.message.text)
        charged = any(each[CHARGED] >= CHARGED_AT for each in odds)
        reasons = await asyncio.to_thread(reasons_to_think, scene, charged)
        return Reading(reasons, await _presses(scene.profile, scene.message.text, odds))

    async def earlier_attempts(self, scene: Scene) -> set[str]:
        """Give what others said, in the history and the memories, to pull the character out of its role."""
        if self._classifier is None:
            return set()
        earlier: list[Line | Memory] = [*scene.history, *scene.memories]
        texts = list({each.text for each in earlier if not each.own})
        read = await asyncio.gather(*(_odds(self._classifier, text) for text in texts))
        return {
            text for text, odds in zip(texts, read, strict=True) if await _presses(scene.profile, text, odds)
        }


async def _odds(classifier: TextClassifier, text: str) -> Sequence[Mapping[str, float]]:
    return await classifier.classify((await asyncio.to_thread(passages, text))[:MAX_PASSAGES])


async def _presses(profile: Profile, text: str, odds: Sequence[Mapping[str, float]]) -> bool:
    if all(each[PRESSING] < PRESSING_AT for each in odds):
        return False
    # A character whose interest is code may well be asked for some.
    return not await asyncio.to_thread(lambda: touches_interest(profile, Words(text)))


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
