"""Choose each next token of an embedded model's answer."""

import torch
from transformers import (
    MinPLogitsWarper,
    NoRepeatNGramLogitsProcessor,
    RepetitionPenaltyLogitsProcessor,
)

MIN_P = 0.05
REPETITION_PENALTY = 1.1
NO_REPEAT_NGRAM = 7


def next_token(
    logits: torch.Tensor, prompt: list[int], answer: list[int], temperature: float, *, curb_repeats: bool
) -> int:
    """Sample a token, or take the likeliest at temperature 0."""
    scores = logits.float().cpu()[None]
    if not temperature:
        return int(scores.argmax())
    tokens = torch.LongTensor([prompt + answer])
    if curb_repeats and answer:
        # A penalty on the prompt's tokens would fall on the character's own vocabulary.
        scores = RepetitionPenaltyLogitsProcessor(REPETITION_PENALTY)(torch.LongTensor([answer]), scores)
    # Any sooner, the run would include the chat template, which rightly repeats.
    if curb_repeats and len(answer) >= NO_REPEAT_NGRAM - 1:
        scores = NoRepeatNGramLogitsProcessor(NO_REPEAT_NGRAM)(tokens, scores)
    scores = MinPLogitsWarper(MIN_P)(tokens, scores / temperature)
    return int(torch.multinomial(scores.softmax(dim=-1), 1))
