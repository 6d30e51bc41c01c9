"""Sample answers in batches, and average their hidden states while decoding."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from pvni.backbone import Backbone
from pvni.batch_cache import bytes_per_token, prefill
from pvni.chat_format import encode_chat
from pvni.types import SEED_RANGE, Array, Message, Progress, PvniError, no_progress

TEMPERATURE = 0.7
TOP_K = 40
MAX_ROWS = 128
CPU_CACHE_BYTES = 1 << 30
GPU_CACHE_BYTES = 8 << 30
# Dropping finished rows copies the cache, so wait until only this share is still answering.
COMPACT_BELOW = 0.75


@dataclass(frozen=True, eq=False)
class Answer:
    """A sampled answer."""

    text: str
    tokens: list[int]
    activations: Array
    """The mean hidden state over the answer's tokens: one row a layer, shallowest first."""


def sample_answers(
    backbone: Backbone,
    conversations: Sequence[Sequence[Message]],
    layers: Sequence[int],
    max_tokens: int,
    *,
    seed: int = 0,
    streams: Sequence[int] | None = None,
    progress: Progress = no_progress,
) -> list[Answer]:
    """Answer each conversation. Its luck depends on the seed and its stream, by default its index."""
    prompts = [encode_chat(backbone.tokenizer, conversation) for conversation in conversations]
    if any(len(prompt) <= 1 for prompt in prompts):
        raise PvniError("A conversation is too short to answer.")
    backbone.check_length(max(map(len, prompts), default=0) + max_tokens)
    luck = [
        np.random.default_rng([seed % SEED_RANGE, stream]).random(max_tokens, dtype=np.float32)
        for stream in streams or range(len(prompts))
    ]
    waiting = sorted(range(len(prompts)), key=lambda index: -len(prompts[index]))
    answers: dict[int, Answer] = {}
    max_rows = MAX_ROWS if backbone.shares_prefixes else 1
    budget = CPU_CACHE_BYTES if backbone.device.type == "cpu" else GPU_CACHE_BYTES

    def report(step: int) -> None:
        progress("Answering", len(answers) * max_tokens + len(batch) * step, len(prompts) * max_tokens)

    while waiting:
        row_bytes = (len(prompts[waiting[0]]) + max_tokens) * bytes_per_token(backbone)
        batches = math.ceil(len(waiting) / max(1, min(max_rows, budget // row_bytes)))
        batch = waiting[: math.ceil(len(waiting) / batches)]  # Even batches are no more, and peak lower.
        try:
            draws = torch.from_numpy(np.stack([luck[index] for index in batch]))
            decoded = _decode(backbone, [prompts[index] for index in batch], layers, draws, report)
        except torch.OutOfMemoryError as error:
            if len(batch) == 1:
                raise PvniError(f"{backbone.name} ran out of GPU memory on a single answer.") from error
            max_rows = len(batch) // 2
            continue
        report(max_tokens)
        answers.update(zip(batch, decoded, strict=True))
        del waiting[: len(batch)]
    return [answers[index] for index in range(len(prompts))]


@torch.inference_mode()
def _decode(
    backbone: Backbone,
    prompts: list[list[int]],
    layers: Sequence[int],
    draws: torch.Tensor,
    report: Callable[[int], None],
) -> list[Answer]:
    """Decode one batch. Step 0 feeds each prompt's last token, and step N its answer's Nth."""
    device, max_tokens = backbone.device, draws.shape[1]
    report(0)
    cache = prefill(backbone, [prompt[:-1] for prompt in prompts], room=max_tokens + 1)
    lengths = torch.tensor([len(prompt) for prompt in prompts], device=device)
    width = int(lengths.max())
    unpadded = torch.arange(width + max_tokens, device=device) >= (width - lengths)[:, None]
    stop_tokens = torch.tensor(backbone.stop_tokens, dtype=torch.long, device=device)
    draws = draws.to(device)

    rows = torch.arange(len(prompts), device=device)
    fed = torch.tensor([prompt[-1] for prompt in prompts], device=device)
    answering = torch.ones_like(rows, dtype=torch.bool)
    tokens = torch.zeros_like(draws, dtype=torch.long)
    counts = torch.zeros_like(rows)
    sums = torch.zeros(len(prompts), len(layers), backbone.config.hidden_size, device=device)
    for step in range(max_tokens + 1):
        output = backbone.forward(
            layers,
            stop_early=step == max_tokens,
            input_ids=fed[:, None],
            position_ids=(lengths[rows] - 1 + step)[:, None],
            attention_mask=unpadded[rows, : width + step],
            cache=cache,
        )
        if step > 0:
            sums[rows[answering]] += torch.cat(output.hidden, dim=1)[answering]
            counts[rows[answering]] += 1
        if step == max_tokens:
            break
        logits = output.logits[:, -1].float()
        if step == 0:
            logits[:, stop_tokens] = -torch.inf  # An answer with no tokens would have no activation.
        fed = tokens[rows, step] = _pick(logits, draws[rows, step])
        answering &= ~torch.isin(fed, stop_tokens)
        if not answering.any():
            break
        if answering.sum() <= COMPACT_BELOW * len(rows):
            kept = answering.nonzero()[:, 0]
            cache.batch_select_indices(kept)
            rows, fed, answering = rows[kept], fed[kept], answering[kept]
        report(step)

    means = (sums / counts[:, None, None]).cpu().numpy()
    spoken = [row[:count] for row, count in zip(tokens.tolist(), counts.tolist(), strict=True)]
    return [
        Answer(str(backbone.tokenizer.decode(row, skip_special_tokens=True)).strip(), row, mean)
        for row, mean in zip(spoken, means, strict=True)
    ]


def _pick(logits: torch.Tensor, draws: torch.Tensor) -> torch.Tensor:
    """Sample a token a row from that row's own uniform draw, so that batching cannot change it."""
    best, candidates = logits.topk(min(TOP_K, logits.shape[-1]))
    cumulative = (best / TEMPERATURE).softmax(dim=-1).cumsum(dim=-1)
    choice = (cumulative[:, :-1] < draws[:, None]).sum(dim=-1, keepdim=True)
    return candidates.gather(1, choice)[:, 0]
