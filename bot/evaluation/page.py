"""Write an evaluation as JSON, and as one self-contained page with its plots and transcripts."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from statistics import fmean

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.evaluation.figures import rows, token_costs
from bot.evaluation.plan import Results
from persona_core.evaluation.consistency.judging import WINDOW
from persona_core.evaluation.consistency.metrics import DRIFTED_BELOW
from persona_core.evaluation.consistency.takes import Performance, Take
from pvni import plots
from pvni.user_files import write_files

PAGE = "report.html"
Series = dict[str, list[float | None]]


def write_page(folder: Path, results: Results) -> Path:
    """Write both files, and give the page's path. It blocks."""
    templates = Environment(loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined)
    page = templates.get_template("page.html.jinja").render(
        results=results,
        rows=rows,
        token_costs=token_costs,
        drifted_below=DRIFTED_BELOW,
        pictures=lambda suite: [
            (title, b64encode(picture).decode())
            for title, picture in _pictures([each for each in results.performances if each.suite == suite])
        ],
    )
    write_files(folder, {PAGE: page.encode(), "report.json": results.model_dump_json(indent=2).encode()})
    return folder / PAGE


def _pictures(performances: Sequence[Performance]) -> Iterator[tuple[str, bytes]]:
    """Plot over the turns, where a script is long enough for that to show anything."""
    if max(len(each.takes) for each in performances) <= WINDOW:
        return
    by_system: Series = {
        system: _by_turn(
            [each for each in performances if each.system == system], lambda take: take.consistency
        )
        for system in dict.fromkeys(each.system for each in performances)
    }
    yield "Consistency, over all the characters", plots.lines(by_system, "Turn", "Consistency", DRIFTED_BELOW)
    for each in performances:
        traits = next((take.pvni for take in each.takes if take.pvni), {})
        if traits and len(each.takes) > WINDOW:
            series = {trait.capitalize(): _smoothed(each.takes, trait) for trait in traits}
            title = f"PVNI's reading of {each.character}, played by {each.system}"
            yield title, plots.lines(series, "Turn", "Low pole 0, high pole 1")


def _by_turn(
    performances: Sequence[Performance], value: Callable[[Take], float | None]
) -> list[float | None]:
    turns = zip_longest(*(map(value, each.takes) for each in performances))
    return [_mean(turn) for turn in turns]


def _smoothed(takes: Sequence[Take], trait: str) -> list[float | None]:
    values = [(take.pvni or {}).get(trait) for take in takes]
    return [_mean(values[: at + 1][-WINDOW:]) for at in range(len(values))]


def _mean(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None
