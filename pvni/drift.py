"""Decide whether a trait has moved. Everything here is in unclipped coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy import stats

# A change of at least this share of the threshold is worth more answers.
NEARLY = 0.7


@dataclass(frozen=True)
class Change:
    """A signed change, with its interval."""

    size: float
    low: float
    high: float

    def __sub__(self, shift: float) -> "Change":
        return Change(self.size - shift, self.low - shift, self.high - shift)

    def is_drift(self, threshold: float) -> bool:
        """Tell whether the change is both statistically sound and large enough to matter."""
        return abs(self.size) >= threshold and (self.low > 0 or self.high < 0)

    def is_unclear(self, threshold: float) -> bool:
        """Tell whether more answers might well show drift."""
        return abs(self.size) >= NEARLY * threshold and not self.is_drift(threshold)


def paired_change(before: Sequence[float], after: Sequence[float], alpha: float) -> Change:
    """Compare answers to the same questions, one answer to each, so that topic cancels out."""
    differences = np.subtract(after, before)
    return _interval(float(differences.mean()), float(stats.sem(differences)), len(differences) - 1, alpha)


def unpaired_change(before: Sequence[float], after: Sequence[float], alpha: float) -> Change:
    """Compare two unrelated sets of texts, by Welch's method. A repeated text counts once in the interval."""
    variances = [float(np.var(sample, ddof=1)) / len(set(sample)) for sample in (before, after)]
    freedoms = [max(len(set(sample)) - 1, 1) for sample in (before, after)]
    spread = sum(variance**2 / freedom for variance, freedom in zip(variances, freedoms, strict=True))
    freedom = sum(variances) ** 2 / spread if spread else 1
    return _interval(fmean(after) - fmean(before), sum(variances) ** 0.5, freedom, alpha)


def onset(values: Sequence[float], level: float, change: float) -> int:
    """Find the index from which a series is most likely to have moved from its level by the change."""
    evidence = np.sign(change) * (np.asarray(values) - level - change / 2)
    return int(np.argmax(np.cumsum(evidence[::-1])[::-1]))


def _interval(size: float, error: float, freedom: float, alpha: float) -> Change:
    margin = float(stats.t.ppf(1 - alpha / 2, freedom)) * error
    return Change(size, size - margin, size + margin)
