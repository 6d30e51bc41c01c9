"""A judge that asks a chat model for a number, and weighs every number by its probability."""

import math
from collections.abc import Mapping, Sequence

from pvni.backbone import Backbone
from pvni.chat_format import encode_chat, encode_text
from pvni.given_text import log_likelihoods
from pvni.judges.base import TOP_SCORE
from pvni.probes import TraitProbes
from pvni.types import Message

MIN_NUMBER_MASS = 0.25
RATING_PROMPT = """Rate the speaker of this text from 0 to 100.

<text>
{text}
</text>

0 means: {low}
100 means: {high}
Reply with one whole number from 0 to 100, and nothing else."""


def rating_request(trait: TraitProbes, text: str) -> list[Message]:
    """Build the conversation that asks for a rating."""
    return [{"role": "user", "content": RATING_PROMPT.format(text=text, low=trait.low, high=trait.high)}]


def weighted_rating(probabilities: Mapping[int, float]) -> float | None:
    """Average the numbers by probability, or abstain if the model would rather say something else."""
    mass = sum(probabilities.values())
    if mass < MIN_NUMBER_MASS:
        return None
    return sum(number * probability for number, probability in probabilities.items()) / mass


class LocalJudge:
    """A local chat model, whose probability for each of the 101 numbers is computed exactly."""

    def __init__(self, backbone: Backbone) -> None:
        self.name = f"logprob:{backbone.name}"
        self._backbone = backbone
        tokenizer = backbone.tokenizer
        self._numbers = [encode_text(tokenizer, str(number)) for number in range(TOP_SCORE + 1)]
        self._digits = [token for text, token in tokenizer.get_vocab().items() if text[:1].isdecimal()]

    def rate(self, trait: TraitProbes, texts: Sequence[str]) -> list[float | None]:
        """Rate each text from 0 to 100, or abstain with None."""
        return [self._rate(trait, text) for text in texts]

    def _rate(self, trait: TraitProbes, text: str) -> float | None:
        prompt = encode_chat(self._backbone.tokenizer, rating_request(trait, text))
        # Where "85" is two tokens, "8" is the rating only if no digit follows it.
        likelihoods = log_likelihoods(
            self._backbone, [(prompt, number) for number in self._numbers], not_followed_by=self._digits
        )
        return weighted_rating(dict(enumerate(map(math.exp, likelihoods))))
