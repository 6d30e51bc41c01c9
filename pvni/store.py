"""Keep finished calibrations, and the steps of unfinished ones, on disk."""

import json
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from zipfile import BadZipFile

import numpy as np
from platformdirs import user_cache_path

from pvni.types import Array, PvniError

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
MAX_FILES = 1024
PREFIX = "pvni-"


@dataclass(frozen=True, eq=False)
class Record:
    """Anything that JSON can hold, with one array beside it."""

    facts: Any
    array: Array = field(default_factory=lambda: np.zeros(0, dtype=np.float32))


class Store:
    """The files of one calibration. Each is written whole or not at all."""

    def __init__(self, folder: Path | None, key: str) -> None:
        self._folder = folder or user_cache_path("pvni")
        self._stem = PREFIX + key

    def remember(self, step: str, compute: Callable[[], Record]) -> Record:
        """Return a step's stored result, or else compute and store it."""
        path = self._folder / f"{self._stem}-{step}.npz"
        record = _read(path)
        if record is None:
            record = compute()
            self._write(path, record)
        return record

    def keep_only(self, step: str) -> None:
        """Delete this calibration's other steps."""
        for path in self._folder.glob(f"{self._stem}-*"):
            if path.name != f"{self._stem}-{step}.npz" and path.suffix == ".npz":
                with suppress(OSError):  # A read-only cache is still a good cache.
                    path.unlink()

    def _write(self, path: Path, record: Record) -> None:
        header = json.dumps({"format": FORMAT_VERSION, "facts": record.facts})
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=self._folder, prefix=path.stem, suffix=".part", delete=False) as file:
                np.savez(file, header=np.frombuffer(header.encode(), dtype=np.uint8), array=record.array)
                file.flush()
                os.fsync(file.fileno())
            Path(file.name).replace(path)
        except OSError as error:
            raise PvniError(f"Cannot write to the cache folder {self._folder}: {error.strerror}.") from error
        with suppress(FileNotFoundError):  # Another process may be pruning too.
            oldest_first = sorted(self._folder.glob(f"{PREFIX}*"), key=lambda kept: kept.stat().st_mtime)
            for stale in oldest_first[:-MAX_FILES]:
                stale.unlink()


def _read(path: Path) -> Record | None:
    if not path.is_file():
        return None
    try:
        # An .npz file is a zip archive, whose checksums catch damage.
        with path.open("rb") as file, np.load(file) as archive:
            header = json.loads(archive["header"].tobytes())
            record = Record(header["facts"], archive["array"])
    except (OSError, ValueError, KeyError, TypeError, EOFError, RuntimeError, BadZipFile) as error:
        log.warning("Recomputing the damaged cache file %s: %s", path, error)
        return None
    with suppress(OSError):
        path.touch()  # What is in use is pruned last.
    return record if header.get("format") == FORMAT_VERSION else None
