"""Generate for several requests at once. One joins or leaves between any two passes."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import torch

from bot.models.prefix_cache import PrefixCache
from bot.models.rows import Row, allow_rows, feed
from bot.models.sampling import Sampler
from bot.models.sharing import ChatFirstLock
from pvni.backbone import Backbone, pass_tokens
from pvni.batch_cache import bytes_per_token

MAX_JOBS = 16
# For the keys and values of all jobs in progress. One job runs whatever it needs.
MAX_BYTES = 2 << 30


@dataclass(eq=False)
class Job:
    """One answer to write. Cancelling its `result` stops it after the current pass."""

    backbone: Backbone
    variant: str
    """Names how the weights are steered. Only jobs of one variant share a pass."""
    prompts: dict[str, list[int]]
    """By the key to cache each under. The first is the request's own, and a second is its contrast."""
    limit: int
    sampler: Sampler
    on_token: Callable[[list[int]], None]
    result: Future[list[int]] = field(default_factory=Future)
    answer: list[int] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    @property
    def size(self) -> int:
        """Estimate the bytes of its keys and values."""
        tokens = sum(len(prompt) + self.limit for prompt in self.prompts.values())
        return tokens * bytes_per_token(self.backbone)


class Batcher:
    """Works in a thread of its own, for as long as there are jobs."""

    def __init__(self, backbone: Backbone, lock: ChatFirstLock) -> None:
        self._lock = lock
        self._shares_passes = allow_rows(backbone)
        self._prefixes = PrefixCache(backbone.config)
        self._waiting: deque[Job] = deque()
        self._running: list[Job] = []
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="chat-model")

    def submit(self, job: Job) -> Future[list[int]]:
        """Queue a job, and give its answer's future."""
        self._waiting.append(job)
        self._worker.submit(self._work)
        return job.result

    def close(self) -> None:
        """Wait for the thread to end."""
        self._worker.shutdown()

    @torch.inference_mode()
    def _work(self) -> None:
        while self._waiting or self._running:
            self._admit()
            batch = [job for job in self._running if job.variant == self._running[0].variant]
            with _failing(*batch):
                self._advance([job for job in batch if not job.result.done()])
            # The other variants go next.
            others = [job for job in self._running if job not in batch]
            self._running = [job for job in (*others, *batch) if not job.result.done()]

    def _admit(self) -> None:
        while self._waiting and (not self._running or self._has_room_for(self._waiting[0])):
            self._running.append(self._waiting.popleft())

    def _has_room_for(self, job: Job) -> bool:
        size = sum(each.size for each in (job, *self._running))
        return self._shares_passes and len(self._running) < MAX_JOBS and size <= MAX_BYTES

    def _advance(self, jobs: list[Job]) -> None:
        """Make one pass, in which every answer in progress grows and what room is left reads prompts."""
        for job in jobs:
            with _failing(job):
                job.rows = job.rows or [self._resumed(job, prompt) for prompt in job.prompts.values()]
        if not (jobs := [job for job in jobs if job.rows]):
            return
        room, shares = pass_tokens(jobs[0].backbone.device), []
        for row in sorted((row for job in jobs for row in job.rows), key=lambda row: row.unread > 1):
            if count := min(row.unread, room):
                shares.append((row, count))
                room -= count
        with self._lock.for_chat():
            feed(jobs[0].backbone, shares if self._shares_passes else shares[:1])
        for job in jobs:
            if not any(row.unread for row in job.rows):
                with _failing(job):
                    self._sample(job)

    def _resumed(self, job: Job, prompt: list[int]) -> Row:
        return Row(list(prompt), *self._prefixes.resume(job.variant, prompt, room=job.limit))

    def _sample(self, job: Job) -> None:
        logits, *contrast = (row.logits for row in job.rows)
        token = job.sampler.next_token(logits, job.answer, *contrast)
        if token not in job.sampler.stop_tokens:
            for tokens in (job.answer, *(row.tokens for row in job.rows)):
                tokens.append(token)
            job.on_token(job.answer)
            if len(job.answer) < job.limit:
                return
        for key, row in zip(job.prompts, job.rows, strict=True):
            self._prefixes.store(job.variant, key, row.tokens[: row.read], row.cache)
        job.rows.clear()
        with suppress(InvalidStateError):
            job.result.set_result(job.answer)


@contextmanager
def _failing(*jobs: Job) -> Iterator[None]:
    """End these jobs, and no others, with any error of the block."""
    try:
        yield
    except Exception as error:  # noqa: BLE001 - It is raised where each answer is awaited.
        for job in jobs:
            with suppress(InvalidStateError):
                job.result.set_exception(error)
