"""What an evaluation is asked to do, and what it finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from persona_core import Profile
from persona_core.evaluation.consistency.scripts import Script
from persona_core.evaluation.consistency.takes import Performance
from persona_core.evaluation.rates import Estimate

CHANCE = 0.5


@dataclass(frozen=True)
class Plan:
    """Every system plays every character through every script."""

    characters: Mapping[str, Profile]
    cast: Sequence[Profile]
    """Whose lines the judge is checked and scaled against."""
    systems: Sequence[str]
    suites: Mapping[str, Sequence[Script]]
    judge: str
    pvni: bool
    seed: int
    folder: Path


class Results(BaseModel):
    """The fields of `greenroom eval --json`."""

    model: str
    judge: str
    seed: int
    concurrency: int
    judge_check: Estimate | None
    """How often the judge took a character's own lines to be more like it than another character's."""
    suites: dict[str, dict[str, dict[str, Estimate]]]
    """By suite, system and metric."""
    notes: list[str]
    performances: list[Performance]

    @property
    def judge_verdict(self) -> str:
        """Say how the judge fared on lines whose speaker is known."""
        check = self.judge_check
        if check is None:
            return "The judge could not be checked, since the characters have no example lines."
        interval = "" if check.low is None else f" ({check.low:.0%} to {check.high:.0%})"
        line = f"In {check.of} trials, the judge knew a character's own lines in {check.value:.0%}{interval}."
        is_sound = check.low is not None and check.low > CHANCE
        return line if is_sound else f"{line} That is not clearly above chance, so do not rely on it."
