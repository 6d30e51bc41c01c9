"""Let calls that come while a small model is busy share its next pass."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

MAX_TEXTS = 64

Row = TypeVar("Row")


class Gatherer(Generic[Row]):
    """Runs a function of many texts in a thread of its own. No call waits for others to come."""

    def __init__(self, work: Callable[[Sequence[str]], Sequence[Row]], name: str) -> None:
        self._work = work
        self._calls: deque[tuple[Sequence[str], Future[Sequence[Row]]]] = deque()
        self._worker = ThreadPoolExecutor(1, thread_name_prefix=name)

    async def rows(self, texts: Sequence[str]) -> Sequence[Row]:
        """Give a row for each text."""
        self._calls.append((texts, result := Future[Sequence[Row]]()))
        self._worker.submit(self._serve)
        return await asyncio.wrap_future(result)

    async def close(self) -> None:
        """Wait for the thread to end."""
        await asyncio.to_thread(self._worker.shutdown)

    def _serve(self) -> None:
        texts: list[str] = []
        spans = []
        while self._calls and len(texts) < MAX_TEXTS:
            asked, result = self._calls.popleft()
            if result.set_running_or_notify_cancel():
                spans.append((result, slice(len(texts), len(texts) + len(asked))))
                texts += asked
        try:
            rows = self._work(texts) if texts else []
        except Exception as error:  # noqa: BLE001 - It is raised where each call is awaited.
            for result, _ in spans:
                result.set_exception(error)
        else:
            for result, span in spans:
                result.set_result(rows[span])
