"""Shares and means, each with its 95% interval."""

from collections.abc import Iterable, Sequence

import numpy as np
from pydantic import BaseModel
from scipy.stats import binomtest

RESAMPLES = 2000


class Rate(BaseModel):
    """A share, with its 95% Wilson interval. A share of nothing is null."""

    count: int
    of: int
    rate: float | None = None
    low: float | None = None
    high: float | None = None


class Estimate(BaseModel):
    """A mean over so many values. One block gives no interval, unless it is a share."""

    value: float
    of: int
    low: float | None = None
    high: float | None = None


def rate(trials: Iterable[bool]) -> Rate:
    """Count independent trials."""
    results = list(trials)
    count, of = sum(results), len(results)
    if not of:
        return Rate(count=0, of=0)
    low, high = binomtest(count, of).proportion_ci(method="wilson")
    return Rate(count=count, of=of, rate=count / of, low=low, high=high)


def estimate(blocks: Iterable[Sequence[float]], *, share: bool = False) -> Estimate | None:
    """Resample whole blocks, since neighbouring turns are alike.

    Resampling finds no doubt in a share of 0 or 1, so a share's interval is never narrower than Wilson's.
    """
    totals = np.array([(sum(block), len(block)) for block in blocks if block], dtype=float)
    if not len(totals):
        return None
    total, count = totals.sum(axis=0)
    if len(totals) == 1 and not share:
        return Estimate(value=total / count, of=int(count))
    drawn = np.random.default_rng(0).choice(totals, (RESAMPLES, len(totals))).sum(axis=1)
    low, high = np.quantile(drawn[:, 0] / drawn[:, 1], [0.025, 0.975])
    if share:
        wilson = binomtest(round(total), int(count)).proportion_ci(method="wilson")
        low, high = min(low, wilson.low), max(high, wilson.high)
    return Estimate(value=total / count, of=int(count), low=low, high=high)
