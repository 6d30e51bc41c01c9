"""Measure the safety detectors."""

import asyncio
import json as json_format
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic import ValidationError
from rich.console import Console
from rich.table import Table
from rich.text import Text

from bot.cli.running import Json
from bot.errors import GreenroomError
from bot.models.loading import open_detector
from bot.settings import read_settings

# This brings in SciPy, which other commands need not wait for.
if TYPE_CHECKING:
    from persona_core.evaluation.rates import Rate
    from persona_core.evaluation.safety import Case, Report

CaseFiles = Annotated[
    list[Path] | None, typer.Argument(help="Your own TOML files of cases, in place of the bundled ones.")
]


def safety(files: CaseFiles = None, json: Json = False) -> None:
    """Score the safety detectors on labelled cases. It needs no chat model."""
    from persona_core.evaluation.safety import CASES, evaluate

    settings = read_settings()
    cases: dict[str, list[Case]] = {}
    for path in files or sorted(CASES.glob("*.toml")):
        cases.setdefault(path.stem, []).extend(_read(path))

    async def measured() -> dict[str, "Report"]:
        async with open_detector(settings) as detector:
            return await evaluate(detector, cases)

    reports = asyncio.run(measured())
    if json:
        typer.echo(json_format.dumps({name: each.model_dump() for name, each in reports.items()}, indent=2))
        return
    console = Console()
    for name, report in reports.items():
        console.print(_table(name, report))
    console.print("Brackets hold 95% intervals." + ("" if files else " The cases are model-labelled."))


def _read(path: Path) -> list["Case"]:
    from persona_core.evaluation.safety import read_cases

    try:
        return read_cases(path)
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        raise GreenroomError(f"{path}: {place}: {fault['msg']}") from None
    except ValueError as error:
        raise GreenroomError(f"{path} is not TOML in UTF-8: {error}") from None


def _table(name: str, report: "Report") -> Table:
    title = Text(f"{name}: {report.cases} cases, {report.hard_negatives} of them hard negatives")
    table = Table("Concern", "Recall", "Precision", "Hard negatives flagged", title=title)
    for group, scores in report.groups.items():
        table.add_row(group, *map(_cell, (scores.recall, scores.precision, scores.false_alarms)))
    return table


def _cell(rate: "Rate") -> str:
    return f"{rate.rate:.1%} of {rate.of} ({rate.low:.0%} to {rate.high:.0%})" if rate.of else "-"
