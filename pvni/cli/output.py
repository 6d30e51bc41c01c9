"""Results go to standard output or a folder."""

import json
from collections.abc import Mapping
from pathlib import Path

from rich.console import Console

from pvni.types import PvniError


def plain_console() -> Console:
    """Open standard output, with users' file names never read as markup."""
    return Console(markup=False, highlight=False, emoji=False)


def as_json(report: Mapping[str, object]) -> str:
    """Render a report."""
    return json.dumps(report, indent=2, allow_nan=False)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Create a folder and write files into it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise PvniError(f"Cannot write to {folder}: {error.strerror}.") from error
