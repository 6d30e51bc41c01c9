"""Where the instrument runs: beside chat on the same weights, or in a child process that then exits."""

import asyncio
import multiprocessing
import os
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from multiprocessing.managers import BaseManager, RemoteError
from typing import TYPE_CHECKING, TypeVar

from bot.audit.finding import Mode
from bot.audit.readings import Setup
from bot.errors import GreenroomError
from bot.models.loading import Models
from bot.settings import Settings
from pvni import PvniError

if TYPE_CHECKING:
    from bot.audit.instrument import Instrument
    from bot.models.embedded import EmbeddedModel

TIME_LIMIT_HOURS = 12
NEEDS_WEIGHTS = (
    "The audit reads a model's weights. Set GREENROOM_AUDIT_MODEL to a Hugging Face chat model, and "
    "GREENROOM_AUDIT_MODE=same if that is the chat model under another name."
)

Result = TypeVar("Result")


class Laboratory:
    """Lends out the instrument, to one borrower at a time."""

    def __init__(self, settings: Settings, models: Models, *, show_progress: bool = False) -> None:
        chat_model = models.engine.model.name
        self.backbone_name = settings.audit_model or chat_model
        self._embedded = models.embedded if self.backbone_name == chat_model else None
        self._device = settings.device
        self._setup = Setup(
            settings.audit_preset, settings.audit_judge, settings.cache_dir / "calibrations", show_progress
        )
        self._lock = asyncio.Lock()
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="audit")
        self.show_progress = show_progress
        self.mode: Mode = settings.audit_mode or ("same" if self.backbone_name == chat_model else "observer")

    @property
    def can_steer(self) -> bool:
        """Whether a direction found here can be applied to chat."""
        return self._embedded is not None and self.mode == "same"

    async def run(self, work: Callable[[], Result]) -> Result:
        """Do the instrument's work, always on one thread, since each keeps the memory that it has used."""
        return await asyncio.wrap_future(self._worker.submit(work))

    @asynccontextmanager
    async def instrument(self) -> AsyncIterator["Instrument"]:
        """Open the instrument. Any failure of it becomes a `GreenroomError`."""
        try:
            async with (
                self._lock,
                asyncio.timeout(TIME_LIMIT_HOURS * 3600),
                self._beside_chat(self._embedded) if self._embedded else self._in_a_child() as instrument,
            ):
                yield instrument
        except PvniError as error:
            raise GreenroomError(str(error)) from error
        except TimeoutError as error:
            raise GreenroomError(f"The audit took over {TIME_LIMIT_HOURS} hours, and was stopped.") from error
        except (EOFError, ConnectionError, RemoteError) as error:
            raise GreenroomError(
                "The audit's process stopped early. It may have run out of memory."
            ) from error

    @asynccontextmanager
    async def _beside_chat(self, embedded: "EmbeddedModel") -> AsyncIterator["Instrument"]:
        cancelled = threading.Event()

        def build() -> "Instrument":
            from bot.audit.instrument import Instrument

            return Instrument(embedded.backbone(cancelled), self._setup)

        try:
            yield await asyncio.to_thread(build)
        finally:
            cancelled.set()

    @asynccontextmanager
    async def _in_a_child(self) -> AsyncIterator["Instrument"]:
        _Child.register("loader", _Loader, method_to_typeid={"load": "instrument"})
        _Child.register("instrument", create_method=False)
        child = _Child(ctx=multiprocessing.get_context("spawn"))
        await asyncio.to_thread(child.start, _exit_with_parent)
        try:
            loader = await asyncio.to_thread(child.loader)  # type: ignore[attr-defined]
            yield await asyncio.to_thread(loader.load, self.backbone_name, self._device, self._setup)
        finally:
            await asyncio.to_thread(child.shutdown)


class _Child(BaseManager):
    """A process that holds one instrument."""


class _Loader:
    """Loads in the child. A manager passes on a method's exceptions, but not a constructor's."""

    def load(self, name: str, device: str, setup: Setup) -> "Instrument":
        from bot.audit.instrument import Instrument

        try:
            return Instrument.load(name, device, setup)
        except PvniError as error:
            raise PvniError(f"{str(error).rstrip('.')}. {NEEDS_WEIGHTS}") from error


def _exit_with_parent() -> None:
    """Leave no model in memory if the bot is killed."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
