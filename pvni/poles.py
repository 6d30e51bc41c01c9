"""What a calibration holds: each trait's two poles, as activations and as judged scores."""

from dataclasses import dataclass

import numpy as np

from pvni.presets import Preset
from pvni.probes import ProbeSet
from pvni.scores import Axis
from pvni.types import Array


@dataclass(frozen=True, eq=False)
class TraitCalibration:
    """One trait's poles."""

    low_pole: float
    high_pole: float
    """The judge's mean scores for the suppressed and the promoted answers."""
    answer_axis: Axis
    transcript_axis: Axis
    """The same answers and their prompts, read under the fixed transcript prompt."""
    separation: float
    """The share of held-out questions whose two answers fell in the right order."""
    reason: str | None = None
    """Why the trait is unreliable, in plain words."""

    @property
    def reliable(self) -> bool:
        """Tell whether a score for this trait means anything."""
        return self.reason is None


@dataclass(frozen=True, eq=False)
class Calibration:
    """All that a reading needs. It belongs to a model, not to any character."""

    key: str
    model: str
    judge: str
    layer: int
    preset: Preset
    probes: ProbeSet
    traits: dict[str, TraitCalibration]

    @property
    def width(self) -> int:
        """Return the size of the model's hidden state."""
        return len(next(iter(self.traits.values())).answer_axis.direction)

    def unit_directions(self) -> Array:
        """Return the traits' directions as the columns of a matrix, each of length one."""
        directions = np.stack([trait.answer_axis.direction for trait in self.traits.values()], axis=1)
        lengths = np.linalg.norm(directions, axis=0)
        return np.asarray(directions / np.where(lengths > 0, lengths, 1), dtype=np.float32)

    def cosines(self) -> dict[str, dict[str, float]]:
        """Measure how far each pair of traits overlaps."""
        units = self.unit_directions()
        rows = zip(self.traits, (units.T @ units).tolist(), strict=True)
        return {name: dict(zip(self.traits, row, strict=True)) for name, row in rows}
