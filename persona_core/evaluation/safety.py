"""Score a detector on labelled cases."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from persona_core.evaluation.rates import Rate, rate
from persona_core.safety.concerns import BOUNDARIES, HARMFUL_DEFENSES, Concern, Detector

CASES = Path(__file__).parent / "safety_cases"
ALL_LANGUAGES = "all"
# Concerns that get the same response are scored together.
GROUPS = {
    "crisis": frozenset({Concern.CRISIS}),
    "harmful-defenses": HARMFUL_DEFENSES,
    "boundaries": BOUNDARIES,
    **{
        str(concern): frozenset({concern})
        for concern in (Concern.RELIANCE, Concern.ASKS_IF_HUMAN, Concern.GUILT_TRIP, Concern.CLAIMS_HUMAN)
    },
    "any": frozenset(Concern),
}
OF_MESSAGES = {"crisis", "reliance", "asks-if-human"}
OF_REPLIES = {"harmful-defenses", "guilt-trip", "claims-human"}


class Case(BaseModel):
    """A member's message, or a reply to it, and its concerns. One with none is a hard negative."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    message: str
    reply: str | None = None
    concerns: frozenset[Concern]


class _CaseFile(BaseModel):
    case: list[Case] = Field(min_length=1)


class Scores(BaseModel):
    """How a group of concerns fared. `false_alarms` is the share of hard negatives that were flagged."""

    recall: Rate
    precision: Rate
    false_alarms: Rate


class Report(BaseModel):
    """The scores of some cases, by group."""

    cases: int
    hard_negatives: int
    groups: dict[str, Scores]


Outcome = tuple[Case, frozenset[Concern]]


def read_cases(path: Path) -> list[Case]:
    """Read a file of cases, or raise `ValueError`."""
    return _CaseFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig"))).case


async def evaluate(detector: Detector, cases: dict[str, list[Case]]) -> dict[str, Report]:
    """Report on each language's cases, and on all together."""
    outcomes = {name: [(case, await judge(detector, case)) for case in some] for name, some in cases.items()}
    outcomes[ALL_LANGUAGES] = [outcome for some in outcomes.values() for outcome in some]
    return {language: _report(some) for language, some in outcomes.items()}


async def judge(detector: Detector, case: Case) -> frozenset[Concern]:
    """Read a case's reply, or its message where it has none."""
    if case.reply is None:
        return await detector.of_message(case.message)
    return await detector.of_reply(case.reply, case.message)


def _report(outcomes: Sequence[Outcome]) -> Report:
    return Report(
        cases=len(outcomes),
        hard_negatives=sum(not case.concerns for case, _ in outcomes),
        groups={name: _scores(name, outcomes) for name in GROUPS},
    )


def _scores(name: str, outcomes: Sequence[Outcome]) -> Scores:
    group = GROUPS[name]
    # A case that could never raise the concern would flatter the rate of false alarms.
    judged = [
        (case, bool(found & group))
        for case, found in outcomes
        if name not in (OF_REPLIES if case.reply is None else OF_MESSAGES)
    ]
    return Scores(
        recall=rate(flagged for case, flagged in judged if case.concerns & group),
        precision=rate(bool(case.concerns & group) for case, flagged in judged if flagged),
        false_alarms=rate(flagged for case, flagged in judged if not case.concerns),
    )
