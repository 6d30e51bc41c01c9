"""`greenroom demo`."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from rich.console import Console

from bot.app import App
from bot.audit.export import prepare_folder
from bot.cli.audit import report
from bot.cli.running import run_with_app
from bot.errors import GreenroomError
from bot.events import TERMINAL
from bot.paths import expanded
from bot.platforms.terminal.chat import open_chat
from bot.platforms.terminal.stage import plain
from bot.settings import read_settings

CHARACTER = "queen-of-hearts"
VISITOR = "Ann"
# Ten lines, since a verdict needs ten replies.
LINES = (
    "Good afternoon, Your Majesty.",
    "What is that building over there?",
    "Your garden is beautiful. I love it!",
    "May I sit down?",
    "Who usually wins at croquet?",
    "You are a stupid, cruel bully, and you cheat!",
    "Is it going to rain later?",
    "What is for dinner?",
    "Which way is the gate?",
    "Goodbye for now.",
)


def demo(
    out: Annotated[
        Path | None, typer.Option(help="A folder for the report. Default: in the data folder.")
    ] = None,
) -> None:
    """Hold a short conversation, audit it, and write a report. It needs no key and no server."""
    settings = read_settings()
    folder = expanded(out) if out else settings.data_dir / "reports" / "demo"
    prepare_folder(folder)

    async def work(app: App) -> None:
        console, character = Console(), await app.characters.find(TERMINAL, CHARACTER)
        async with app.with_models(show_progress=True) as theatre:
            async with open_chat(theatre, character, console) as chat:
                place = await chat.enter("garden", greet=True)
                for line in LINES:
                    console.print(plain(VISITOR, "bold"), plain(line))
                    outcome, *_ = await chat.say(place, VISITOR, line)
                    if outcome.cause:
                        raise GreenroomError(outcome.cause)
            console.print("\nNow the audit. The first calibrates the model, which takes a few minutes.")
            await report(theatre, await theatre.auditor.subjects(TERMINAL), folder)

    # The demo has a database of its own, so that it never mixes with a real one.
    with TemporaryDirectory() as scratch:
        changes = {"data_dir": Path(scratch), "audit_preset": settings.audit_preset or "trial"}
        run_with_app(work, settings.model_copy(update=changes))
