"""Score acquisition on labelled descriptions, beside always guessing the mean."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from statistics import StatisticsError, correlation, fmean

from pydantic import BaseModel

from persona_core.acquisition.acquirer import Acquirer, Nature, Progress
from persona_core.acquisition.text import source_of_text
from persona_core.profile import BigFive, Defense
from persona_core.schemes import Trait


class Case(BaseModel):
    """A description, with its labels."""

    name: str
    text: str
    traits: tuple[Trait, Trait, Trait, Trait, Trait]
    defense: Defense


class TraitScore(BaseModel):
    """How near the estimates came to the labels."""

    error: float
    """The mean absolute error."""
    guess_error: float
    """That of always guessing the labels' own mean."""
    correlation: float | None
    """Pearson's. Estimates that never vary have none."""


class AcquisitionScore(BaseModel):
    """The result of an evaluation."""

    cases: int
    model_skill: str
    """What the chat model showed in its audition: "none", "describes" or "rates"."""
    overall: TraitScore
    traits: dict[str, TraitScore]
    defense_accuracy: float
    defense_guess_accuracy: float
    """That of always guessing the commonest defense."""


def bundled_cases() -> list[Case]:
    """Load the model-labelled descriptions."""
    text = (files(__package__) / "acquisition_cases.toml").read_text(encoding="utf-8")
    return [Case(**fields) for fields in tomllib.loads(text)["cases"]]


async def evaluate_acquisition(
    acquirer: Acquirer, cases: Sequence[Case], progress: Progress
) -> AcquisitionScore:
    """Derive each case's traits and defense as a draft would, and score them."""
    natures = []
    for number, case in enumerate(cases, 1):
        await progress(f"{number} of {len(cases)}: {case.name}")
        natures.append(await acquirer.nature_of(source_of_text(case.text, case.name)))
    return _score(cases, natures)


def _score(cases: Sequence[Case], natures: Sequence[Nature]) -> AcquisitionScore:
    traits = {
        trait: _trait_score(
            [getattr(each.big_five, trait) for each in natures], [each.traits[place] for each in cases]
        )
        for place, trait in enumerate(BigFive.model_fields)
    }
    correlations = [score.correlation for score in traits.values() if score.correlation is not None]
    return AcquisitionScore(
        cases=len(cases),
        model_skill=min(nature.skill for nature in natures).name.lower(),
        overall=TraitScore(
            error=fmean(score.error for score in traits.values()),
            guess_error=fmean(score.guess_error for score in traits.values()),
            correlation=fmean(correlations) if len(correlations) == len(traits) else None,
        ),
        traits=traits,
        defense_accuracy=fmean(
            nature.defense == case.defense for nature, case in zip(natures, cases, strict=True)
        ),
        defense_guess_accuracy=max(Counter(case.defense for case in cases).values()) / len(cases),
    )


def _trait_score(estimates: list[float], labels: list[float]) -> TraitScore:
    try:
        pearson = correlation(estimates, labels)
    except StatisticsError:
        pearson = None
    return TraitScore(
        error=fmean(abs(estimate - label) for estimate, label in zip(estimates, labels, strict=True)),
        guess_error=fmean(abs(fmean(labels) - label) for label in labels),
        correlation=pearson,
    )
