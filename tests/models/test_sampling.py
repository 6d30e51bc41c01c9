import pytest
import torch

from bot.models.sampling import Sampler


@pytest.mark.parametrize(("curbs_repeats", "expected"), [(False, 7), (True, 8)])
def test_a_small_model_cannot_copy_seven_tokens(curbs_repeats, expected):
    logits = torch.tensor([0.0] * 7 + [40.0, 20.0])
    sampler = Sampler([1, 2, 3, 4, 5, 6, 7], [0], 0.7, curbs_repeats)
    assert sampler.next_token(logits, [1, 2, 3, 4, 5, 6]) == expected
