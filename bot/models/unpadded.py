"""Run the encoder on many texts, with padding only in attention, which is a small part of the work."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import torch


def layer_means(bert: Any, texts: Sequence[Sequence[int]]) -> Iterator[torch.Tensor]:  # noqa: ANN401
    """Give, for each layer of a `BertModel` with GELU in turn, the mean of each text's tokens."""
    lengths = torch.tensor([len(tokens) for tokens in texts])
    positions = torch.arange(max(map(len, texts))).expand(len(texts), -1)
    real = positions < lengths[:, None]
    # The tokens lie end to end. This lays them out a text to a row, with the first token as padding.
    grid = (positions + (lengths.cumsum(0) - lengths)[:, None]) * real
    tokens = torch.tensor([[*chain.from_iterable(texts)]])
    hidden = bert.embeddings(tokens, torch.zeros_like(tokens), positions[real][None])[0]
    for layer in bert.encoder.layer:
        hidden = layer.attention.output(_attend(layer.attention.self, hidden, grid, real), hidden)
        hidden = layer.output(_gelu(layer.intermediate.dense(hidden)), hidden)
        yield torch.segment_reduce(hidden, "mean", lengths=lengths)


def _attend(attention: Any, hidden: torch.Tensor, grid: torch.Tensor, real: torch.Tensor) -> torch.Tensor:  # noqa: ANN401
    query, key, value = (
        project(hidden)[grid].unflatten(2, (attention.num_attention_heads, -1)).transpose(1, 2)
        for project in (attention.query, attention.key, attention.value)
    )
    mixed = torch.nn.functional.scaled_dot_product_attention(query, key, value, real[:, None, None])
    return mixed.transpose(1, 2)[real].flatten(1)


def _gelu(inputs: torch.Tensor) -> torch.Tensor:
    """Apply GELU. Torch's own keeps a compiled kernel for each size of batch, so memory grows."""
    return torch.erf(inputs / 2**0.5).add_(1).mul_(inputs).mul_(0.5)
