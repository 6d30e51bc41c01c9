"""The model under measurement, and the one place where it is run."""

from collections.abc import Sequence
from contextlib import ExitStack, nullcontext, suppress
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256

import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from pvni.hooks import at_layer, decoder_blocks
from pvni.loading import load_chat_model
from pvni.packing import FINGERPRINT_VALUES
from pvni.steering import Steering, steer
from pvni.types import Gate, PvniError

# On a CPU a pass must stay short, since whoever shares the weights waits for it.
CPU_PASS_TOKENS = 256
GPU_PASS_TOKENS = 2048
PLAIN_ATTENTION = frozenset({"full_attention", "sliding_attention"})


def pass_tokens(device: torch.device) -> int:
    """Return the most new tokens that one forward pass may cover."""
    return CPU_PASS_TOKENS if device.type == "cpu" else GPU_PASS_TOKENS


@dataclass
class Pass:
    """What one forward pass gave."""

    hidden: list[torch.Tensor] = field(default_factory=list)
    """One (batch, tokens, width) tensor for each layer asked for, shallowest first."""
    logits: torch.Tensor = field(default_factory=lambda: torch.empty(0))


class _DeepEnough(Exception):  # noqa: N818 - It ends a pass early, and is no error.
    """Raised from a hook to skip the remaining layers."""


class Backbone:
    """A chat model whose weights may be shared with another thread, through `gate`."""

    def __init__(
        self,
        model: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        name: str,
        *,
        gate: Gate = nullcontext,
    ) -> None:
        if set(getattr(model.config, "layer_types", None) or ()) == {"linear_attention"}:
            raise PvniError(f"{name} is a pure state-space model, and pvni reads only transformers.")
        self.model = model
        self.tokenizer = tokenizer
        self.name = name
        self.gate = gate
        self.config = model.config.get_text_config()
        self._blocks = decoder_blocks(model)
        self._steering: Steering | None = None

    @classmethod
    def load(cls, name: str, device: str = "auto") -> "Backbone":
        """Load a model by its Hugging Face name or from a folder."""
        return cls(*load_chat_model(name, device), name)

    def steered(self, steering: Steering) -> "Backbone":
        """Return a view of the same weights whose every pass is steered."""
        view = copy(self)
        view._steering = steering if self._steering is None else self._steering + steering
        return view

    @property
    def depth(self) -> int:
        """Count the decoder blocks."""
        return len(self._blocks)

    @property
    def device(self) -> torch.device:
        """Return where the weights are."""
        return self.model.device

    @property
    def stop_tokens(self) -> list[int]:
        """List the tokens that end an answer."""
        declared = self.model.generation_config.eos_token_id
        tokens = [*(declared if isinstance(declared, list) else [declared]), self.tokenizer.eos_token_id]
        return sorted({token for token in tokens if isinstance(token, int)})

    @property
    def shares_prefixes(self) -> bool:
        """Tell whether the cache is plain keys and values, which can be split and joined by token."""
        return (
            self.model.is_backend_compatible()
            and self.config._attn_implementation.endswith(("sdpa", "eager"))
            and PLAIN_ATTENTION.issuperset(getattr(self.config, "layer_types", None) or ())
        )

    def fingerprint(self) -> str:
        """Identify the weights, so that a model retrained under the same name is seen to be new."""
        digest = sha256(f"{self.name} {self.model.dtype} {self.tokenizer.chat_template}".encode())
        for weight in self.model.parameters():
            digest.update(weight.detach().flatten()[:FINGERPRINT_VALUES].float().cpu().numpy().tobytes())
        if self._steering is not None:
            digest.update(bytes(f"layer {self._steering.layer}", "ascii") + self._steering.vector.tobytes())
        return digest.hexdigest()

    def check_length(self, tokens: int) -> None:
        """Refuse a text that the model's context cannot hold."""
        limit = getattr(self.config, "max_position_embeddings", None)
        if limit and tokens > limit:
            raise PvniError(f"A prompt and its answer take {tokens} tokens, but {self.name} holds {limit}.")

    def forward(self, layers: Sequence[int] = (), *, stop_early: bool = False, **inputs: object) -> Pass:
        """Run one pass inside the gate. Layer L is the output of block L-1."""
        result = Pass()

        def capture(layer: int, hidden: torch.Tensor) -> torch.Tensor:
            result.hidden.append(hidden.to(torch.float32, copy=True))
            if stop_early and layer == max(layers):
                raise _DeepEnough
            return hidden

        with self.gate(), torch.inference_mode(), ExitStack() as hooks:
            if self._steering is not None:
                hooks.enter_context(steer(self.model, self._steering))
            for layer in layers:
                hooks.enter_context(at_layer(self._blocks[layer - 1], partial(capture, layer)))
            with suppress(_DeepEnough):
                result.logits = self.model(**inputs, use_cache="cache" in inputs).logits
        if not all(hidden.isfinite().all() for hidden in result.hidden):
            raise PvniError(f"{self.name} overflows in {self.model.dtype}. Run it on the CPU instead.")
        return result
