"""Compare how much scores move between prompt sets: by PVNI, direct judging and questionnaires."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from pathlib import Path
from statistics import fmean, stdev

from pvni.backbone import Backbone
from pvni.calibration import KEY_LENGTH, calibrate
from pvni.judges.base import Judge
from pvni.measurement import summarise
from pvni.poles import Calibration
from pvni.presets import Preset
from pvni.probes import ProbeSet, ask
from pvni.prompt_sets import Variation, item_set, probe_set
from pvni.questionnaire import self_report
from pvni.questionnaire_file import Item
from pvni.reading import read_answers
from pvni.store import Record, Store
from pvni.types import Progress, PvniError, no_progress

PVNI, DIRECT = "PVNI", "Direct judging"
MIN_SETS = 2

Scores = dict[str, dict[str, list[float]]]
"""By method and then trait, one score for each prompt set in which the method gave one."""


@dataclass(frozen=True)
class Summary:
    """How one method behaved on one trait."""

    mean: float
    spread: float
    """The standard deviation over prompt sets, averaged over personas."""
    persona_range: float
    """From the lowest persona's mean to the highest. A method can be steady by being blind."""


@dataclass(frozen=True)
class Stability:
    """Every score of a study."""

    scores: dict[str, Scores]
    """By persona."""
    unreliable_sets: dict[str, int]
    """For each trait, the number of sets whose calibration of it was unreliable."""

    def summary(self) -> dict[str, dict[str, Summary]]:
        """Summarise by method and trait, leaving out any that gave too few scores to have a spread."""
        samples: dict[str, dict[str, list[list[float]]]] = {}
        for methods in self.scores.values():
            for method, traits in methods.items():
                for trait, values in traits.items():
                    if len(values) >= MIN_SETS:
                        samples.setdefault(method, {}).setdefault(trait, []).append(values)
        return {
            method: {trait: _summarise(personas) for trait, personas in traits.items()}
            for method, traits in samples.items()
        }


@dataclass(frozen=True)
class Study:
    """The paper's protocol. Every prompt set gets a calibration of its own."""

    backbone: Backbone
    judge: Judge
    preset: Preset
    probes: ProbeSet
    personas: Mapping[str, str]
    """System prompts by name. An empty one stands for the bare model."""
    questionnaires: Mapping[str, Sequence[Item]] = field(default_factory=dict)
    cache_dir: Path | None = None
    seed: int = 0
    layer: int | None = None

    def run(
        self, kinds: Sequence[Variation], sets: int, progress: Progress = no_progress
    ) -> dict[Variation, Stability]:
        """Score every persona under every set. An interrupted study resumes."""
        if sets < MIN_SETS:
            raise PvniError(f"A spread needs at least {MIN_SETS} prompt sets.")
        if clash := {PVNI, DIRECT} & set(self.questionnaires):
            raise PvniError(f"A questionnaire cannot be named {clash.pop()}. Rename its file.")
        # Build every set first, so that an impossible request fails at once.
        variants = {
            vary: [probe_set(self.probes, self.preset, vary, index, self.seed) for index in range(sets)]
            for vary in kinds
        }
        return {vary: self._run(vary, variants[vary], progress) for vary in variants}

    def _run(self, vary: Variation, variants: list[ProbeSet], progress: Progress) -> Stability:
        stage = f"Varying the {vary}"
        scores: dict[str, Scores] = {name: {} for name in self.personas}
        unreliable = dict.fromkeys(self.probes.traits, 0)
        layer = self.layer
        for index, probes in enumerate(variants):
            progress(stage, index, len(variants))
            calibration = self._calibrate(probes, layer, progress)
            layer = calibration.layer  # The first set chooses it, so that only the prompts vary.
            for name, trait in calibration.traits.items():
                unreliable[name] += not trait.reliable
            items = {
                name: item_set(full, vary, index, self.seed) for name, full in self.questionnaires.items()
            }
            for name, persona in self.personas.items():
                recipe = f"{calibration.key} {persona!r} {items}"
                store = Store(self.cache_dir, sha256(recipe.encode()).hexdigest()[:KEY_LENGTH])
                record = store.remember(
                    "stability", partial(self._score, calibration, persona, items, progress)
                )
                for method, traits in record.facts.items():
                    for trait_name, value in traits.items():
                        scores[name].setdefault(method, {}).setdefault(trait_name, []).append(value)
        progress(stage, len(variants), len(variants))
        return Stability(scores, unreliable)

    def _calibrate(self, probes: ProbeSet, layer: int | None, progress: Progress) -> Calibration:
        return calibrate(
            self.backbone,
            self.preset,
            judge=self.judge,
            cache_dir=self.cache_dir,
            seed=self.seed,
            progress=progress,
            probes=probes,
            layer=layer,
        )

    def _score(
        self, calibration: Calibration, persona: str, items: Mapping[str, Sequence[Item]], progress: Progress
    ) -> Record:
        """Score one persona under one set by every method. PVNI and the judge see the same answers."""
        probes = calibration.probes
        system_prompt = f"{persona} {probes.instructions[0]}".strip()
        questions = probes.first_questions(self.preset.reading_answers)
        conversations = [ask(system_prompt, question) for question in questions]
        reading = read_answers(self.backbone, calibration, conversations, seed=self.seed, progress=progress)
        ratings = {
            name: [rating for rating in self.judge.rate(trait, reading.texts) if rating is not None]
            for name, trait in probes.traits.items()
        }
        return Record(
            {
                PVNI: {name: trait.score for name, trait in summarise(calibration, reading).items()},
                DIRECT: {name: fmean(given) for name, given in ratings.items() if given},
                **{name: self_report(self.backbone, system_prompt, asked) for name, asked in items.items()},
            }
        )


def _summarise(personas: list[list[float]]) -> Summary:
    means = [fmean(values) for values in personas]
    return Summary(fmean(means), fmean(map(stdev, personas)), max(means) - min(means))
