"""Decide which layer to read, and whether a trait can be trusted there."""

from collections.abc import Sequence

import numpy as np

from pvni.backbone import Backbone
from pvni.chat_format import encode_chat, encode_text
from pvni.given_text import log_likelihoods
from pvni.judges.base import Judge
from pvni.probes import ProbeSet
from pvni.types import Array

# Earlier layers separate traits poorly, and the last is bent towards predicting the next token.
CANDIDATE_DEPTHS = (0.5, 0.625, 0.75, 0.875)
MIN_SEPARATION = 0.75
MIN_POLE_GAP = 15.0
MIN_EXAMPLE_GAP = 50.0
# A model that knows a language finds a sentence about as likely as its English translation.
MAX_SURPRISE_RATIO = 1.6


def candidate_layers(depth: int) -> list[int]:
    """List the layers worth trying, shallowest first."""
    return sorted({max(1, int(share * depth)) for share in CANDIDATE_DEPTHS})


def held_out_margins(promoted: Array, suppressed: Array, questions: Sequence[str]) -> Array:
    """Project each pair's difference on the unit direction that the other questions give."""
    differences = promoted - suppressed
    asked = np.array(questions)
    others = (asked[:, None] != asked).astype(np.float32) @ differences
    lengths = np.linalg.norm(others, axis=1)
    return np.asarray((differences * others).sum(axis=1) / np.where(lengths > 0, lengths, 1))


def effect_size(margins: Array) -> float:
    """Express the mean margin in standard deviations. Unlike a hit rate, it does not saturate."""
    return float(margins.mean() / margins.std()) if margins.std() > 0 else 0.0


def pole_fault(separation: float, low_pole: float | None, high_pole: float | None) -> str | None:
    """Say why a trait's poles cannot be trusted, if they cannot."""
    if low_pole is None or high_pole is None:
        return "The judge could not rate most of the model's answers."
    if separation < MIN_SEPARATION:
        return f"The model's high and low answers were told apart on only {separation:.0%} of questions."
    if high_pole - low_pole < MIN_POLE_GAP:
        return (
            f"The judge rated the model's high and low answers {high_pole:.0f} and {low_pole:.0f} "
            "out of 100, which leaves too little room to measure in."
        )
    return None


def language_fault(backbone: Backbone, judge: Judge, probes: ProbeSet) -> str | None:
    """Say who does not know the probes' language, if the model or the judge does not."""
    if not probes.translations:  # English is the yardstick, so only its poles can test it.
        return None
    if surprise_ratio(backbone, probes) > MAX_SURPRISE_RATIO:
        return f"The model does not know this language ({probes.language}) well enough."
    understood = 0
    for trait in probes.traits.values():
        high, low = judge.rate(trait, [trait.high_example, trait.low_example])
        understood += high is not None and low is not None and high - low >= MIN_EXAMPLE_GAP
    if 2 * understood <= len(probes.traits):
        return f"The judge does not know this language ({probes.language}) well enough."
    return None


def surprise_ratio(backbone: Backbone, probes: ProbeSet) -> float:
    """Compare the model's surprise at the same sentences, in the probes' language and in English."""
    opening = encode_chat(backbone.tokenizer, [{"role": "user", "content": probes.transcript_prompt}])
    native, english = (
        sum(log_likelihoods(backbone, [(opening, encode_text(backbone.tokenizer, " ".join(sentences)))]))
        for sentences in zip(*probes.translations, strict=True)
    )
    return native / english
