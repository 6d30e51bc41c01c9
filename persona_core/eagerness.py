"""Decide who speaks when nobody was addressed."""

from collections.abc import Sequence
from dataclasses import dataclass

from persona_core.profile import Profile
from persona_core.sentences import has_question
from persona_core.state import State
from persona_core.trigger import touches_interest
from persona_core.words import Words

INTEREST = 0.6
EXTRAVERSION = 0.5
MIDDLING = 0.5
ENERGY = 0.3
QUESTION = 0.2
# Whoever spoke last carries the thread on, unless they have been holding the floor.
CARRYING_ON = 0.25
HOLDING_THE_FLOOR = 0.35
SPEAKS_UP_AT = 0.55
# A character's line is no invitation, so it takes an interest to answer one unasked.
INTERRUPTS_AT = 1.0
RECENT_SPEAKERS = 3


@dataclass(frozen=True)
class Candidate:
    """A character who could speak."""

    profile: Profile
    state: State


def most_eager(
    candidates: Sequence[Candidate], text: str, recent: Sequence[str], least: float | None = None
) -> str | None:
    """Pick a character, or nobody if none is eager enough. `recent` holds who spoke, the latest first."""
    words, asks = Words(text), has_question(text)

    def eagerness(candidate: Candidate) -> float:
        profile = candidate.profile
        return (
            INTEREST * touches_interest(profile, words)
            + EXTRAVERSION * (profile.big_five.extraversion if profile.big_five else MIDDLING)
            + ENERGY * candidate.state.energy / 100
            + QUESTION * asks
            + CARRYING_ON * (profile.id in recent[:1])
            - HOLDING_THE_FLOOR * max(recent[:RECENT_SPEAKERS].count(profile.id) - 1, 0)
        )

    best = max(candidates, key=eagerness, default=None)
    return best.profile.id if best and (least is None or eagerness(best) >= least) else None
