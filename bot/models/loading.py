"""Open the models that the settings ask for. A model's library is imported only when it is needed."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Protocol, TypeVar

from bot.errors import GreenroomError
from bot.models.audition import AuditionedAppraiser
from bot.models.embedder import SharedEmbedder
from bot.models.slots import FairSlots
from bot.settings import Settings
from persona_core import Appraiser, ChatModel, ClassifierAppraiser, Engine, Method, ModelAppraiser, Trigger
from persona_core.engine import DEFAULT_REPLY_TOKENS
from persona_core.safety.concerns import Detector
from persona_core.safety.detector import ClassifierDetector
from pvni.types import PvniError

if TYPE_CHECKING:
    from bot.memory.meanings import Embedder
    from bot.models.classifier import HeadClassifier
    from bot.models.embedded import EmbeddedModel
    from bot.models.encoder import SentenceEncoder
    from bot.models.remote import RemoteModel

SMALL_MODEL_REPLY_TOKENS = 48
# In a longer history, a small model imitates the talk and loses the character.
SMALL_MODEL_HISTORY_TOKENS = 640
EMBEDDED_REPLIES = 8


class _Closable(Protocol):
    async def close(self) -> None: ...


Loaded = TypeVar("Loaded", bound=_Closable)
SharedEncoder = Callable[[], "SentenceEncoder"]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Models:
    """The engine, its weights where they are in this process, memory's embedder, and the detector."""

    engine: Engine
    embedded: "EmbeddedModel | None"
    embedder: "Embedder"
    _detector: Detector | None = None
    slots: FairSlots = field(default_factory=FairSlots)

    @property
    def detector(self) -> Detector:
        """What reads messages and replies for concerns."""
        if self._detector is None:
            raise RuntimeError("These models were opened without chat, so they have no detector.")
        return self._detector

    def steered_engine(self, layer: int, vector: Sequence[float]) -> Engine:
        """Give an engine whose thought and speech are steered. A remote model cannot be."""
        if self.embedded is None:
            return self.engine
        return self.engine.using(self.embedded.steered(layer, vector))


@asynccontextmanager
async def open_models(
    settings: Settings, *, chat: bool = True, wrap: Callable[[ChatModel], ChatModel] | None = None
) -> AsyncIterator[Models]:
    """Load the chat model, and for chat the classifiers too, or raise `GreenroomError`.

    Every request goes through what `wrap` makes of the model, the appraiser's too.
    """
    async with AsyncExitStack() as stack:
        embedded = None if settings.base_url else await _open(lambda: _embedded_model(settings), stack)
        model: ChatModel = embedded or await _open(lambda: _remote_model(settings), stack)
        model = wrap(model) if wrap else model
        log.info("The chat model is %s (%s).", model.name, "embedded" if embedded else "remote")
        small = embedded is not None and embedded.is_small
        encoder = cache(_encoder)
        detector = await _open_detector(settings, encoder, stack) if chat else None
        by_model = ModelAppraiser(model, settings.appraisal_votes)
        appraiser: Appraiser = by_model
        if chat and settings.appraiser != "model":
            by_classifier = ClassifierAppraiser(await _open(lambda: _appraisal_classifier(encoder), stack))
            if settings.appraiser == "classifier" or small:
                appraiser = by_classifier
            else:
                appraiser = AuditionedAppraiser(by_model, by_classifier)
                await stack.enter_async_context(appraiser.auditioning())
        reply_tokens = settings.reply_tokens or (SMALL_MODEL_REPLY_TOKENS if small else DEFAULT_REPLY_TOKENS)
        embedder = await _open(lambda: SharedEmbedder(encoder), stack)
        learned = chat and settings.trigger == "learned"
        trigger = await _open_trigger(encoder, stack) if learned else Trigger()
        # A reply also spends time on its context and its checks, during which another can have the model.
        replies = EMBEDDED_REPLIES if embedded else 2 * settings.model_concurrency
        engine = Engine(model, appraiser, reply_tokens, trigger=trigger, method=_method(settings, small))
        yield Models(engine, embedded, embedder, detector, FairSlots(replies, settings.model_timeout))


def _method(settings: Settings, small: bool) -> Method:
    history_tokens = settings.history_tokens or (SMALL_MODEL_HISTORY_TOKENS if small else None)
    # A small model answers its own written thought instead of the member.
    monologue = settings.monologue or ("unwritten" if small else "triggered")
    return Method(monologue, history_tokens=history_tokens, suggestible=small)


@asynccontextmanager
async def open_detector(settings: Settings) -> AsyncIterator[Detector]:
    """Load the detector alone, as chat would have it."""
    async with AsyncExitStack() as stack:
        yield await _open_detector(settings, _encoder, stack)


async def _open_detector(settings: Settings, encoder: SharedEncoder, stack: AsyncExitStack) -> Detector:
    own = await _open_own_detector(encoder, stack)
    if settings.moderation_url is None:
        return own
    from bot.models.moderation import ModeratedDetector

    return await _open(lambda: ModeratedDetector(own, settings), stack)


async def _open_own_detector(encoder: SharedEncoder, stack: AsyncExitStack) -> Detector:
    return await asyncio.to_thread(
        ClassifierDetector, await _open(lambda: _safety_classifier(encoder), stack)
    )


async def _open_trigger(encoder: SharedEncoder, stack: AsyncExitStack) -> Trigger:
    return Trigger(await _open(lambda: _trigger_classifier(encoder), stack))


async def _open(load: Callable[[], Loaded], stack: AsyncExitStack) -> Loaded:
    try:
        loaded = await asyncio.to_thread(load)
    except PvniError as error:
        raise GreenroomError(str(error)) from error
    except (RuntimeError, MemoryError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise GreenroomError(f"Cannot load a model: {cause}") from error
    stack.push_async_callback(loaded.close)
    return loaded


def _embedded_model(settings: Settings) -> "EmbeddedModel":
    from bot.models.embedded import EmbeddedModel

    return EmbeddedModel.load(settings)


def _remote_model(settings: Settings) -> "RemoteModel":
    from bot.models.remote import RemoteModel

    return RemoteModel(settings)


def _encoder() -> "SentenceEncoder":
    from bot.models.encoder import SentenceEncoder

    return SentenceEncoder()


def _appraisal_classifier(encoder: SharedEncoder) -> "HeadClassifier":
    from bot.models.classifier import appraisal_classifier

    return appraisal_classifier(encoder())


def _trigger_classifier(encoder: SharedEncoder) -> "HeadClassifier":
    from bot.models.classifier import trigger_classifier

    return trigger_classifier(encoder())


def _safety_classifier(encoder: SharedEncoder) -> "HeadClassifier":
    from bot.models.classifier import safety_classifier

    return safety_classifier(encoder())
