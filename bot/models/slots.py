"""Share the chat model between servers, so that a busy one cannot keep a quiet one waiting."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager

from persona_core import ModelError


class BusyError(ModelError):
    """A reply waited too long for its turn at the model."""


class FairSlots:
    """So many replies are written at once. A freed slot goes to each waiting server in turn."""

    def __init__(self, count: int = 8, patience_seconds: float = 120) -> None:
        self._free = count
        self._patience = patience_seconds
        self._waiting: dict[str, deque[asyncio.Future[None]]] = {}

    @asynccontextmanager
    async def of(self, server: str) -> AsyncIterator[Callable[[], None]]:
        """Hold a slot, and give what frees it early. Raise `BusyError` if none comes in time."""
        if self._free:
            self._free -= 1
        else:
            await self._wait(server)
        with ExitStack() as held:
            held.callback(self._pass_on)
            yield held.close

    async def _wait(self, server: str) -> None:
        granted = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(server, deque()).append(granted)
        try:
            await asyncio.wait_for(granted, self._patience)
        except (TimeoutError, asyncio.CancelledError) as error:
            if granted.done() and not granted.cancelled():
                self._pass_on()
            if isinstance(error, TimeoutError):
                raise BusyError("the model has too many messages waiting") from None
            raise

    def _pass_on(self) -> None:
        while self._waiting:
            queue = self._waiting.pop(server := next(iter(self._waiting)))
            while queue and queue[0].done():
                queue.popleft()
            if queue:
                queue.popleft().set_result(None)
                if queue:
                    self._waiting[server] = queue
                return
        self._free += 1
