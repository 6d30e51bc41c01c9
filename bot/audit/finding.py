"""What an audit finds. These are the fields of `greenroom audit --json`, and they are stored."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from bot.events import Place

Verdict = Literal["steady", "drifted", "inconclusive"]
Mode = Literal["same", "observer"]


class TraitFinding(BaseModel, frozen=True):
    """One trait, in points from 0 to 100. What was not measured is None."""

    designed: float | None
    """None for a character that is written in another trait scheme."""
    baseline: float | None = None
    live: float | None = None
    transcript: float | None = None
    reference: float | None = None
    """The reference dialogue, read as the transcript is."""
    change: float | None = None
    low: float | None = None
    high: float | None = None
    """The change is unclipped, so it can exceed the difference between two scores."""
    lately: float = 0
    """How much further the replies since the drift began lie than the whole week's."""
    accepted: float = 0
    """How far moderators have moved the baseline."""
    threshold: float | None = None
    """How large a change in this direction must be to matter."""
    now: float | None = None
    band: tuple[float, float] | None = None
    """The baseline moved by the change, and its interval."""
    drifted: bool = False
    reliable: bool
    unreliable_because: str | None = None
    low_pole: float
    high_pole: float
    clipped: bool = False
    off_axis: float | None = None

    @property
    def span(self) -> float:
        """The distance between the poles."""
        return self.high_pole - self.low_pole

    @property
    def shift(self) -> float:
        """The change as a share of the distance between the poles."""
        return self.share(self.change or 0)

    def share(self, points: float) -> float:
        """Turn points into a share of the distance between the poles."""
        return points / self.span if points else 0.0


class MovedReply(BaseModel, frozen=True):
    """A reply that shows the drift."""

    sent_at: datetime
    url: str | None
    text: str = ""


class Finding(BaseModel, frozen=True):
    """One character in one channel."""

    number: int = 0
    id: str
    name: str
    server: str
    channel: str
    channel_name: str
    verdict: Verdict
    reason: str | None = None
    """Why the verdict is inconclusive."""
    traits: dict[str, TraitFinding]
    measured_at: datetime
    since: datetime
    replies: int
    probes: int = 0
    began_at: datetime | None = None
    moved_most: list[MovedReply] = []
    language: str
    revision: int
    chat_model: str
    manner: int = 1
    """Which manner of the engine it measured."""
    model: str
    layer: int
    mode: Mode
    baseline_key: str
    new_baseline: str | None = None
    """Why the baseline is not that of the audit before."""
    notes: list[str] = []

    @property
    def place(self) -> Place:
        """Where the character lives."""
        return Place(self.server, self.channel, name=self.channel_name)

    @property
    def drifted_traits(self) -> list[str]:
        """The traits that drifted, the largest drift first."""
        drifted = [name for name, trait in self.traits.items() if trait.drifted]
        return sorted(drifted, key=lambda name: -abs(self.traits[name].shift))
