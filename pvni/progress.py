"""Show progress on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from pvni.types import Progress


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
