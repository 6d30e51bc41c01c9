"""Names that the whole package shares."""

from collections.abc import Callable
from contextlib import AbstractContextManager

import numpy as np
from numpy.typing import NDArray

Message = dict[str, str]
"""One turn of a chat, with the keys `role` and `content`."""

Gate = Callable[[], AbstractContextManager[object]]
"""Entered around every forward pass. It may block to let others use the model, or raise to cancel."""

Progress = Callable[[str, int, int], None]
"""Called with a stage's label, the work done and the work in all."""

Array = NDArray[np.float32]

SEED_RANGE = 1 << 64
BIG_FIVE = ("openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism")


class PvniError(Exception):
    """A failure whose message tells the user its cause."""


def no_progress(stage: str, done: int, total: int) -> None:
    """Ignore a progress report."""
