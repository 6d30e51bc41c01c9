"""What the instrument is given, and gives back. It is plain data, so it can cross between processes."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel

from pvni import score


@dataclass(frozen=True)
class Setup:
    """How to measure."""

    preset: str | None
    judge: str
    cache_dir: Path
    show_progress: bool


class Poles(BaseModel, frozen=True):
    """The two ends of a trait, in points."""

    low: float
    high: float
    unreliable_because: str | None = None

    def points(self, coefficient: float) -> float:
        """Turn a coefficient into a score."""
        return score(coefficient, self.low, self.high)


class Scale(BaseModel, frozen=True):
    """A calibration, without its vectors."""

    key: str
    model: str
    layer: int
    preset: str
    questions: list[str]
    questions_per_look: int
    traits: dict[str, Poles]
    notes: list[str] = []

    @property
    def reliable(self) -> list[str]:
        """The traits whose scores mean something."""
        return [name for name, poles in self.traits.items() if poles.unreliable_because is None]


class Reading(BaseModel, frozen=True):
    """Some texts, and where each lies on each trait."""

    texts: list[str]
    coefficients: dict[str, list[float]]
    off_axis: dict[str, float]

    def mean(self, trait: str) -> float:
        """Average a trait's coefficients."""
        return fmean(self.coefficients[trait])

    def __add__(self, more: "Reading") -> "Reading":
        return Reading(
            texts=self.texts + more.texts,
            coefficients={name: first + more.coefficients[name] for name, first in self.coefficients.items()},
            off_axis=self.off_axis,
        )
