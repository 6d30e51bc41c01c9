import torch

from bot.models.sampling import Sampler


def test_a_small_model_does_not_open_as_its_last_two_replies_did():
    logits = torch.tensor([0.0, 50.0, 100.0, 150.0])
    sampler = Sampler([0], [], 0.7, curbs_repeats=True, openings=[1, 2, 3])
    assert sampler.next_token(logits.clone(), []) == 1
    assert sampler.next_token(logits.clone(), [1]) == 3
