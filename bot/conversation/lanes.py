"""Run work in order within a channel, and side by side across channels."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable
from typing import TypeVar

from bot.events import Place

MAX_IN_ALL = 2000

Result = TypeVar("Result")


class Lanes:
    """A lane exists only while it has work."""

    def __init__(self, max_per_lane: int) -> None:
        self._max_per_lane = max_per_lane
        self._lanes: dict[Hashable, list[asyncio.Task[object]]] = {}
        self._by_server: Counter[str | None] = Counter()
        self.size = 0

    def has_room(self, key: Hashable) -> bool:
        """Tell whether more work should be taken on. No server gets more than is left for the others."""
        has_share = self._by_server[_server_of(key)] < MAX_IN_ALL - self.size
        return has_share and len(self._lanes.get(key, ())) < self._max_per_lane

    def add(self, key: Hashable, work: Callable[[], Awaitable[Result]]) -> asyncio.Task[Result]:
        """Start the work once the lane's earlier work has ended, however that ends."""
        lane = self._lanes.setdefault(key, [])
        earlier = list(lane)

        async def in_turn() -> Result:
            if earlier:
                await asyncio.wait(earlier)
                earlier.clear()
            return await work()

        def leave(task: asyncio.Task[object]) -> None:
            lane.remove(task)
            self._count(key, -1)
            if not lane:
                del self._lanes[key]

        task = asyncio.create_task(in_turn())
        lane.append(task)
        self._count(key, +1)
        task.add_done_callback(leave)
        return task

    async def close(self, grace_seconds: float = 0) -> None:
        """Cancel all work that outlasts the grace, and wait for it to stop."""
        tasks = [task for lane in self._lanes.values() for task in lane]
        if tasks and grace_seconds:
            await asyncio.wait(tasks, timeout=grace_seconds)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _count(self, key: Hashable, change: int) -> None:
        self.size += change
        self._by_server[server := _server_of(key)] += change
        if not self._by_server[server]:
            del self._by_server[server]


def _server_of(key: Hashable) -> str | None:
    return key.server if isinstance(key, Place) else None
