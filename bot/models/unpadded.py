"""Run the encoder on texts laid end to end. On short ones, each step's overhead counts, so they are few."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import torch
from torch.nn.functional import layer_norm, scaled_dot_product_attention


def join_projections(bert: Any) -> None:  # noqa: ANN401
    """Give each layer one projection for query, key and value. Only `layer_states` can then run it."""
    for layer in bert.encoder.layer:
        attention = layer.attention.self
        parts = [attention.query, attention.key, attention.value]
        attention.joined = torch.nn.Linear(parts[0].in_features, 3 * parts[0].out_features, device="meta")
        attention.joined.weight = torch.nn.Parameter(torch.cat([part.weight for part in parts]))
        attention.joined.bias = torch.nn.Parameter(torch.cat([part.bias for part in parts]))
        del attention.query, attention.key, attention.value


def layer_states(bert: Any, texts: Sequence[Sequence[int]]) -> Iterator[torch.Tensor]:  # noqa: ANN401
    """Give, for each layer of a joined `BertModel` with GELU in turn, a row for each token."""
    lengths = [len(tokens) for tokens in texts]
    tokens = torch.tensor([[*chain.from_iterable(texts)]])
    positions = torch.tensor([[*chain.from_iterable(map(range, lengths))]])
    hidden = bert.embeddings(tokens, torch.zeros_like(tokens), positions)[0]
    for layer in bert.encoder.layer:
        hidden = _add(layer.attention.output, _attend(layer.attention.self, hidden, lengths), hidden)
        hidden = _add(layer.output, _gelu(layer.intermediate.dense(hidden)), hidden)
        yield hidden


def _attend(attention: Any, hidden: torch.Tensor, lengths: list[int]) -> torch.Tensor:  # noqa: ANN401
    projected = attention.joined(hidden).view(len(hidden), 3, 1, attention.num_attention_heads, -1)
    texts = projected.permute(1, 2, 3, 0, 4).split_with_sizes(lengths, dim=3)
    mixed = [scaled_dot_product_attention(*text.unbind()).transpose(1, 2) for text in texts]
    return torch.cat(mixed, dim=1).view_as(hidden)


def _add(output: Any, inputs: torch.Tensor, hidden: torch.Tensor) -> torch.Tensor:  # noqa: ANN401
    norm = output.LayerNorm
    return layer_norm(
        output.dense(inputs).add_(hidden), norm.normalized_shape, norm.weight, norm.bias, norm.eps
    )


def _gelu(inputs: torch.Tensor) -> torch.Tensor:
    """Apply GELU. On contiguous rows, torch keeps a compiled kernel for each size, so memory grows."""
    return torch.nn.functional.gelu(inputs.T).T
