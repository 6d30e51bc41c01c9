"""Keep conversations' keys and values between turns, so that only new tokens are read."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix

import torch
from transformers import Cache, DynamicCache, PreTrainedConfig
from transformers.cache_utils import DynamicLayer

from pvni.batch_cache import ReservedLayer

MAX_BYTES = 1 << 30
MAX_ENTRIES = 256


@dataclass(frozen=True)
class _Entry:
    tokens: list[int]
    layers: list[tuple[torch.Tensor, torch.Tensor]]
    size: int


class PrefixCache:
    """The latest state under each key, with the least recently stored dropped first. For one thread.

    A `variant` names how the weights were steered. States never pass from one variant to another.
    """

    def __init__(self, config: PreTrainedConfig, max_bytes: int = MAX_BYTES) -> None:
        self._config = config
        self._max_bytes = max_bytes
        self._entries: OrderedDict[tuple[str, str], _Entry] = OrderedDict()

    @property
    def size(self) -> int:
        """The bytes that are held."""
        return sum(entry.size for entry in self._entries.values())

    def resume(self, variant: str, prompt: list[int], room: int = 0) -> tuple[Cache, int]:
        """Give a cache of the prompt's longest known beginning, under any key, and that length.

        It can take the rest of the prompt, and `room` more tokens.
        """
        # The last token is always read again, since its logits are needed.
        matches = (
            (len(commonprefix([entry.tokens, prompt[:-1]])), entry)  # noqa: RUF071 - tokens, not paths
            for (its_variant, _), entry in self._entries.items()
            if its_variant == variant
        )
        length, best = max(matches, key=lambda match: match[0], default=(0, None))
        if best is None:
            return DynamicCache(config=self._config), 0

        def reserved(known: torch.Tensor) -> torch.Tensor:
            space = known.new_empty(*known.shape[:2], len(prompt) + room, known.shape[3])
            space[..., :length, :] = known[..., :length, :]
            return space

        layers = [ReservedLayer(reserved(keys), reserved(values), length) for keys, values in best.layers]
        return Cache(layers=[*layers]), length

    def store(self, variant: str, key: str, tokens: Sequence[int], cache: Cache) -> None:
        """Keep the state after these tokens, unless it is of a kind that cannot be cut at any token."""
        layers = []
        for layer in cache.layers:
            if not isinstance(layer, DynamicLayer) or type(layer) not in {DynamicLayer, ReservedLayer}:
                return
            if layer.keys is None or layer.values is None:
                return
            layers.append((layer.keys, layer.values))
        size = sum(each.untyped_storage().nbytes() for layer in layers for each in layer)
        if not 0 < size <= self._max_bytes:
            return
        self._entries[variant, key] = _Entry(list(tokens), layers, size)
        self._entries.move_to_end((variant, key))
        while self.size > self._max_bytes or len(self._entries) > MAX_ENTRIES:
            self._entries.popitem(last=False)
