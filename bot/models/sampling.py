"""Choose each next token of an embedded model's answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from transformers import (
    MinPLogitsWarper,
    NoRepeatNGramLogitsProcessor,
    RepetitionPenaltyLogitsProcessor,
)

MIN_P = 0.1
REPETITION_PENALTY = 1.1
# Enough for the last reply, which a small model tends to copy, but not for the character's profile.
PENALTY_WINDOW = 128
NO_REPEAT_NGRAM = 7
OPENINGS_BARRED = 2


@dataclass(frozen=True)
class Sampler:
    """How one request is sampled."""

    prompt: list[int]
    stop_tokens: list[int]
    temperature: float
    curbs_repeats: bool
    openings: Sequence[int] = ()
    """The first token of each earlier reply, oldest first."""

    def next_token(self, logits: torch.Tensor, answer: list[int]) -> int:
        """Sample a token, or take the likeliest at temperature 0."""
        scores = logits.float().cpu()[None]
        if not self.temperature:
            return int(scores.argmax())
        tokens = torch.LongTensor([self.prompt + answer])
        if self.curbs_repeats:
            # A penalty on the end of a turn would make replies ramble.
            recent = [
                token for token in tokens[0, -PENALTY_WINDOW:].tolist() if token not in self.stop_tokens
            ]
            scores = RepetitionPenaltyLogitsProcessor(REPETITION_PENALTY)(torch.LongTensor([recent]), scores)
        if self.curbs_repeats and not answer:
            scores[0, list(self.openings[-OPENINGS_BARRED:])] = -torch.inf
        # Any sooner, the run would include the chat template, which rightly repeats.
        if self.curbs_repeats and len(answer) >= NO_REPEAT_NGRAM - 1:
            scores = NoRepeatNGramLogitsProcessor(NO_REPEAT_NGRAM)(tokens, scores)
        scores = MinPLogitsWarper(MIN_P)(tokens, scores / self.temperature)
        return int(torch.multinomial(scores.softmax(dim=-1), 1))
