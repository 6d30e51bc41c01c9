"""Move a trait by adding a multiple of its direction to a layer's output."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from transformers import PreTrainedModel

from pvni.hooks import at_layer, decoder_blocks
from pvni.poles import Calibration
from pvni.types import Array, PvniError


@dataclass(frozen=True, eq=False)
class Steering:
    """A push at one layer. Pushes add, subtract, negate and scale."""

    layer: int
    vector: Array

    @classmethod
    def towards(cls, calibration: Calibration, strengths: Mapping[str, float]) -> "Steering":
        """Combine traits' directions. A strength of 1 is the distance from the low pole to the high."""
        vector = np.zeros(calibration.width, dtype=np.float32)
        for name, strength in strengths.items():
            if name not in calibration.traits:
                raise PvniError(f"{name!r} is not calibrated. Choose from: {', '.join(calibration.traits)}.")
            vector += strength * calibration.traits[name].answer_axis.direction
        return cls(calibration.layer, vector)

    def __add__(self, other: "Steering") -> "Steering":
        if (self.layer, self.vector.shape) != (other.layer, other.vector.shape):
            raise PvniError("Only directions from the same layer of the same model can be combined.")
        return Steering(self.layer, self.vector + other.vector)

    def __mul__(self, strength: float) -> "Steering":
        return Steering(self.layer, self.vector * np.float32(strength))

    __rmul__ = __mul__

    def __neg__(self) -> "Steering":
        return self * -1

    def __sub__(self, other: "Steering") -> "Steering":
        return self + -other


@contextmanager
def steer(model: PreTrainedModel, steering: Steering) -> Iterator[None]:
    """Steer every token that this thread passes through the model inside the block."""
    blocks = decoder_blocks(model)
    width = model.config.get_text_config().hidden_size
    if not 1 <= steering.layer <= len(blocks) or steering.vector.shape != (width,):
        raise PvniError("This direction was calibrated on another model.")
    push = torch.tensor(steering.vector).to(model.device, model.dtype)
    with at_layer(blocks[steering.layer - 1], lambda hidden: hidden + push):
        yield
