"""A judge that asks an entailment model which of two descriptions fits the speaker."""

from collections.abc import Sequence
from contextlib import nullcontext

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from pvni.backbone import pass_tokens
from pvni.judges.base import DEFAULT_JUDGE, TOP_SCORE
from pvni.loading import choose_device, explained_failure, free_gpu_bytes
from pvni.packing import pack
from pvni.probes import TraitProbes
from pvni.types import Gate, PvniError

MAX_PAIR_TOKENS = 192
GPU_HEADROOM = 2


class NliJudge:
    """Any natural language inference model with an `entailment` label."""

    def __init__(self, name: str = DEFAULT_JUDGE, device: str = "auto", *, gate: Gate = nullcontext) -> None:
        self.name = name
        self._gate = gate
        with explained_failure(name):
            self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            model = AutoModelForSequenceClassification.from_pretrained(
                name, dtype=torch.float32, trust_remote_code=False
            )
        labels = {label.lower(): index for index, label in model.config.id2label.items()}
        if "entailment" not in labels:
            raise PvniError(f"{name} cannot judge: it is not an NLI model with an entailment label.")
        self._entailment = labels["entailment"]
        device = choose_device(device)
        if device.startswith("cuda") and free_gpu_bytes() < GPU_HEADROOM * model.get_memory_footprint():
            device = "cpu"
        if device == "cpu":
            pack(model)
        self._model = model.to(device).eval()

    def rate(self, trait: TraitProbes, texts: Sequence[str]) -> list[float | None]:
        """Rate each text by how much more it entails the high description than the low one."""
        odds = self.weigh([(text, trait.high, trait.low) for text in texts])
        return [TOP_SCORE * each if text.strip() else None for text, each in zip(texts, odds, strict=True)]

    def weigh(self, cases: Sequence[tuple[str, str, str]]) -> list[float]:
        """Give, for each text and two claims, the probability of the first claim over the second."""
        if not cases:
            return []
        encoded = self._tokenizer(
            [text for text, *claims in cases for _ in claims],
            [claim for _, *claims in cases for claim in claims],
            truncation=True,
            max_length=MAX_PAIR_TOKENS,
            split_special_tokens=True,
        )
        lengths = [len(tokens) for tokens in encoded["input_ids"]]
        waiting = sorted(range(len(lengths)), key=lambda row: -lengths[row])
        entailment = torch.zeros(len(lengths))
        while waiting:
            size = max(1, pass_tokens(self._model.device) // lengths[waiting[0]])
            rows, waiting = waiting[:size], waiting[size:]
            batch = {key: [column[row] for row in rows] for key, column in encoded.items()}
            inputs = self._tokenizer.pad(batch, return_tensors="pt").to(self._model.device)
            with self._gate(), torch.inference_mode():
                logits = self._model(**inputs).logits
            entailment[rows] = logits[:, self._entailment].cpu()
        return entailment.view(-1, 2).softmax(dim=1)[:, 0].tolist()
