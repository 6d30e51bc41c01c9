"""A key-value cache for decoding a batch, filled from prefixes that were computed once."""

from collections.abc import Sequence

import torch
from transformers import Cache, DynamicCache
from transformers.cache_utils import DynamicLayer

from pvni.backbone import Backbone
from pvni.prefix_tree import PrefixTree, walk


class ReservedLayer(DynamicLayer):
    """One layer's cache, with its room reserved: the stock layer copies itself at every step."""

    def __init__(self, keys: torch.Tensor, values: torch.Tensor, filled: int) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.is_initialized = True
        self.device = keys.device
        self.key_room, self.value_room = keys, values
        self._expose(filled)

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: object, **kwargs: object
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Append the new tokens in place."""
        start = self.get_seq_length()
        end = start + key_states.shape[2]
        self.key_room[:, :, start:end] = key_states
        self.value_room[:, :, start:end] = value_states
        return self._expose(end)

    def batch_select_indices(self, indices: torch.Tensor) -> None:
        """Keep only the given rows, in the room that is already reserved."""
        self.key_room, self.value_room = (
            room[: len(indices)].copy_(room[indices]) for room in (self.key_room, self.value_room)
        )
        self._expose(self.get_seq_length())

    def _expose(self, filled: int) -> tuple[torch.Tensor, torch.Tensor]:
        self.keys, self.values = self.key_room[:, :, :filled], self.value_room[:, :, :filled]
        return self.keys, self.values


def prefill(backbone: Backbone, prompts: Sequence[Sequence[int]], room: int) -> Cache:
    """Cache the prompts, one a row and padded on the left, with room for that many more tokens."""
    tree = PrefixTree(prompts)
    if not backbone.shares_prefixes:  # Then a batch is one prompt, in the model's own kind of cache.
        return [stretch.cache for stretch in walk(backbone, tree)][-1]
    width = max(map(len, prompts))
    layers: list[ReservedLayer] = []
    for stretch in walk(backbone, tree):
        layers = layers or _reserved(stretch.cache, len(prompts), width, room)
        for row, path in enumerate(tree.paths):
            if path[-1] not in stretch.nodes:
                continue
            slots = torch.tensor([stretch.slots[node] for node in path], device=backbone.device)
            for layer, (keys, values, _) in zip(layers, stretch.cache, strict=True):
                layer.key_room[row, :, width - len(path) : width] = keys[0, :, slots]
                layer.value_room[row, :, width - len(path) : width] = values[0, :, slots]
    return Cache(layers=[*layers])


def _reserved(like: DynamicCache, rows: int, filled: int, room: int) -> list[ReservedLayer]:
    """Take the room in one block, which goes back to the system. Each thread would hoard smaller ones."""
    parts = [part for keys, values, _ in like for part in (keys, values)]
    shapes = [torch.Size((rows, part.shape[1], filled + room, part.shape[3])) for part in parts]
    sizes = [shape.numel() for shape in shapes]
    rooms = list(map(torch.Tensor.view, parts[0].new_zeros(sum(sizes)).split(sizes), shapes))
    return [ReservedLayer(*pair, filled) for pair in zip(rooms[::2], rooms[1::2], strict=True)]


def bytes_per_token(backbone: Backbone) -> int:
    """Estimate what one token of one row takes in the cache."""
    config = backbone.config
    heads = getattr(config, "num_attention_heads", 1)
    head_width = getattr(config, "head_dim", None) or config.hidden_size // heads
    cached_heads = getattr(config, "num_key_value_heads", None) or heads
    return int(2 * backbone.depth * cached_heads * head_width * backbone.model.dtype.itemsize)
