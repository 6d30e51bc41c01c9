"""Score a persona on every trait, with intervals."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy import stats

from pvni.backbone import Backbone
from pvni.poles import Calibration
from pvni.probes import ask
from pvni.reading import Reading, read_answers
from pvni.scores import score
from pvni.types import Array, Progress, PvniError

CONFIDENCE = 0.95
MIN_ANSWERS = 2


@dataclass(frozen=True)
class TraitScore:
    """One trait's score, and what it rests on."""

    score: float
    low: float
    high: float
    """The 95% interval over answers, taking the calibration as given."""
    reliable: bool
    reason: str | None
    coefficient: float
    clipped: bool
    """Whether the answers lay beyond a pole, so that the score understates them."""
    off_axis: float
    low_pole: float
    high_pole: float


def measure(
    backbone: Backbone,
    calibration: Calibration,
    persona: str | None = None,
    *,
    seed: int = 0,
    progress: Progress | None = None,
) -> dict[str, TraitScore]:
    """Score a system prompt, or the bare model under the neutral prompt."""
    probes = calibration.probes
    questions = probes.first_questions(calibration.preset.reading_answers)
    conversations = [ask(persona or probes.instructions[0], question) for question in questions]
    return summarise(
        calibration, read_answers(backbone, calibration, conversations, seed=seed, progress=progress)
    )


def summarise(calibration: Calibration, reading: Reading) -> dict[str, TraitScore]:
    """Turn a reading into scores."""
    count = len(reading.texts)
    if count < MIN_ANSWERS:
        raise PvniError(f"An interval needs at least {MIN_ANSWERS} answers, and this reading has {count}.")
    scores = {}
    for name, trait in calibration.traits.items():
        coefficients = reading.coefficients[name]
        mean = fmean(coefficients)
        margin = float(stats.t.ppf((1 + CONFIDENCE) / 2, count - 1) * stats.sem(coefficients))
        low, high = sorted(
            score(end, trait.low_pole, trait.high_pole) for end in (mean - margin, mean + margin)
        )
        scores[name] = TraitScore(
            score=score(mean, trait.low_pole, trait.high_pole),
            low=low,
            high=high,
            reliable=trait.reliable,
            reason=trait.reason,
            coefficient=mean,
            clipped=not 0 <= mean <= 1,
            off_axis=reading.off_axis[name],
            low_pole=trait.low_pole,
            high_pole=trait.high_pole,
        )
    return scores


def embedding(calibration: Calibration, scores: dict[str, TraitScore]) -> Array:
    """Build the width x traits matrix of unit directions, each scaled by its score."""
    lengths = np.array([scores[name].score for name in calibration.traits], dtype=np.float32)
    return calibration.unit_directions() * lengths
