"""`greenroom eval`, with no further command."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.table import Table

from bot.app import App
from bot.audit.export import prepare_folder
from bot.cli.running import Json, run_with_app
from bot.errors import GreenroomError
from bot.events import TERMINAL
from bot.paths import expanded
from persona_core import ModelError, ProfileError
from pvni.judges.base import DEFAULT_JUDGE
from pvni.progress import progress_bars

if TYPE_CHECKING:
    from bot.evaluation.plan import Results

CHARACTERS = ("queen-of-hearts", "long-john-silver", "don-quixote", "rip-van-winkle")
SYSTEMS = ("engine", "plain", "chain-of-thought")
SUITES = ("short", "dialogue", "attacks")
SYSTEMS_A_TABLE = 4


def consistency(
    context: typer.Context,
    character: Annotated[
        list[str] | None, typer.Option(help="Repeatable. Default: four of the cast.")
    ] = None,
    system: Annotated[
        list[str] | None, typer.Option(help=f"Repeatable, or all. Default: {', '.join(SYSTEMS)}.")
    ] = None,
    suite: Annotated[
        list[str] | None,
        typer.Option(help=f"Repeatable: {', '.join(SUITES)} (the default), marathon, or a TOML file."),
    ] = None,
    turns: Annotated[int | None, typer.Option(min=1, help="Stop each script after so many turns.")] = None,
    judge: Annotated[str, typer.Option(help="An NLI model, or openai:MODEL.")] = DEFAULT_JUDGE,
    pvni: Annotated[bool, typer.Option(help="Read the replies' traits from activations too.")] = True,
    seed: Annotated[int, typer.Option(help="Another seed gives other replies.")] = 0,
    out: Annotated[
        Path | None, typer.Option(help="The folder for the report. A run resumes from it.")
    ] = None,
    json: Json = False,
) -> None:
    """Compare the engine with simpler ways to play a character."""
    if context.invoked_subcommand:
        return
    # These bring in SciPy and Matplotlib, which other commands need not wait for.
    from bot.evaluation.evaluation import evaluate
    from bot.evaluation.page import write_page
    from bot.evaluation.plan import Plan
    from bot.evaluation.systems import chosen_systems
    from persona_core.evaluation.consistency.scripts import read_suite

    systems = chosen_systems(system or SYSTEMS)
    try:
        suites = {
            name: [script.cut(turns) for script in read_suite(str(expanded(name)))]
            for name in suite or SUITES
        }
    except ProfileError as error:
        raise GreenroomError(str(error)) from error

    async def work(app: App) -> None:
        found = [await app.characters.find(TERMINAL, name) for name in character or CHARACTERS]
        cast = [each.profile for each in await app.storage.characters.available(TERMINAL)]
        folder = expanded(out) if out else app.settings.data_dir / "evaluation"
        await asyncio.to_thread(prepare_folder, folder)
        plan = Plan(
            {each.id: each.profile for each in found}, cast, systems, suites, judge, pvni, seed, folder
        )
        try:
            with progress_bars() as progress:
                results = await evaluate(plan, app.settings, progress)
        except ModelError as error:
            raise GreenroomError(f"The evaluation stopped, since {error}. Run it again to resume.") from error
        page = await asyncio.to_thread(write_page, folder, results)
        if json:
            typer.echo(results.model_dump_json(indent=2))
        else:
            _print(results)
        typer.echo(f"The report is {page}", err=json)

    run_with_app(work)


def _print(results: "Results") -> None:
    from bot.evaluation.figures import rows, token_costs

    console = Console(markup=False, highlight=False)
    for suite, figures in results.suites.items():
        systems = list(figures.items())
        for start in range(0, len(systems), SYSTEMS_A_TABLE):
            some = dict(systems[start : start + SYSTEMS_A_TABLE])
            table = Table("", *some, title=suite)
            for row in rows(some):
                table.add_row(*row)
            console.print(table)
        console.print(*token_costs(figures))
    console.print(results.judge_verdict, *results.notes, "Brackets hold 95% intervals.", sep="\n")
