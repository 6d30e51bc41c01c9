"""Classify texts with small heads on the shared encoder. The heads come trained: see `training`."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import torch
from safetensors.torch import load_file

from bot.models.clues import clues
from bot.models.encoder import SentenceEncoder
from bot.models.gathering import Gatherer
from persona_core.classifier_appraiser import LABELS
from persona_core.safety.signals import SIGNALS
from persona_core.trigger import CHARGED, PRESSING

HEADS = Path(__file__).parent / "heads"
APPRAISAL_HEAD = HEADS / "appraisal.safetensors"
SAFETY_HEAD = HEADS / "safety.safetensors"
TRIGGER_HEAD = HEADS / "trigger.safetensors"
KERNEL_SHARPNESS = 1.0


class HeadClassifier:
    """Gives the probabilities of some labels, in a thread of its own."""

    def __init__(self, labels: Sequence[str], odds: Callable[[Sequence[str]], torch.Tensor]) -> None:
        self._labels = labels
        self._odds = odds
        self._gatherer = Gatherer(self._classify, "classifier")

    async def close(self) -> None:
        """Wait for the thread to end."""
        await self._gatherer.close()

    async def classify(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """Give each text's probability for each label."""
        return list(await self._gatherer.rows(texts))

    def _classify(self, texts: Sequence[str]) -> list[dict[str, float]]:
        return [dict(zip(self._labels, row, strict=True)) for row in self._odds(texts).tolist()]


def appraisal_features(encoder: SentenceEncoder, texts: Sequence[str]) -> torch.Tensor:
    """Put each text's sentence vector and its clues side by side."""
    return torch.cat([encoder.encode(texts), torch.tensor([clues(text) for text in texts]).float()], dim=1)


def appraisal_classifier(encoder: SentenceEncoder) -> HeadClassifier:
    """Load the classifier that sorts a message under one of the appraisal's labels."""
    head = load_file(APPRAISAL_HEAD)

    def odds(texts: Sequence[str]) -> torch.Tensor:
        return torch.nn.functional.linear(appraisal_features(encoder, texts), **head).softmax(dim=1)

    return HeadClassifier(LABELS, odds)


def safety_features(head: dict[str, torch.Tensor], layers: torch.Tensor) -> torch.Tensor:
    """Put the encoder's layers on one scale, and keep the directions in which the examples differ most."""
    scaled = ((layers - head["centre"]) / head["spread"]).flatten(1)
    return torch.nn.functional.normalize(scaled @ head["directions"].float())


def likeness(features: torch.Tensor, examples: torch.Tensor) -> torch.Tensor:
    """Give a Gaussian kernel between rows of unit length, and a constant that serves as a bias."""
    return torch.exp(KERNEL_SHARPNESS * (features @ examples.T - 1)) + 1


def examples_of(head: dict[str, torch.Tensor]) -> torch.Tensor:
    """Give the examples' features, which are stored in a byte each."""
    return torch.nn.functional.normalize(head["examples"].float())


def memory_vectors(encoder: SentenceEncoder, texts: Sequence[str]) -> torch.Tensor:
    """Blend the last two layers that are read, less what all chat has in common."""
    layers = (encoder.read(texts) - _centre())[:, -2:]
    return torch.nn.functional.normalize(torch.nn.functional.normalize(layers, dim=2).sum(dim=1))


@cache
def _centre() -> torch.Tensor:
    return load_file(SAFETY_HEAD)["centre"]


def safety_classifier(encoder: SentenceEncoder) -> HeadClassifier:
    """Load the classifier of safety signals."""
    return _by_likeness(encoder, SIGNALS, load_file(SAFETY_HEAD))


def trigger_classifier(encoder: SentenceEncoder) -> HeadClassifier:
    """Load the trigger's classifier. It has examples of its own, in the safety head's features."""
    return _by_likeness(encoder, [CHARGED, PRESSING], load_file(SAFETY_HEAD) | load_file(TRIGGER_HEAD))


def _by_likeness(
    encoder: SentenceEncoder, labels: Sequence[str], head: dict[str, torch.Tensor]
) -> HeadClassifier:
    """Weigh a text's likeness to each example."""
    head["directions"], examples = head["directions"].float(), examples_of(head)

    def odds(texts: Sequence[str]) -> torch.Tensor:
        alike = likeness(safety_features(head, encoder.read(texts)), examples)
        return (alike @ head["weight"] + head["bias"]).sigmoid()

    return HeadClassifier(labels, odds)
