"""Run many token sequences so that each shared prefix is computed once, with no padding.

The sequences form a tree of tokens. In depth-first order it is one long row, cut into passes, and a
mask lets each token see only its ancestors. Between passes the cache keeps just the current branch.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from transformers import DynamicCache

from pvni.backbone import Backbone, Pass, pass_tokens

ROOT = -1


class PrefixTree:
    """Token sequences merged by prefix. Nodes are numbered depth first."""

    def __init__(self, sequences: Sequence[Sequence[int]], *, share: bool = True) -> None:
        self.tokens: list[int] = []
        self.parents: list[int] = []
        self.positions: list[int] = []
        self.paths: list[list[int]] = [[] for _ in sequences]
        """The nodes of each sequence, in the order given."""
        previous: list[int] = []
        for index in sorted(range(len(sequences)), key=lambda index: list(sequences[index])):
            path = self.paths[index]
            for node, token in zip(previous if share else [], sequences[index], strict=False):
                if self.tokens[node] != token:
                    break
                path.append(node)
            for token in sequences[index][len(path) :]:
                self.parents.append(path[-1] if path else ROOT)
                self.positions.append(len(path))
                path.append(len(self.tokens))
                self.tokens.append(token)
            previous = path

    def ancestors(self, node: int) -> list[int]:
        """List the nodes before this one in its sequence."""
        found = []
        while (node := self.parents[node]) != ROOT:
            found.append(node)
        return found[::-1]


@dataclass(frozen=True)
class Stretch:
    """One pass over consecutive nodes. Its cache is valid until the next pass."""

    nodes: range
    output: Pass
    cache: DynamicCache
    slots: dict[int, int]
    """Where the cache holds each of these nodes and their ancestors."""


def walk(
    backbone: Backbone, tree: PrefixTree, *, stop_at: int | None = None, logits_at: Collection[int] = ()
) -> Iterator[Stretch]:
    """Run the tree as far as the layer `stop_at`, or to the top with logits for the given nodes."""
    backbone.check_length(max(map(len, tree.paths), default=0))
    device, packed = backbone.device, backbone.shares_prefixes
    cache = DynamicCache()
    slots: dict[int, int] = {}
    for nodes in _passes(tree, pass_tokens(device), packed=packed):
        branch = tree.ancestors(nodes.start)
        if not branch:
            cache = DynamicCache() if packed else DynamicCache(config=backbone.config)
        elif packed:
            kept = torch.tensor([slots[node] for node in branch], device=device)
            cache = DynamicCache((keys[:, :, kept], values[:, :, kept]) for keys, values, _ in cache)
        slots = {node: slot for slot, node in enumerate([*branch, *nodes])}
        wanted = [node - nodes.start for node in nodes if node in logits_at]
        output = backbone.forward(
            [] if stop_at is None else [stop_at],
            stop_early=stop_at is not None,
            input_ids=torch.tensor([tree.tokens[nodes.start : nodes.stop]], device=device),
            position_ids=torch.tensor([tree.positions[nodes.start : nodes.stop]], device=device),
            attention_mask=_masks(backbone, tree, nodes, slots) if packed else None,
            cache=cache,
            logits_to_keep=torch.tensor(wanted, device=device) if wanted else 1,
        )
        yield Stretch(nodes, output, cache, slots)


def _passes(tree: PrefixTree, size: int, *, packed: bool) -> Iterator[range]:
    """Cut the row into passes. Unpacked, a pass never spans two sequences."""
    starts = [0] if packed else [node for node, parent in enumerate(tree.parents) if parent == ROOT]
    for first, end in pairwise([*starts, len(tree.tokens)]):
        for start in range(first, end, size):
            yield range(start, min(start + size, end))


def _masks(
    backbone: Backbone, tree: PrefixTree, nodes: range, slots: dict[int, int]
) -> torch.Tensor | dict[str, torch.Tensor]:
    """Let each node attend to itself and its ancestors, within the model's window if it has one."""
    visible = torch.zeros(len(nodes), len(slots), dtype=torch.bool)
    for row, node in enumerate(nodes):
        parent = tree.parents[node]
        if parent in nodes:
            visible[row] = visible[parent - nodes.start]
        elif parent != ROOT:
            visible[row, : slots[parent] + 1] = True
        visible[row, slots[node]] = True

    def additive(allowed: torch.Tensor) -> torch.Tensor:
        dtype = backbone.model.dtype
        mask = torch.zeros(allowed.shape, dtype=dtype).masked_fill(~allowed, torch.finfo(dtype).min)
        return mask[None, None].to(backbone.device)

    window = getattr(backbone.config, "sliding_window", None)
    layer_types = getattr(backbone.config, "layer_types", None)
    if not window or (layer_types and "sliding_attention" not in layer_types):
        return additive(visible)
    positions = torch.tensor([tree.positions[node] for node in slots])
    sliding = additive(visible & (positions[-len(nodes) :, None] - positions < window))
    return {"full_attention": additive(visible), "sliding_attention": sliding} if layer_types else sliding
