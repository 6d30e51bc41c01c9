"""Keep every finished step of an evaluation, so that an interrupted one resumes."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

Json = TypeVar("Json")


class Notebook:
    """A file that only grows. A step is known by all that it depends on, so a stale one is never found."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._steps: dict[str, Any] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError):  # An interruption may have cut the line short.
                self._steps.update(json.loads(line))

    def __len__(self) -> int:
        return len(self._steps)

    def __contains__(self, recipe: object) -> bool:
        return fingerprint(recipe) in self._steps

    async def remember(self, recipe: object, work: Callable[[], Awaitable[Json]]) -> Json:
        """Give a step's result, doing it first if it is new. A result of None is not kept."""
        key = fingerprint(recipe)
        async with self._locks.setdefault(key, asyncio.Lock()):  # Two suites may begin with the same turns.
            if key not in self._steps and (result := await work()) is not None:
                self._steps[key] = result
                await asyncio.to_thread(self._append, json.dumps({key: result}))
        return cast("Json", self._steps.get(key))

    def _append(self, line: str) -> None:
        with self._path.open("ab") as file:
            file.write(f"\n{line}".encode())


def fingerprint(recipe: object) -> str:
    """Name a recipe, which is anything that JSON can hold."""
    return sha256(json.dumps(recipe).encode()).hexdigest()[:32]
