"""A chat model that runs in this process, through transformers."""

import asyncio
import threading
from collections.abc import Sequence
from copy import copy
from functools import partial
from hashlib import sha256
from random import Random

import numpy as np
import torch

from bot.errors import GreenroomError
from bot.models.batching import Batcher, Job
from bot.models.curbs import OPENINGS_WORN, UNSPOKEN, Curbs
from bot.models.sampling import Sampler
from bot.models.sharing import ChatFirstLock
from bot.models.streams import Candour
from bot.settings import PREFIX, Settings
from persona_core.model import ChatRequest, Completion, ContextOverflowError, ModelError
from pvni.backbone import Backbone
from pvni.chat_format import encode_chat, encode_text
from pvni.loading import choose_device
from pvni.packing import parameter_count
from pvni.steering import Steering
from pvni.types import PvniError

GPU_MODEL = "Qwen/Qwen2.5-7B-Instruct"
TRIAL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
# 14.2 GiB of weights, the prefix cache, and the audit's batches.
GPU_MODEL_ROOM = 18 << 30
SMALL_MODEL_PARAMETERS = 3_000_000_000
MAX_QUEUED_REQUESTS = 32


def default_model(device: str) -> str:
    """Name the model to use when none is set."""
    device = choose_device(device)
    if device.startswith("cuda"):
        # Its whole memory, since a choice that followed free memory would change from start to start.
        room = torch.cuda.mem_get_info(device)[1]
    else:
        room = torch.mps.recommended_max_memory() if device == "mps" else 0
    return GPU_MODEL if room >= GPU_MODEL_ROOM else TRIAL_MODEL


class EmbeddedModel:
    """Answers requests in batches, off the event loop, and lends its weights to the audit."""

    def __init__(self, backbone: Backbone, context_tokens: int, timeout: float) -> None:
        self.name = backbone.name
        limit = getattr(backbone.config, "max_position_embeddings", None) or context_tokens
        self.context_tokens: int = min(context_tokens, limit)
        self.is_small: bool = parameter_count(backbone.model) < SMALL_MODEL_PARAMETERS
        self._backbone = backbone
        self._unspoken = [
            token
            for piece, token in backbone.tokenizer.get_vocab().items()
            if UNSPOKEN.intersection(piece) and token not in backbone.stop_tokens
        ]
        self._variant = ""
        self._timeout = timeout
        self._lock = ChatFirstLock()
        self._candour = Candour()
        self._batcher = Batcher(backbone, self._lock)

    @classmethod
    def load(cls, settings: Settings) -> "EmbeddedModel":
        """Download and load the weights. This blocks."""
        backbone = Backbone.load(settings.model or default_model(settings.device), settings.device)
        return cls(backbone, settings.context_tokens, settings.model_timeout)

    async def close(self) -> None:
        """Wait for the thread to end."""
        await asyncio.to_thread(self._batcher.close)

    def backbone(self, cancelled: threading.Event) -> Backbone:
        """Give the unsteered weights, for an audit in another thread that gives way to chat."""
        gate = partial(self._lock.for_audit, cancelled)
        return Backbone(self._backbone.model, self._backbone.tokenizer, self.name, gate=gate)

    def steered(self, layer: int, vector: Sequence[float]) -> "EmbeddedModel":
        """Give a view of the same weights and queue, whose every pass is steered."""
        push = np.asarray(vector, dtype=np.float32)
        if not 1 <= layer <= self._backbone.depth or push.shape != (self._backbone.config.hidden_size,):
            raise GreenroomError(f"This steering direction was not calibrated on {self.name}.")
        view = copy(self)
        view._backbone = self._backbone.steered(Steering(layer, push))
        view._variant = f"{self._variant}/{layer}:{sha256(push.tobytes()).hexdigest()}"
        return view

    def count_tokens(self, text: str) -> int:
        """Count the text's tokens. Any thread may call this."""
        return len(encode_text(self._backbone.tokenizer, text))

    async def complete(self, request: ChatRequest) -> Completion:
        """Answer the request. On a timeout or a cancellation, work stops after the current pass."""
        if self._lock.chat_requests >= MAX_QUEUED_REQUESTS:
            raise ModelError("the model has too many messages waiting")
        try:
            with self._lock.chat_queued():
                async with asyncio.timeout(self._timeout):
                    job = await asyncio.to_thread(self._job, request)
                    answer = await asyncio.wrap_future(self._batcher.submit(job))
        except TimeoutError:
            raise ModelError(
                f"the model gave no answer in {self._timeout:g} seconds ({PREFIX}MODEL_TIMEOUT)"
            ) from None
        except torch.OutOfMemoryError as error:
            raise ModelError(f"the GPU ran out of memory; lower {PREFIX}CONTEXT_TOKENS") from error
        except PvniError:
            # A template's own error may quote a message.
            raise ModelError("the model's chat template refused the conversation") from None
        except (RuntimeError, FloatingPointError) as error:
            raise ModelError(f"the model failed while it ran ({type(error).__name__})") from error
        text = self._decoded(answer)
        self._candour.note(request, text)
        read = sum(map(len, job.prompts.values()))
        return Completion(text, truncated=len(answer) == job.limit, tokens=(read, len(answer)))

    def _job(self, request: ChatRequest) -> Job:
        backbone, tokenizer = self._backbone, self._backbone.tokenizer
        prompt = encode_chat(tokenizer, request.messages)
        # The engine's count leaves out what the template adds, so the answer may get less room.
        limit = min(request.max_tokens, self.context_tokens - len(prompt))
        if limit <= request.max_tokens // 2:
            raise ContextOverflowError("the prompt is longer than the model's context")
        prompts = {request.cache_key: prompt}
        if request.contrast and self.is_small:
            prompts[f"contrast:{request.cache_key}"] = encode_chat(tokenizer, request.contrast)
        curbs = self._curbs(request, prompt) if self.is_small and request.json_schema is None else None
        luck = Random(request.seed)  # noqa: S311 - It samples words, and guards nothing.
        sampler = Sampler(backbone.stop_tokens, request.temperature, curbs, luck)

        def tell(answer: list[int]) -> None:
            if listener := self._candour.listener(request):
                listener(self._decoded(answer))

        return Job(backbone, self._variant, prompts, limit, sampler, tell)

    def _curbs(self, request: ChatRequest, prompt: list[int]) -> Curbs:
        tokenizer = self._backbone.tokenizer
        replies = [turn["content"] for turn in request.messages if turn["role"] == "assistant"]
        return Curbs(
            prompt,
            quotable_from=len(prompt) - self.count_tokens(request.messages[-1]["content"]),
            openings=[
                token for reply in replies[-OPENINGS_WORN:] for token in encode_text(tokenizer, reply)[:1]
            ],
            spelling=lambda token: str(tokenizer.convert_ids_to_tokens(token)),
            barred=self._unspoken,
        )

    def _decoded(self, tokens: list[int]) -> str:
        text = str(self._backbone.tokenizer.decode(tokens, skip_special_tokens=True))
        return text.rstrip("\N{REPLACEMENT CHARACTER}")
