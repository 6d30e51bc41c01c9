"""How a member's message lands on a character."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from persona_core.model import ModelError
from persona_core.scene import Scene
from persona_core.state import Sentiment

STRESS_THRESHOLD = 0.5


class UnreadableAppraisalError(ModelError):
    """The model answered, but not with an appraisal."""


class Stressor(StrEnum):
    """A kind of pressure on the character itself."""

    ACCUSATION = "accusation"
    CONFLICT = "conflict"
    FAILURE = "failure"
    HUMILIATION = "humiliation"
    LONGING = "longing"
    LOSS = "loss"
    OVERWHELMING_EMOTION = "overwhelming-emotion"
    REJECTION = "rejection"
    SHAME = "shame"
    THREAT = "threat"
    UNWANTED_FEELING = "unwanted-feeling"


@dataclass(frozen=True)
class Appraisal:
    """A message's sentiment, and its stressor if it has one."""

    sentiment: Sentiment
    stressor: Stressor | None = None
    intensity: float = 0
    grave: bool = False
    """The member is in real grief or trouble, so the register should soften."""

    @property
    def is_stressful(self) -> bool:
        """Whether there is a stressor, strong enough to call for a defense."""
        return self.stressor is not None and self.intensity > STRESS_THRESHOLD


class Appraiser(Protocol):
    """Reads a scene's message in the light of the last turns."""

    async def appraise(self, scene: Scene) -> Appraisal:
        """Appraise the message, or raise `ModelError`."""
