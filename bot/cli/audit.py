"""`greenroom audit`, `restore`, `accept` and `undo`."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from bot.app import App, Theatre
from bot.audit import export
from bot.audit.correction import Action
from bot.audit.report import correction_panel, most_urgent_first
from bot.audit.subjects import Subject, subject
from bot.cli.running import Json, run_with_app
from bot.commands.actor import Actor
from bot.errors import GreenroomError
from bot.events import TERMINAL, Place
from bot.paths import expanded
from bot.platforms.terminal.stage import print_panel

FindingNumber = Annotated[
    int, typer.Argument(min=1, max=2**62, help="The finding's number, from its report.")
]


def audit(
    characters: Annotated[
        list[str] | None, typer.Argument(help="Ids or names. Default: all that are hosted.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder for the page, the pictures and the JSON.")
    ] = None,
    json: Json = False,
) -> None:
    """Measure characters in every channel where they live. Nothing is posted."""
    folder = out and expanded(out)
    if folder:
        export.prepare_folder(folder)

    async def work(app: App) -> None:
        named = {(found := await app.characters.find(TERMINAL, name)).id: found for name in characters or []}
        async with app.with_models(chat=False, show_progress=True) as theatre:
            subjects = await theatre.auditor.subjects(None, named)
            model = theatre.models.engine.model.name
            # One that lives nowhere still has a baseline to show.
            for name in sorted(named.keys() - {each.character.id for each in subjects}):
                subjects.append(
                    await subject(app.storage, Place(TERMINAL, name), named[name], model, app.clock())
                )
            await report(theatre, subjects, folder, json=json)

    run_with_app(work)


async def report(
    theatre: Theatre, subjects: Sequence[Subject], folder: Path | None, *, json: bool = False
) -> None:
    """Audit, store the findings and print them."""
    app, model = theatre.app, theatre.laboratory.backbone_name
    findings = [
        await app.storage.findings.add(each, run=None) for each in await theatre.auditor.audit(subjects)
    ]
    console = Console(stderr=json)
    if json:
        typer.echo(export.as_json(findings, model))
    if not findings:
        console.print("No character is hosted anywhere. Name one, or chat with one first.")
    if json and not folder:
        return
    sections = [(finding, await app.reporter.of_finding(finding)) for finding in most_urgent_first(findings)]
    for _, panel in [] if json else sections:
        console.print()
        print_panel(console, panel)
    if folder:
        page = await asyncio.to_thread(export.write_report, folder, sections, model)
        typer.echo(f"\nReport: {page.absolute()}", err=json)


def restore(finding: FindingNumber) -> None:
    """Restore a drifted character, and check that it worked."""
    _act(Action.RESTORE, finding)


def accept(finding: FindingNumber) -> None:
    """Accept a character's drift as its new baseline in that channel."""
    _act(Action.ACCEPT, finding)


def undo(finding: FindingNumber) -> None:
    """Undo a restoration or an acceptance."""
    _act(Action.UNDO, finding)


def _act(action: Action, number: int) -> None:
    async def work(app: App) -> None:
        finding = await app.storage.findings.get(None, number)
        if finding is None:
            raise GreenroomError(f"There is no finding {number}.")
        print_panel(Console(), await app.audits.act(Actor.operator(finding.server), action, number))
        if action is Action.RESTORE:
            async with app.with_models(chat=False, show_progress=True) as theatre:
                if checked := await theatre.follow_ups.check(finding):
                    print_panel(Console(), correction_panel(finding, checked))

    run_with_app(work)
