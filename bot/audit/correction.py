"""The two answers to drift: restore the character, or accept what it has become."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from persona_core import Line


class Action(StrEnum):
    """What a moderator can do about a finding."""

    RESTORE = "restore"
    ACCEPT = "accept"
    UNDO = "undo"


class Push(BaseModel, frozen=True):
    """A steering vector. It suits only the revision and the model that it was measured on."""

    revision: int
    model: str
    layer: int
    strengths: dict[str, float]
    vector: list[float]


class Levels(BaseModel, frozen=True):
    """A trait's level at baseline, and in the latest context before and after restoring."""

    baseline: float
    before: float
    after: float


class FollowUp(BaseModel, frozen=True):
    """Whether restoring worked, on the trait that drifted most."""

    trait: str
    worked: bool | None = None
    """None if it is unclear, or if the latest context did not move the answers even before restoring."""
    unclear: bool = False
    """Much of the drift seems to be left, but noise could explain it."""
    read: Levels | None = None
    """In points, unclipped."""
    judged: Levels | None = None
    error: str | None = None


class Restoration(BaseModel, frozen=True):
    """From this position in the channel on, earlier replies no longer serve as examples."""

    kind: Literal["restored"] = "restored"
    made_at: datetime
    position: int
    note_label: str
    anchor: tuple[Line, ...]
    push: Push | None = None
    follow_up: FollowUp | None = None

    def reanchored(self, history: Sequence[Line]) -> tuple[Line, ...]:
        """Turn earlier replies into notes, and follow them with replies that are in character.

        A model imitates its own turns, the latest most. As notes, drifted replies still give their facts.
        """
        notes = [
            Line(self.note_label, line.text, position=line.position) if line.own else line
            for line in history
            if line.position < self.position
        ]
        return (*notes, *self.anchor, *(line for line in history if line.position >= self.position))


class Acceptance(BaseModel, frozen=True):
    """How far each trait's baseline has been moved, as a share of the distance between its poles."""

    kind: Literal["accepted"] = "accepted"
    made_at: datetime
    baseline_key: str
    shifts: dict[str, float]


Correction = Restoration | Acceptance
