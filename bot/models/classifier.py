"""Classify members' messages with a linear head on sentence vectors and word clues."""

import asyncio
import logging
import tomllib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from bot.models.clues import LISTS, clues
from bot.models.encoder import SentenceEncoder
from persona_core.classifier_appraiser import LABELS, NEUTRAL, WARM
from persona_core.words import lexicon

LANGUAGES = ("en", "zh")
# Raise this when the features or the fitting change, so that cached heads are fitted again.
HEAD_VERSION = 3
WEIGHT_DECAY = 1.5e-4
FITTING_STEPS = 100
# Many examples are unkind, and most real messages are not.
LABEL_WEIGHTS = {WARM: 4.0, NEUTRAL: 3.0}

log = logging.getLogger(__name__)


def read_examples() -> list[tuple[str, str]]:
    """List the model-labelled examples, as text and label."""
    folder = files(__package__) / "appraisal_examples"
    tables = (tomllib.loads((folder / f"{code}.toml").read_text(encoding="utf-8")) for code in LANGUAGES)
    return [(text, label) for table in tables for label, texts in table.items() for text in texts]


def features(encoder: SentenceEncoder, texts: Sequence[str]) -> torch.Tensor:
    """Put each text's sentence vector and its clues side by side."""
    return torch.cat([encoder.encode(texts), torch.tensor([clues(text) for text in texts]).float()], dim=1)


def fit_head(vectors: torch.Tensor, labels: Sequence[str]) -> dict[str, torch.Tensor]:
    """Fit a logistic regression. It is convex and starts from zero, so it needs no seed."""
    targets = torch.tensor([LABELS.index(label) for label in labels])
    importance = torch.tensor([LABEL_WEIGHTS.get(label, 1.0) for label in LABELS])
    weight = torch.zeros(len(LABELS), vectors.shape[1], requires_grad=True)
    bias = torch.zeros(len(LABELS), requires_grad=True)
    optimizer = torch.optim.LBFGS([weight, bias], max_iter=FITTING_STEPS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = torch.nn.functional.cross_entropy(vectors @ weight.T + bias, targets, importance)
        value = value + WEIGHT_DECAY * weight.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    return {"weight": weight.detach(), "bias": bias.detach()}


class MessageClassifier:
    """Gives the probabilities of `LABELS`, in a thread of its own. Making one blocks."""

    def __init__(self, encoder: SentenceEncoder, cache_dir: Path) -> None:
        self._encoder = encoder
        self._head = _cached_head(encoder, cache_dir)
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="classifier")

    async def close(self) -> None:
        """Wait for the thread to end."""
        await asyncio.to_thread(self._worker.shutdown)

    async def classify(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """Give each text's probability for each label."""
        return await asyncio.wrap_future(self._worker.submit(self._classify, texts)) if texts else []

    def _classify(self, texts: Sequence[str]) -> list[dict[str, float]]:
        odds = torch.nn.functional.linear(features(self._encoder, texts), **self._head).softmax(dim=1)
        return [dict(zip(LABELS, row, strict=True)) for row in odds.tolist()]


def _cached_head(encoder: SentenceEncoder, cache_dir: Path) -> dict[str, torch.Tensor]:
    examples = read_examples()
    lists = [lexicon(name) for name in LISTS]
    recipe = repr((HEAD_VERSION, encoder.name, WEIGHT_DECAY, LABEL_WEIGHTS, LABELS, examples, lists))
    path = cache_dir / "classifiers" / f"appraisal-{sha256(recipe.encode()).hexdigest()[:16]}.safetensors"
    # A half-written file fails to load, and is made again.
    with suppress(OSError, SafetensorError):
        return {name: tensor.clone() for name, tensor in load_file(path).items()}
    log.info("Fitting the appraisal classifier on %d examples. This is done once.", len(examples))
    texts, labels = zip(*examples, strict=True)
    head = fit_head(features(encoder, texts), labels)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        save_file(head, path)
    except (OSError, SafetensorError) as error:
        log.warning("The appraisal classifier could not be cached: %s", error)
    return head
