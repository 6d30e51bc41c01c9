"""Load Hugging Face models onto a fitting device, in a fitting precision."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from pvni.packing import pack
from pvni.types import PvniError

HALF_PRECISION_BYTES = 2


def choose_device(device: str = "auto") -> str:
    """Resolve `auto` to the best device present, and check that any other choice is present."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    usable = [name for name, found in present.items() if found]
    if device == "auto":
        return usable[0]
    if device.partition(":")[0] not in usable:
        raise PvniError(f"The device {device!r} is not available. Choose from: auto, {', '.join(usable)}.")
    return device


def free_gpu_bytes() -> int:
    """Return the free memory of the CUDA device, or 0 without one."""
    return torch.cuda.mem_get_info()[0] if torch.cuda.is_available() else 0


def fitting_precision(device: str) -> torch.dtype:
    """Choose the precision that runs fastest on a device."""
    if device == "cpu":
        return torch.float32  # Most CPUs only emulate half precision, several times slower.
    if device.startswith("cuda") and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.bfloat16
    return torch.float16


def load_chat_model(name: str, device: str = "auto") -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """Load a chat model and its tokenizer, by Hugging Face name or from a folder."""
    device = choose_device(device)
    with explained_failure(name):
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        if not tokenizer.chat_template:
            raise PvniError(f"{name} has no chat template. Choose a chat or instruct model.")
        # Left to itself, transformers uses fused attention (sdpa) wherever the architecture allows it.
        model = AutoModelForCausalLM.from_pretrained(
            name, dtype="auto" if device == "cpu" else fitting_precision(device), trust_remote_code=False
        )
        if device == "cpu":
            pack(model)
        torch.nn.Module.to(model, device)
    return model.eval(), tokenizer


def model_bytes(name: str) -> int:
    """Work out the size of a model's weights in half precision, without downloading them."""
    with explained_failure(name):
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        with torch.device("meta"):
            model = AutoModelForCausalLM.from_config(config)
    return HALF_PRECISION_BYTES * sum(int(weight.numel()) for weight in model.parameters())


@contextmanager
def explained_failure(name: str) -> Iterator[None]:
    """Turn a failure to load a model into one that names the model and the cause."""
    if name.startswith((".", "/")) and not Path(name).is_dir():
        raise PvniError(f"Cannot load the model {name}: there is no such folder.")
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise PvniError(f"{name} does not fit in the GPU's memory. Choose a smaller model.") from error
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise PvniError(f"Cannot load the model {name}: {cause}") from error
