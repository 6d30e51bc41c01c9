"""Run several token sequences in one pass, with no padding.

They lie end to end, so the weights are read once for all, and each attends only to its own cache.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface, Cache, DynamicCache
from transformers.cache_utils import DynamicLayer
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from pvni.backbone import Backbone

ATTENTION = "by_row_sdpa"


@dataclass(eq=False)
class Row:
    """A sequence, and how many of its tokens are in its cache."""

    tokens: list[int]
    cache: Cache
    read: int
    logits: torch.Tensor = field(default_factory=lambda: torch.empty(0))
    """For the token after the last that was read."""

    @property
    def unread(self) -> int:
        """Count the tokens that are still to be fed."""
        return len(self.tokens) - self.read


def allow_rows(backbone: Backbone) -> bool:
    """Let the model take several rows in a pass, if its attention is plain. Other passes stay as they are."""
    if not (backbone.shares_prefixes and backbone.config._attn_implementation.endswith("sdpa")):
        return False
    if any(type(layer) is not DynamicLayer for layer in DynamicCache(config=backbone.config).layers):
        return False
    AttentionInterface.register(ATTENTION, _attend)
    AttentionMaskInterface.register(ATTENTION, sdpa_mask)
    backbone.model.set_attn_implementation(ATTENTION)
    return bool(backbone.config._attn_implementation == ATTENTION)


def feed(backbone: Backbone, shares: Sequence[tuple[Row, int]]) -> None:
    """Have each row read so many more tokens. Several rows need `allow_rows`."""
    device = backbone.device
    tokens = [token for row, count in shares for token in row.tokens[row.read : row.read + count]]
    inputs: dict[str, Any] = {"cache": shares[0][0].cache, "logits_to_keep": 1}
    if backbone.config._attn_implementation == ATTENTION:
        positions = [at for row, count in shares for at in range(row.read, row.read + count)]
        inputs = {
            "position_ids": torch.tensor([positions], device=device),
            "logits_to_keep": torch.tensor([*accumulate(count for _, count in shares)], device=device) - 1,
            "rows": [(row.cache, count, _mask(row.read, count, device)) for row, count in shares],
        }
    logits = backbone.forward(input_ids=torch.tensor([tokens], device=device), **inputs).logits[0]
    for (row, count), its_logits in zip(shares, logits, strict=True):
        row.read, row.logits = row.read + count, its_logits


def _mask(read: int, count: int, device: torch.device) -> torch.Tensor | None:
    """Give None where the attention's own causal rule is the right one."""
    if count == 1 or not read:
        return None
    return torch.ones(1, 1, count, read + count, dtype=torch.bool, device=device).tril(read)


def _attend(
    module: Any,  # noqa: ANN401 - Each architecture has an attention class of its own.
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    rows: Sequence[tuple[Cache, int, torch.Tensor | None]] = (),
    **options: Any,  # noqa: ANN401
) -> tuple[torch.Tensor, None]:
    if not rows:
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    outputs, start = [], 0
    for cache, count, mask in rows:
        queries, keys, values = (each[:, :, start : start + count] for each in (query, key, value))
        keys, values = cache.update(keys, values, module.layer_idx)
        outputs.append(sdpa_attention_forward(module, queries, keys, values, mask, **options)[0])
        start += count
    return torch.cat(outputs, dim=1), None
