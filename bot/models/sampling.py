"""Choose each next token of an embedded model's answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

import torch

MIN_P = 0.1
REPETITION_PENALTY = 1.1
# Enough for the last reply, which a small model tends to copy, but not for the character's profile.
PENALTY_WINDOW = 128
NO_REPEAT_NGRAM = 7
OPENINGS_BARRED = 2
CONTRAST = 0.5
# Contrast favours rare words, so it chooses only among those that were this likely, beside the likeliest.
PLAUSIBLE = 0.05


@dataclass(frozen=True)
class Sampler:
    """How one request is sampled."""

    prompt: list[int]
    stop_tokens: list[int]
    temperature: float
    curbs_repeats: bool
    openings: Sequence[int] = ()
    """The first token of each earlier reply, oldest first."""
    luck: Random = field(default_factory=Random)

    def next_token(
        self, logits: torch.Tensor, answer: list[int], contrast: torch.Tensor | None = None
    ) -> int:
        """Sample a token, or take the likeliest at temperature 0."""
        scores = logits.to("cpu", torch.float32, copy=True)
        if not self.temperature:
            return int(scores.argmax())
        if self.curbs_repeats:
            self._curb(scores, answer)
        if contrast is not None:
            gain = logits.float().log_softmax(0) - contrast.float().log_softmax(0)
            implausible = scores < scores.max() + math.log(PLAUSIBLE)
            scores = (scores + CONTRAST * gain.cpu()).masked_fill(implausible, -math.inf)
        odds = ((scores - scores.max()) / self.temperature).exp()
        (candidates,) = torch.where(odds >= MIN_P)
        if not len(candidates):
            raise FloatingPointError
        return int(self.luck.choices(candidates.tolist(), odds[candidates].tolist())[0])

    def _curb(self, scores: torch.Tensor, answer: list[int]) -> None:
        tokens = self.prompt + answer
        # A penalty on the end of a turn would make replies ramble.
        recent = list(set(tokens[-PENALTY_WINDOW:]) - set(self.stop_tokens))
        scores[recent] = torch.minimum(
            scores[recent] / REPETITION_PENALTY, scores[recent] * REPETITION_PENALTY
        )
        if not answer:
            scores[list(self.openings[-OPENINGS_BARRED:])] = -math.inf
        # Any sooner, the run would include the chat template, which rightly repeats.
        if len(answer) >= (length := NO_REPEAT_NGRAM - 1):
            run = answer[-length:]
            ends = (at for at in range(length, len(tokens)) if tokens[at - 1] == run[-1])
            scores[[tokens[at] for at in ends if tokens[at - length : at] == run]] = -math.inf
