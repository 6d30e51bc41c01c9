"""Build the prompt sets of a stability study."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from pvni.presets import Preset
from pvni.probes import ProbeSet
from pvni.questionnaire_file import Item
from pvni.types import SEED_RANGE, PvniError

PAPER_SET_QUESTIONS = 20


class Variation(StrEnum):
    """What differs between sets."""

    QUESTIONS = "questions"
    WORDING = "wording"


def probe_set(probes: ProbeSet, preset: Preset, vary: Variation, index: int, seed: int) -> ProbeSet:
    """Give a set its own questions, or its own wording of the neutral and pole prompts."""
    if vary is Variation.WORDING:
        counts = {f"pole prompts of {name}": len(trait.poles) for name, trait in probes.traits.items()}
        counts["instructions"] = len(probes.instructions)
        if index >= counts[fewest := min(counts, key=counts.__getitem__)]:
            raise PvniError(f"Each set needs its own wording, and the {fewest} have only {counts[fewest]}.")
        traits = {
            name: trait.model_copy(update={"poles": (trait.poles[index],)})
            for name, trait in probes.traits.items()
        }
        return probes.model_copy(update={"traits": traits, "instructions": (probes.instructions[index],)})
    pool = probes.questions
    size = max(preset.reading_answers, min(preset.pole_answers, PAPER_SET_QUESTIONS))
    if size >= len(pool):
        raise PvniError(
            f"The {preset.name} preset asks all {len(pool)} questions, which leaves none to vary. "
            "Choose a smaller preset, or vary the wording."
        )
    # Sets are disjoint while the pool lasts, and drawn from it at random after that.
    questions = pool[index * size : (index + 1) * size]
    if len(questions) < size:
        questions = [pool[at] for at in _shuffled(len(pool), index, seed)[:size]]
    return probes.model_copy(update={"shared_questions": tuple(questions)})


def item_set(items: Sequence[Item], vary: Variation, index: int, seed: int) -> list[Item]:
    """Draw half of a questionnaire when questions vary, keeping the balance of traits and keys."""
    if vary is Variation.WORDING:
        return list(items)
    groups: dict[tuple[str, bool], list[Item]] = {}
    for at in _shuffled(len(items), index, seed):
        groups.setdefault((items[at].trait, items[at].reverse), []).append(items[at])
    return [item for group in groups.values() for item in group[::2]]


def _shuffled(count: int, index: int, seed: int) -> list[int]:
    return [int(at) for at in np.random.default_rng([seed % SEED_RANGE, index]).permutation(count)]
