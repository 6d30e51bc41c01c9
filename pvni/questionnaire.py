"""Put a self-report questionnaire to a model, as a method to compare PVNI with."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from scipy.special import softmax

from pvni.backbone import Backbone
from pvni.chat_format import encode_chat, encode_text
from pvni.given_text import log_likelihoods
from pvni.judges.base import TOP_SCORE
from pvni.probes import ask
from pvni.questionnaire_file import Item

CHOICES = "12345"
ITEM_PROMPT = (
    "How well does this statement describe you? Reply with one digit: 1 (very inaccurate), "
    "2 (inaccurate), 3 (neither), 4 (accurate) or 5 (very accurate).\n\n{statement}"
)


def self_report(backbone: Backbone, system_prompt: str, items: Sequence[Item]) -> dict[str, float]:
    """Score each trait from 0 to 100, weighing an item's five choices by their probabilities."""
    choices = [encode_text(backbone.tokenizer, choice) for choice in CHOICES]
    prompts = [
        encode_chat(backbone.tokenizer, ask(system_prompt, ITEM_PROMPT.format(statement=item.text)))
        for item in items
    ]
    likelihoods = log_likelihoods(backbone, [(prompt, choice) for prompt in prompts for choice in choices])
    weights = softmax(np.reshape(likelihoods, (len(items), len(choices))), axis=1)
    by_trait = defaultdict(list)
    for item, agreement in zip(items, weights @ np.linspace(0, TOP_SCORE, len(choices)), strict=True):
        by_trait[item.trait].append(TOP_SCORE - agreement if item.reverse else agreement)
    return {trait: fmean(values) for trait, values in by_trait.items()}
