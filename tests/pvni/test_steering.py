from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from pvni.reading import read_transcript
from pvni.steering import Steering, steer
from pvni.types import PvniError
from tests.pvni.tiny import CancelledError


def logits(model):
    return model(torch.tensor([[5, 6, 7]])).logits.detach()


@pytest.mark.parametrize("strength", [1.0, -2.0])
def test_a_push_moves_the_layer_by_that_many_persona_vectors(backbone, calibration, strength):
    def activation(view):
        return view.forward([calibration.layer], input_ids=torch.tensor([[5, 6]])).hidden[0][0].numpy()

    axis = calibration.traits["agreeableness"].answer_axis
    steered = backbone.steered(Steering.towards(calibration, {"agreeableness": strength}))
    moved = axis.coefficients(activation(steered)) - axis.coefficients(activation(backbone))
    assert moved == pytest.approx([strength] * 2, abs=1e-3)


def test_pushes_compose_and_negate(backbone, calibration):
    kind = Steering.towards(calibration, {"agreeableness": 1})
    nervous = Steering.towards(calibration, {"neuroticism": 1})
    both = Steering.towards(calibration, {"agreeableness": 2, "neuroticism": -1})
    np.testing.assert_allclose((2 * kind - nervous).vector, both.vector, atol=1e-6)
    cancelled = backbone.steered(kind).steered(-kind)
    assert read_transcript(cancelled, calibration, ["Hi"]) == read_transcript(backbone, calibration, ["Hi"])


def test_steering_touches_neither_other_threads_nor_later_passes(backbone, calibration):
    model, before = backbone.model, logits(backbone.model)
    steering = Steering.towards(calibration, {"openness": 3})
    with steer(model, steering), ThreadPoolExecutor(1) as pool:
        assert not torch.allclose(logits(model), before)
        assert torch.allclose(pool.submit(logits, model).result(), before, atol=1e-5)
    with pytest.raises(CancelledError), steer(model, steering):
        raise CancelledError
    assert torch.equal(logits(model), before)


def test_directions_that_do_not_fit_are_refused(backbone, calibration):
    with pytest.raises(PvniError, match="'charm' is not calibrated"):
        Steering.towards(calibration, {"charm": 1})
    with pytest.raises(PvniError, match="same layer"):
        Steering(1, np.ones(32)) + Steering(2, np.ones(32))
    with pytest.raises(PvniError, match="another model"), steer(backbone.model, Steering(1, np.ones(5))):
        pass
