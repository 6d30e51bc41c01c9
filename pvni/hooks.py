"""Reach a decoder's hidden states, for the length of a `with` block."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from transformers import PreTrainedModel

from pvni.types import PvniError


def decoder_blocks(model: PreTrainedModel) -> torch.nn.ModuleList:
    """Find the model's stack of decoder blocks."""
    depth = model.config.get_text_config().num_hidden_layers
    for module in model.get_decoder().modules():
        if isinstance(module, torch.nn.ModuleList) and len(module) == depth:
            return module
    raise PvniError(f"Cannot find the decoder blocks of a {type(model).__name__}.")


@contextmanager
def at_layer(block: torch.nn.Module, visit: Callable[[torch.Tensor], torch.Tensor]) -> Iterator[None]:
    """Pass a block's output through `visit`, in forward passes made by this thread only."""
    owner = threading.get_ident()

    def hook(_block: torch.nn.Module, _inputs: object, output: object) -> object:
        if threading.get_ident() != owner:
            return output
        if isinstance(output, tuple):
            return (visit(output[0]), *output[1:])
        return visit(output) if isinstance(output, torch.Tensor) else output

    with block.register_forward_hook(hook):
        yield
