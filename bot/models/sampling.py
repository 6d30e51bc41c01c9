"""Choose each next token of an embedded model's answer."""

import math
from dataclasses import dataclass, field
from random import Random

import torch

from bot.models.curbs import Curbs

MIN_P = 0.1
CONTRAST = 0.5
# Whatever the prompt holds is likelier than it is without, so an unbounded gain would reward reciting it.
MOST_GAIN = 2.0
# Contrast favours rare words, so it chooses only among those that were this likely, beside the likeliest.
PLAUSIBLE = 0.05


@dataclass(frozen=True)
class Sampler:
    """How one request is sampled."""

    stop_tokens: list[int]
    temperature: float
    curbs: Curbs | None = None
    luck: Random = field(default_factory=Random)

    def next_token(
        self, logits: torch.Tensor, answer: list[int], contrast: torch.Tensor | None = None
    ) -> int:
        """Sample a token, or take the likeliest at temperature 0."""
        scores = logits.to("cpu", torch.float32, copy=True)
        if not self.temperature:
            return int(scores.argmax())
        if self.curbs:  # A penalty on the end of a turn would make replies ramble.
            self.curbs.apply(scores, answer, spared=self.stop_tokens)
        if contrast is not None:
            gain = logits.float().log_softmax(0) - contrast.float().log_softmax(0)
            implausible = scores < scores.max() + math.log(PLAUSIBLE)
            scores = (scores + CONTRAST * gain.cpu().clamp(max=MOST_GAIN)).masked_fill(implausible, -math.inf)
        odds = ((scores - scores.max()) / self.temperature).exp()
        (candidates,) = torch.where(odds >= MIN_P)
        if not len(candidates):
            raise FloatingPointError
        return int(self.luck.choices(candidates.tolist(), odds[candidates].tolist())[0])
