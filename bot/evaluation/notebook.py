"""Keep every finished step of an evaluation, so that an interrupted one resumes."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

Json = TypeVar("Json")


class Notebook:
    """A file that only grows. A step is known by all that it depends on, so a stale one is never found."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._steps: dict[str, Any] = {}
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError):  # An interruption may have cut the line short.
                self._steps.update(json.loads(line))

    def __len__(self) -> int:
        return len(self._steps)

    async def remember(self, recipe: object, work: Callable[[], Awaitable[Json]]) -> Json:
        """Give a step's result, doing it first if it is new."""
        key = fingerprint(recipe)
        if key not in self._steps:
            self._steps[key] = await work()
            await asyncio.to_thread(self._append, json.dumps({key: self._steps[key]}))
        return cast("Json", self._steps[key])

    def _append(self, line: str) -> None:
        with self._path.open("ab") as file:
            file.write(f"\n{line}".encode())


def fingerprint(recipe: object) -> str:
    """Name a recipe, which is anything that JSON can hold."""
    return sha256(json.dumps(recipe).encode()).hexdigest()[:32]
