import math

import pytest
import torch

from bot.models.curbs import Curbs
from bot.models.sampling import Sampler

WORDS = ["Coal", "Ġcosts", "Ġmoney", "Ġin", "ĠCr", "atch", "it", "Ġland", "Ġtoo", "Ġother"]


def penalties(answer, quotable_from=9):
    scores = torch.zeros(len(WORDS))
    Curbs(list(range(9)), quotable_from, (), WORDS.__getitem__).apply(scores, answer, spared=())
    return {WORDS[token]: -score for token, score in enumerate(scores.tolist()) if score}


def test_a_small_model_does_not_open_as_its_last_two_replies_did():
    logits = torch.tensor([0.0, 50.0, 100.0, 150.0])
    sampler = Sampler([], 0.7, Curbs([0], 0, [1, 2, 3], WORDS.__getitem__))
    assert (sampler.next_token(logits, []), sampler.next_token(logits, [1])) == (1, 3)


@pytest.mark.parametrize(
    ("copied", "expected"),
    [(1, {}), (2, {"Ġmoney": 1.5}), (3, {"Ġin": 3}), (5, {}), (6, {}), (7, {"Ġland": math.inf})],
)
def test_copying_costs_more_with_each_word_but_no_word_is_broken_off(copied, expected):
    assert penalties(list(range(copied))) == expected


def test_the_last_message_may_be_quoted_but_not_at_length():
    assert (penalties([0, 1, 2], 0), penalties(list(range(7)), 0)) == ({}, {"Ġland": math.inf})


def test_contrast_turns_from_the_assistants_word_but_never_to_an_implausible_one():
    own, assistants = torch.tensor([5.0, 5.0, 1.0]), torch.tensor([20.0, 5.0, -50.0])
    sampler = Sampler([], 0.3)
    assert {sampler.next_token(own, []) for _ in range(60)} == {0, 1}
    assert {sampler.next_token(own, [], assistants) for _ in range(60)} == {1}


def test_a_barred_token_is_never_said():
    sampler = Sampler([], 0.7, Curbs([0], 0, [], WORDS.__getitem__, barred=[3]))
    logits = torch.tensor([0.0, 0.0, 50.0, 150.0])
    assert (sampler.next_token(logits, []), sampler.next_token(logits, [1])) == (2, 2)
