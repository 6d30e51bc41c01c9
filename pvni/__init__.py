"""Measure the personality of a chat model by persona-vector neutrality interpolation.

Importing the package loads no model library. Start from `pvni.backbone`, `pvni.calibration` and
`pvni.reading`.
"""

from pvni.presets import PRESETS, Preset
from pvni.scores import score
from pvni.types import BIG_FIVE, PvniError

__all__ = ["BIG_FIVE", "PRESETS", "Preset", "PvniError", "score"]
