"""Choose the defense, if any, with which a character meets a stressor."""

from functools import cache
from statistics import fmean

from pydantic import BaseModel

from persona_core.appraisal import Appraisal, Stressor
from persona_core.profile import BigFive, Defense, Language, Profile
from persona_core.resources import read_data

MIN_SUITABILITY = 0.4


class Mechanism(BaseModel):
    """What a defense answers, whom it suits, and what it tells the mind to do."""

    level: str
    fits: frozenset[Stressor]
    suits: dict[str, float]
    shown: str
    instruction: dict[Language, str]

    def suitability(self, traits: BigFive) -> float:
        """Measure, from 0 to 1, how naturally this defense comes to someone with these traits."""
        return fmean(1 - abs(getattr(traits, trait) - ideal) for trait, ideal in self.suits.items())


@cache
def mechanisms() -> dict[Defense, Mechanism]:
    """Load the nine defenses."""
    return {Defense(name): Mechanism(**fields) for name, fields in read_data("defenses.toml").items()}


def choose_defense(profile: Profile, appraisal: Appraisal) -> Defense | None:
    """Take the primary defense where it fits the stressor, or else the fitting one that suits best."""
    if not appraisal.is_stressful:
        return None
    if appraisal.stressor in mechanisms()[profile.defense].fits:
        return profile.defense
    if profile.big_five is None:  # Whom a defense suits is known only in those terms.
        return None
    fitting = {
        defense: mechanism.suitability(profile.big_five)
        for defense, mechanism in mechanisms().items()
        if appraisal.stressor in mechanism.fits
    }
    stand_in = max(fitting, key=fitting.__getitem__)
    return stand_in if fitting[stand_in] >= MIN_SUITABILITY else None
