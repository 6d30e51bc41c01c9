"""Keep a small model from copying: its last reply, its example lines, its own description."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch

REPETITION_PENALTY = 1.1
# Enough for the last reply, which a small model tends to copy, but not for the character's profile.
PENALTY_WINDOW = 128
OPENINGS_BARRED = 2
OPENINGS_WORN, WORN_PENALTY = 10, 1.0
# In logits, for the word that would carry on a copy of two words. It doubles with each further word.
COPY_PENALTY = 1.5
LONGEST_COPY = 6
# They open a copy of the prompt's direction, code, or JSON.
UNSPOKEN = frozenset("[`{")
WORD_MARKS = ("\N{LATIN CAPITAL LETTER G WITH DOT ABOVE}", "\N{LOWER ONE EIGHTH BLOCK}")


@dataclass(frozen=True)
class Curbs:
    """A copy is stopped between words, since stopping it inside one only makes the model misspell it."""

    prompt: list[int]
    quotable_from: int
    """Where the last message begins. It holds memories and a catchphrase, which may be quoted briefly."""
    openings: Sequence[int]
    """The first token of each earlier reply, oldest first."""
    spelling: Callable[[int], str]
    """Gives a token as the vocabulary writes it, in which a word's first is marked."""
    barred: Sequence[int] = ()

    def apply(self, scores: torch.Tensor, answer: list[int], spared: Sequence[int]) -> None:
        """Lower the scores of the next token, in place."""
        tokens = self.prompt + answer
        recent = list(set(tokens[-PENALTY_WINDOW:]) - set(spared))
        scores[recent] = torch.minimum(
            scores[recent] / REPETITION_PENALTY, scores[recent] * REPETITION_PENALTY
        )
        scores[list(self.barred)] = -math.inf
        if not answer:
            for token in self.openings[-OPENINGS_WORN:]:
                scores[token] -= WORN_PENALTY
            scores[list(self.openings[-OPENINGS_BARRED:])] = -math.inf
            return
        penalties: dict[int, float] = {}
        for at in range(1, len(tokens)):
            if tokens[at - 1] == answer[-1]:
                penalties[tokens[at]] = max(penalties.get(tokens[at], 0), self._penalty(tokens, at, answer))
        for token, penalty in penalties.items():
            scores[token] -= penalty

    def _penalty(self, tokens: list[int], at: int, answer: list[int]) -> float:
        """Price the token at a position, by how much of what stands before it the answer has just said."""
        if (piece := self.spelling(tokens[at])).isascii():
            return 0
        copied = 1
        while copied < min(len(answer), at, LONGEST_COPY) and tokens[at - 1 - copied] == answer[-1 - copied]:
            copied += 1
        if copied == LONGEST_COPY:
            return math.inf
        if self.quotable_from <= at < len(self.prompt) or not piece.startswith(WORD_MARKS):
            return 0
        words = 1 + sum(self.spelling(token).startswith(WORD_MARKS) for token in tokens[at - copied + 1 : at])
        return COPY_PENALTY * 2.0 ** (words - 2) if words > 1 else 0
