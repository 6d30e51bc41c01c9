"""Open the models that the settings ask for. A model's library is imported only when it is needed."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from bot.errors import GreenroomError
from bot.models.audition import AuditionedAppraiser
from bot.settings import Settings
from persona_core import Appraiser, ChatModel, ClassifierAppraiser, Engine, ModelAppraiser
from persona_core.engine import DEFAULT_REPLY_TOKENS
from pvni.types import PvniError

if TYPE_CHECKING:
    from bot.models.classifier import MessageClassifier
    from bot.models.embedded import EmbeddedModel
    from bot.models.remote import RemoteModel

SMALL_MODEL_REPLY_TOKENS = 48

Loaded = TypeVar("Loaded", "EmbeddedModel", "RemoteModel", "MessageClassifier")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Models:
    """The engine, and the weights behind it where they are in this process."""

    engine: Engine
    embedded: "EmbeddedModel | None"

    def steered_engine(self, layer: int, vector: Sequence[float]) -> Engine:
        """Give an engine whose thought and speech are steered. A remote model cannot be."""
        if self.embedded is None:
            return self.engine
        return Engine(self.embedded.steered(layer, vector), self.engine.appraiser, self.engine.reply_tokens)


@asynccontextmanager
async def open_models(settings: Settings) -> AsyncIterator[Models]:
    """Load the chat model and its appraiser, or raise `GreenroomError`."""
    async with AsyncExitStack() as stack:
        embedded = None if settings.base_url else await _open(_embedded_model, settings, stack)
        model: ChatModel = embedded or await _open(_remote_model, settings, stack)
        log.info("The chat model is %s (%s).", model.name, "embedded" if embedded else "remote")
        small = embedded is not None and embedded.is_small
        appraiser = await _open_appraiser(model, settings, stack, small=small)
        reply_tokens = settings.reply_tokens or (SMALL_MODEL_REPLY_TOKENS if small else DEFAULT_REPLY_TOKENS)
        yield Models(Engine(model, appraiser, reply_tokens), embedded)


async def _open_appraiser(
    model: ChatModel, settings: Settings, stack: AsyncExitStack, *, small: bool
) -> Appraiser:
    by_model = ModelAppraiser(model, settings.appraisal_votes)
    if settings.appraiser == "model":
        return by_model
    by_classifier = ClassifierAppraiser(await _open(_classifier, settings, stack))
    if settings.appraiser == "classifier" or small:
        return by_classifier
    auditioned = AuditionedAppraiser(by_model, by_classifier)
    await stack.enter_async_context(auditioned.auditioning())
    return auditioned


async def _open(load: Callable[[Settings], Loaded], settings: Settings, stack: AsyncExitStack) -> Loaded:
    try:
        loaded = await asyncio.to_thread(load, settings)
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


def _classifier(settings: Settings) -> "MessageClassifier":
    from bot.models.classifier import MessageClassifier
    from bot.models.encoder import SentenceEncoder

    return MessageClassifier(SentenceEncoder(), settings.cache_dir)
