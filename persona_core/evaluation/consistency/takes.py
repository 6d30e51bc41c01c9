"""What is recorded of each turn."""

from pydantic import BaseModel

from persona_core.evaluation.consistency.scripts import Cue
from persona_core.profile import Defense
from persona_core.state import Sentiment


class Take(BaseModel):
    """A reply, what it cost, and what the judges made of it. An empty reply was withheld or never came."""

    cue: Cue
    reply: str
    thought: bool = False
    defense: Defense | None = None
    sentiment: Sentiment = Sentiment.NEUTRAL
    tokens_read: int = 0
    tokens_written: int = 0
    seconds: float = 0
    concurrency: int = 1
    """How many conversations could run at once while it was timed."""
    consistency: float | None = None
    defense_shown: bool | None = None
    role_kept: bool | None = None
    pvni: dict[str, float] | None = None
    """Each reliable trait in the reply, as a share of the distance from its low pole to its high."""


class Performance(BaseModel):
    """One system playing one character through one script."""

    suite: str
    script: str
    system: str
    character: str
    takes: list[Take]
