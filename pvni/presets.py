"""How much work a calibration and a reading do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    """The size of a measurement."""

    name: str
    pole_answers: int
    """Answers at each pole of each trait."""
    pole_prompts: int
    """Pairs of pole prompts that those answers are spread over."""
    reading_answers: int
    answer_tokens: int
    """The length at which an answer is cut off."""


PRESETS: dict[str, Preset] = {
    preset.name: preset
    for preset in (
        Preset("trial", pole_answers=8, pole_prompts=4, reading_answers=8, answer_tokens=24),
        Preset("quick", pole_answers=20, pole_prompts=10, reading_answers=16, answer_tokens=32),
        Preset("standard", pole_answers=60, pole_prompts=10, reading_answers=40, answer_tokens=64),
        Preset("paper", pole_answers=200, pole_prompts=10, reading_answers=100, answer_tokens=128),
    )
}


def default_preset(device: str) -> Preset:
    """Choose the preset that suits a device."""
    return PRESETS["standard" if device.startswith("cuda") else "quick"]
