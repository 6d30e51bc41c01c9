"""Check every model that the bot needs, and the GPU, without loading any weights."""

import asyncio
from pathlib import Path

from bot.errors import GreenroomError
from bot.operations.diagnosis import Diagnosis
from bot.settings import PREFIX, Settings
from persona_core import ChatRequest, ModelError
from pvni.types import PvniError

MODEL, AUDIT, ENCODING, JUDGE, GPU = "model", "audit model", "encoder", "audit judge", "gpu"
WEIGHT_SUFFIXES = {".safetensors", ".bin"}
ANSWER_SECONDS = 30
GIB = 1 << 30


async def check_models(settings: Settings) -> list[Diagnosis]:
    """Ask a remote model for a word, and read the others' descriptions."""
    remote = [await _remote(settings)] if settings.base_url else []
    return remote + await asyncio.to_thread(_local, settings)


async def _remote(settings: Settings) -> Diagnosis:
    from bot.models.remote import RemoteModel

    brief = {"model_timeout": min(settings.model_timeout, ANSWER_SECONDS), "model_retries": 0}
    try:
        model = RemoteModel(settings.model_copy(update=brief))
        try:
            await model.complete(ChatRequest([{"role": "user", "content": "Say hello."}], 8, temperature=0))
        finally:
            await model.close()
    except GreenroomError as error:
        return Diagnosis.failed(MODEL, str(error))
    except ModelError as error:
        return Diagnosis.failed(MODEL, f"{settings.model} did not answer: {error}.")
    return Diagnosis.ok(MODEL, f"{model.name} answers.")


def _local(settings: Settings) -> list[Diagnosis]:
    from bot.models.embedded import TRIAL_MODEL, default_model
    from bot.models.encoder import ENCODER
    from pvni.loading import choose_device

    try:
        device = choose_device(settings.device)
    except PvniError as error:
        return [
            Diagnosis.failed(
                GPU, f"{error} Set {PREFIX}DEVICE to one of them, or install a CUDA build of torch."
            )
        ]
    chat = settings.model or ("" if settings.base_url else default_model(device))
    found, sizes = [], []
    wanted = {} if settings.base_url else {MODEL: chat}
    if (backbone := settings.audit_model or chat) and backbone not in wanted.values():
        wanted[AUDIT] = backbone
    for part, name in wanted.items():
        diagnosis, size = _weights(part, name)
        found.append(diagnosis)
        sizes.append(size)
    if wanted.get(MODEL) == TRIAL_MODEL:
        advice = f"It is only for trying things out. Set {PREFIX}MODEL, or {PREFIX}BASE_URL, to a larger one."
        found.append(Diagnosis.warning(MODEL, advice))
    found.append(
        _helper(ENCODING, ENCODER, "The bot cannot start without it. Run it once with a connection.")
    )
    if not settings.audit_judge.startswith("openai:"):
        advice = f"Set {PREFIX}AUDIT_JUDGE to a Hugging Face model, or to its folder."
        found.append(_helper(JUDGE, settings.audit_judge.removeprefix("logprob:"), advice))
    return [*found, _gpu(device, sum(sizes))]


def _weights(part: str, name: str) -> tuple[Diagnosis, int]:
    from pvni.loading import model_bytes

    setting = f"{PREFIX}{'AUDIT_MODEL' if part == AUDIT else 'MODEL'}"
    try:
        size, place = model_bytes(name), _whereabouts(name)
    except PvniError as error:
        return _missing(part, error, f"Set {setting} to a Hugging Face chat model, or to its folder."), 0
    return Diagnosis.ok(part, f"{place} Its weights take {size / GIB:.1f} GiB."), size


def _helper(part: str, name: str, advice: str) -> Diagnosis:
    try:
        return Diagnosis.ok(part, _whereabouts(name))
    except PvniError as error:
        return _missing(part, error, advice)


def _missing(part: str, error: PvniError, advice: str) -> Diagnosis:
    """Only warn of what the audit needs, since chat works without one."""
    kind = Diagnosis.warning if part in (AUDIT, JUDGE) else Diagnosis.failed
    return kind(part, f"{str(error).rstrip('.')}. {advice}")


def _whereabouts(name: str) -> str:
    """Say whether a model's weights are here or can be fetched, or raise `PvniError`."""
    from huggingface_hub import is_offline_mode
    from transformers.utils.hub import cached_file

    from pvni.loading import explained_failure

    with explained_failure(name):
        config = cached_file(name, "config.json")
        if config and any(file.suffix in WEIGHT_SUFFIXES for file in Path(config).parent.iterdir()):
            return f"{name} was found."
        if not config or Path(name).is_dir() or is_offline_mode():
            raise OSError("its weights are missing")
    return f"{name} will be downloaded when it is first needed."


def _gpu(device: str, weights: int) -> Diagnosis:
    from bot.audit.instrument import GPU_HEADROOM
    from pvni.loading import free_gpu_bytes

    if not device.startswith("cuda"):
        return Diagnosis.ok(GPU, f"No CUDA device is used, so models in this process run on {device}.")
    free, needed = free_gpu_bytes() / GIB, GPU_HEADROOM * weights / GIB
    if free >= needed:
        return Diagnosis.ok(GPU, f"{free:.1f} GiB is free, and about {needed:.1f} is needed.")
    return Diagnosis.warning(
        GPU,
        f"Only {free:.1f} GiB is free, and about {needed:.1f} is needed. Unless the running bot holds "
        "the rest, choose a smaller model, or lower vLLM's --gpu-memory-utilization.",
    )
