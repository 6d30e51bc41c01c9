"""Decide whether a trait has moved. Everything here is in unclipped coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from scipy.special import stdtrit

# A change of at least this share of the threshold is worth more answers.
NEARLY = 0.85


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


@dataclass(frozen=True)
class Estimate:
    """A difference of means."""

    size: float
    errors: tuple[tuple[float, int], ...]
    """The standard error and degrees of freedom of each independent sample behind it."""

    def blended(self, other: "Estimate", weight: float) -> "Estimate":
        """Average with an independent estimate, which gets this weight."""
        shares = ((self, 1 - weight), (other, weight))
        return Estimate(
            sum(share * estimate.size for estimate, share in shares),
            tuple(
                (share * error, freedom) for estimate, share in shares for error, freedom in estimate.errors
            ),
        )

    def interval(self, alpha: float) -> Change:
        """Give the t interval, with Welch and Satterthwaite's degrees of freedom."""
        variance = sum(error**2 for error, _ in self.errors)
        spread = sum(error**4 / freedom for error, freedom in self.errors)
        margin = float(stdtrit(variance**2 / spread, 1 - alpha / 2)) * variance**0.5 if spread else 0.0
        return Change(self.size, self.size - margin, self.size + margin)


def paired(before: Sequence[float], after: Sequence[float]) -> Estimate:
    """Compare answers to the same questions, one answer to each, so that topic cancels out."""
    differences = [second - first for first, second in zip(before, after, strict=True)]
    return Estimate(fmean(differences), (_error(differences, len(differences)),))


def unpaired(before: Sequence[float], after: Sequence[float]) -> Estimate:
    """Compare two unrelated sets of texts. A repeated text counts once towards the interval."""
    errors = tuple(_error(sample, len(set(sample))) for sample in (before, after))
    return Estimate(fmean(after) - fmean(before), errors)


def onset(values: Sequence[float], level: float, change: float) -> int:
    """Find the index from which a series is most likely to have moved from its level by the change."""
    evidence = np.sign(change) * (np.asarray(values) - level - change / 2)
    return int(np.argmax(np.cumsum(evidence[::-1])[::-1]))


def _error(sample: Sequence[float], count: int) -> tuple[float, int]:
    return float(np.std(sample, ddof=1)) / count**0.5, max(count - 1, 1)
