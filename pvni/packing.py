"""Hold a CPU model's weights in 16 bits, and go on computing in 32.

Decoding is bound by reading the weights, so half the bytes is about twice the speed. Chat models are
published in 16 bits, which makes this all but exact, where 8 bits would move the activations.
"""

import torch
from torch import nn
from transformers import PreTrainedModel

FINGERPRINT_VALUES = 64
# These only call their linear layers. Others may read a layer's weights themselves.
ARCHITECTURES = frozenset({"bart", "bert", "llama", "mistral", "qwen2", "qwen3"})


class PackedLinear(nn.Module):
    """A linear layer, laid out for FBGEMM. Its `weight` keeps only the values that identify the model."""

    def __init__(self, linear: nn.Linear, *, tied: bool) -> None:
        super().__init__()
        sample = linear.weight.detach().flatten()[:FINGERPRINT_VALUES]
        self.weight = linear.weight if tied else nn.Parameter(sample)
        self.bias = linear.bias
        self.hidden_values = linear.weight.numel() - self.weight.numel()
        bias = None if linear.bias is None else _own_copy(linear.bias)
        self._packed = torch.ops.quantized.linear_prepack_fp16(linear.weight.detach().float(), bias)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        """Apply the layer. No gradient flows through it."""
        outputs: torch.Tensor = torch.ops.quantized.linear_dynamic_fp16(inputs, self._packed)
        return outputs


def pack(model: PreTrainedModel) -> None:
    """Make a model on the CPU compute in 32 bits, packing it where the processor and the model allow."""
    if model.config.model_type in ARCHITECTURES and "fbgemm" in torch.backends.quantized.supported_engines:
        embeddings = model.get_input_embeddings().weight
        for name, module in list(model.named_modules()):
            if type(module) is nn.Linear:
                model.set_submodule(name, PackedLinear(module, tied=module.weight is embeddings))
    for tensor in (*model.parameters(), *model.buffers()):
        if tensor.is_floating_point():
            tensor.data = _own_copy(tensor)
    model.config.dtype = torch.float32


def parameter_count(model: PreTrainedModel) -> int:
    """Count a model's parameters, packed or not."""
    hidden = sum(module.hidden_values for module in model.modules() if isinstance(module, PackedLinear))
    return int(model.num_parameters()) + hidden


def _own_copy(tensor: torch.Tensor) -> torch.Tensor:
    """Copy a tensor out of its file, which stays in memory for as long as any tensor points into it."""
    return tensor.detach().to(torch.float32, copy=True)
