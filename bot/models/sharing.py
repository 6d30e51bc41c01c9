"""Share one set of weights between chat, which goes first, and the audit."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from pvni.types import PvniError

# On a bot that is never idle, the audit gets one slice each time that its patience runs out.
AUDIT_PATIENCE_SECONDS = 30.0
AUDIT_SLICE_SECONDS = 5.0
POLL_SECONDS = 0.05


class ChatFirstLock:
    """Admits one forward pass at a time."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self.chat_requests = 0
        self._clock = clock
        self._changed = threading.Condition()
        self._held = False
        self._slice_end = clock()

    @contextmanager
    def chat_queued(self) -> Iterator[None]:
        """Count a chat request from its arrival to its end. This never waits for the weights."""
        with self._changed:
            self.chat_requests += 1
        try:
            yield
        finally:
            with self._changed:
                self.chat_requests -= 1
                self._changed.notify_all()

    @contextmanager
    def for_chat(self) -> Iterator[None]:
        """Hold the weights for one of chat's passes."""
        with self._changed:
            while self._held or self._in_slice():
                self._changed.wait(POLL_SECONDS)
            self._held = True
        try:
            yield
        finally:
            self._release()

    @contextmanager
    def for_audit(self, cancelled: threading.Event) -> Iterator[None]:
        """Hold the weights for one forward pass, once chat has no use for them."""
        overdue = self._clock() + AUDIT_PATIENCE_SECONDS
        with self._changed:
            while not cancelled.is_set() and (self._held or (self.chat_requests and not self._in_slice())):
                self._changed.wait(POLL_SECONDS)
                if self._clock() >= overdue:
                    self._slice_end = self._clock() + AUDIT_SLICE_SECONDS
            if cancelled.is_set():
                raise PvniError("The audit was cancelled.")
            self._held = True
        try:
            yield
        finally:
            self._release()

    def _in_slice(self) -> bool:
        return self._clock() < self._slice_end

    def _release(self) -> None:
        with self._changed:
            self._held = False
            self._changed.notify_all()
