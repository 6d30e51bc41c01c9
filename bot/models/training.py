"""Train the classifiers' heads on their examples: `python -m bot.models.training`."""

from collections.abc import Callable, Sequence
from hashlib import sha256

import torch
from safetensors.torch import load_file, save
from torch.nn import functional

from bot.models.classifier import (
    APPRAISAL_HEAD,
    KERNEL_SHARPNESS,
    SAFETY_HEAD,
    TRIGGER_HEAD,
    appraisal_features,
    examples_of,
    likeness,
    safety_features,
)
from bot.models.clues import LISTS
from bot.models.encoder import ENCODER, LAYERS, SentenceEncoder
from bot.models.examples import (
    SafetyExample,
    appraisal_examples,
    pressure_examples,
    safety_examples,
    trigger_examples,
)
from persona_core.classifier_appraiser import LABELS, NEUTRAL, WARM
from persona_core.safety.signals import SIGNALS
from persona_core.words import lexicon

Head = dict[str, torch.Tensor]

FITTING_STEPS = 100
APPRAISAL_DECAY = 1.5e-4
# Many examples are unkind, and most real messages are not.
LABEL_WEIGHTS = {WARM: 4.0, NEUTRAL: 3.0}
DIRECTIONS = 384
RIDGE = 0.02
TRIGGER_RIDGE = 0.1
SCALE_DECAY = 0.01


def appraisal_recipe() -> str:
    """Fingerprint all that the appraisal head is made from."""
    lists = [lexicon(name) for name in LISTS]
    return _fingerprint(APPRAISAL_DECAY, LABEL_WEIGHTS, LABELS, appraisal_examples(), lists)


def safety_recipe() -> str:
    """Fingerprint all that the safety head is made from."""
    return _fingerprint(DIRECTIONS, KERNEL_SHARPNESS, RIDGE, SCALE_DECAY, LAYERS, SIGNALS, safety_examples())


def trigger_recipe() -> str:
    """Fingerprint all that the trigger's head is made from."""
    return _fingerprint(safety_recipe(), TRIGGER_RIDGE, trigger_examples(), pressure_examples())


def _fingerprint(*parts: object) -> str:
    return sha256(ascii((ENCODER, FITTING_STEPS, parts)).encode()).hexdigest()


def fit_appraisal(encoder: SentenceEncoder) -> Head:
    """Fit a head that picks one label."""
    texts, labels = zip(*appraisal_examples(), strict=True)
    targets = torch.tensor([LABELS.index(label) for label in labels])
    importance = torch.tensor([LABEL_WEIGHTS.get(label, 1.0) for label in LABELS])

    def error(logits: torch.Tensor) -> torch.Tensor:
        return functional.cross_entropy(logits, targets, importance)

    return _regress(appraisal_features(encoder, texts), len(LABELS), error, APPRAISAL_DECAY)


def fit_safety(encoder: SentenceEncoder, examples: Sequence[SafetyExample]) -> Head:
    """Fit a kernel ridge regression for each signal, on the examples that say something of it."""
    layers = encoder.read([each.text for each in examples])
    head = {"centre": layers.mean(dim=0), "spread": layers.std(dim=0)}
    scaled = ((layers - head["centre"]) / head["spread"]).flatten(1)
    head["directions"] = (
        torch.linalg.eigh(scaled.T @ scaled).eigenvectors[:, -DIRECTIONS:].half().contiguous()
    )
    head["examples"] = _in_bytes(safety_features(head, layers))
    kernel = likeness(examples_of(head), examples_of(head))
    head["weight"], head["bias"] = torch.zeros(len(examples), len(SIGNALS)), torch.zeros(len(SIGNALS))
    for column, signal in enumerate(SIGNALS):
        rows = [row for row, each in enumerate(examples) if signal in each.shows + each.lacks]
        shown = torch.tensor([signal in examples[row].shows for row in rows]).float()
        head["weight"][rows, column], head["bias"][column] = _fit_signal(kernel[rows][:, rows], shown, RIDGE)
    return head


def fit_trigger(encoder: SentenceEncoder, safety: Head) -> Head:
    """Fit two more such regressions, in the features that the safety head defines."""
    columns = [dict(trigger_examples()), dict(pressure_examples())]
    texts = list(columns[0] | columns[1])
    head = {"examples": _in_bytes(safety_features(safety, encoder.read(texts)))}
    kernel = likeness(examples_of(head), examples_of(head))
    head["weight"], head["bias"] = torch.zeros(len(texts), len(columns)), torch.zeros(len(columns))
    for column, labels in enumerate(columns):
        rows = [row for row, text in enumerate(texts) if text in labels]
        shown = torch.tensor([labels[texts[row]] for row in rows]).float()
        head["weight"][rows, column], head["bias"][column] = _fit_signal(
            kernel[rows][:, rows], shown, TRIGGER_RIDGE
        )
    return head


def _in_bytes(features: torch.Tensor) -> torch.Tensor:
    return (127 * features / features.abs().amax(dim=1, keepdim=True)).round().to(torch.int8)


def _fit_signal(kernel: torch.Tensor, shown: torch.Tensor, ridge: float) -> tuple[torch.Tensor, torch.Tensor]:
    """Give weights and a bias in log-odds. Their scale is set by what each example scores when left out."""
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(kernel + ridge * torch.eye(len(shown))))
    weight = inverse @ shown
    left_out = shown - weight / inverse.diag()

    def error(logits: torch.Tensor) -> torch.Tensor:
        return functional.binary_cross_entropy_with_logits(logits[:, 0], shown, reduction="sum")

    scale = _regress(left_out[:, None], 1, error, SCALE_DECAY)
    return weight * scale["weight"][0, 0], scale["bias"][0]


def _regress(
    features: torch.Tensor, outputs: int, error: Callable[[torch.Tensor], torch.Tensor], decay: float
) -> Head:
    """Fit a logistic regression. It is convex and starts from zero, so it needs no seed."""
    weight = torch.zeros(outputs, features.shape[1], requires_grad=True)
    bias = torch.zeros(outputs, requires_grad=True)
    optimizer = torch.optim.LBFGS([weight, bias], max_iter=FITTING_STEPS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = error(features @ weight.T + bias) + decay * weight.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    return {"weight": weight.detach(), "bias": bias.detach()}


def main() -> None:
    """Write every head, each marked with its recipe."""
    encoder = SentenceEncoder()
    APPRAISAL_HEAD.write_bytes(save(fit_appraisal(encoder), {"recipe": appraisal_recipe()}))
    SAFETY_HEAD.write_bytes(save(fit_safety(encoder, safety_examples()), {"recipe": safety_recipe()}))
    TRIGGER_HEAD.write_bytes(save(fit_trigger(encoder, load_file(SAFETY_HEAD)), {"recipe": trigger_recipe()}))


if __name__ == "__main__":
    main()
