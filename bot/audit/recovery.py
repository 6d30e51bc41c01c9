"""Tell from a follow-up's answers whether restoring worked."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from bot.audit.correction import FollowUp, Levels
from bot.audit.finding import Finding
from bot.audit.readings import Reading
from pvni.drift import paired

# A smaller gap than this, as a share of the distance between the poles, is lost in the noise.
NOTICEABLE = 0.1
SHARE_THAT_MAY_STAY = 0.5
FALSE_FAILURE_RATE = 0.05

Ratings = Sequence[float | None]


@dataclass(frozen=True)
class _Measure:
    """Each answer's points. Those at baseline and after restoring answer the same questions."""

    baseline: Sequence[float]
    before: Sequence[float]
    after: Sequence[float]

    @property
    def levels(self) -> Levels:
        return Levels(baseline=fmean(self.baseline), before=fmean(self.before), after=fmean(self.after))

    @property
    def drift(self) -> float:
        return fmean(self.before) - fmean(self.baseline)

    def recovered(self) -> bool | None:
        """Give None if too much is left, either side of the baseline, but noise could explain it."""
        left = paired(self.baseline, self.after).interval(FALSE_FAILURE_RATE)
        allowed = SHARE_THAT_MAY_STAY * abs(self.drift)
        if abs(left.size) <= allowed:
            return True
        return False if left.is_drift(allowed) else None


def conclude(finding: Finding, readings: Sequence[Reading], ratings: Sequence[Ratings]) -> FollowUp:
    """Call it a success if most of the drift is gone, by each measure that saw any.

    Readings and ratings come in the order baseline, before, after.
    """
    name = finding.drifted_traits[0]
    trait = finding.traits[name]
    read = _Measure(
        *([trait.low_pole + each * trait.span for each in one.coefficients[name]] for one in readings)
    )
    judged = _judged(*ratings)
    outcomes = {
        measure.recovered()
        for measure in (read, judged)
        if measure and measure.drift * trait.shift > 0 and abs(measure.drift) >= NOTICEABLE * trait.span
    }
    worked = False if False in outcomes else outcomes == {True} or None
    return FollowUp(
        trait=name,
        worked=worked,
        unclear=worked is None and bool(outcomes),
        read=read.levels,
        judged=judged.levels if judged else None,
    )


def _judged(baseline: Ratings, before: Ratings, after: Ratings) -> _Measure | None:
    """Leave out what the judge could not rate, and its partner."""
    pairs = [
        (was, now) for was, now in zip(baseline, after, strict=True) if was is not None and now is not None
    ]
    drifted = [rating for rating in before if rating is not None]
    if len(pairs) <= 1 or not drifted:
        return None
    return _Measure([was for was, _ in pairs], drifted, [now for _, now in pairs])
