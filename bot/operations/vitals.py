"""Count what the bot does. Nothing here names a member, a channel or a server."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from bot.conversation.outcome import Outcome

TURN_BUCKETS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120)


class Vitals:
    """One process's metrics, and which of its platforms are connected."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.messages = Counter("greenroom_messages", "Members' messages that were seen.", registry=registry)
        self.turned_away = Counter(
            "greenroom_turned_away", "Messages that met a full queue or a full disk.", registry=registry
        )
        self._turns = Counter("greenroom_turns", "Turns, by how they ended.", ["outcome"], registry=registry)
        self._seconds = Histogram(
            "greenroom_turn_seconds",
            "From a turn's start to its end.",
            buckets=TURN_BUCKETS,
            registry=registry,
        )
        self._waiting = Gauge(
            "greenroom_waiting", "Unfinished checks and turns.", ["platform"], registry=registry
        )
        self._connected = Gauge("greenroom_connected", "1 while connected.", ["platform"], registry=registry)
        self._links: dict[str, Callable[[], bool]] = {}

    def note_turn(self, outcome: Outcome, seconds: float) -> None:
        """Count a finished turn."""
        self._turns.labels("replied" if outcome.reply else "failed" if outcome.cause else "silent").inc()
        self._seconds.observe(seconds)

    @contextmanager
    def serving(
        self, platform: str, is_connected: Callable[[], bool], waiting: Callable[[], int]
    ) -> Iterator[None]:
        """Watch a platform for as long as it is served."""
        self._links[platform] = is_connected
        self._connected.labels(platform).set_function(lambda: self.is_connected(platform))
        self._waiting.labels(platform).set_function(waiting)
        try:
            yield
        finally:
            del self._links[platform]

    def is_connected(self, platform: str) -> bool:
        """Tell whether a platform's events are coming in."""
        return platform in self._links and self._links[platform]()
