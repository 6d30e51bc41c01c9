"""Keep conversations' keys and values between turns, so that only new tokens are read."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix

import torch
from transformers import DynamicCache, PreTrainedConfig
from transformers.cache_utils import DynamicLayer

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

    def resume(self, variant: str, prompt: list[int]) -> tuple[DynamicCache, int]:
        """Give a cache of the prompt's longest known beginning, under any key, and that length."""
        cache = DynamicCache(config=self._config)
        # The last token is always read again, since its logits are needed.
        matches = (
            (len(commonprefix([entry.tokens, prompt[:-1]])), entry)  # noqa: RUF071 - tokens, not paths
            for (its_variant, _), entry in self._entries.items()
            if its_variant == variant
        )
        length, best = max(matches, key=lambda match: match[0], default=(0, None))
        if best and length:
            for index, (keys, values) in enumerate(best.layers):
                cache.update(keys[..., :length, :], values[..., :length, :], index)
        return cache, length

    def store(self, variant: str, key: str, tokens: Sequence[int], cache: DynamicCache) -> None:
        """Keep the state after these tokens, unless it is of a kind that cannot be cut at any token."""
        layers = []
        for layer in cache.layers:
            if type(layer) is not DynamicLayer or layer.keys is None or layer.values is None:
                return
            layers.append((layer.keys, layer.values))
        size = sum(keys.nbytes + values.nbytes for keys, values in layers)
        if not 0 < size <= self._max_bytes:
            return
        self._entries[variant, key] = _Entry(list(tokens), layers, size)
        self._entries.move_to_end((variant, key))
        while self.size > self._max_bytes or len(self._entries) > MAX_ENTRIES:
            self._entries.popitem(last=False)
