"""Progress goes to standard error, and results to standard output or a folder."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from rich import progress as bars
from rich.console import Console

from pvni.types import Progress, PvniError


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Show a bar for each stage, or a line as each begins where there is no terminal."""
    console = Console(stderr=True)
    tasks: dict[str, bars.TaskID] = {}
    with bars.Progress(console=console, redirect_stdout=False, disable=not console.is_terminal) as display:

        def report(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = display.add_task(stage)
                if not console.is_terminal:
                    console.print(f"{stage}...")
            display.update(tasks[stage], completed=done, total=total)

        yield report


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
