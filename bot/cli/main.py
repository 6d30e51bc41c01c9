"""Put the commands together."""

import io
import sys
from collections.abc import Callable

import typer

from bot.cli import (
    audit,
    backup,
    characters,
    chat,
    demo,
    doctor,
    eval_acquisition,
    eval_consistency,
    eval_safety,
    privacy,
    referrals,
    serve,
    slack,
    workshop,
)
from bot.errors import GreenroomError
from pvni import PvniError


def main() -> None:
    """Run the command line."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack a character's script.
        sys.stdout.reconfigure(errors="replace")
    try:
        _commands()(prog_name="greenroom")
    except (GreenroomError, PvniError, OSError) as error:  # An OSError names its file and its cause.
        sys.exit(f"Error: {error}")


def _commands() -> typer.Typer:
    app = _group(
        "Role-play characters who stay themselves, with a weekly audit to prove it.",
        *(demo.demo, serve.run, chat.chat, characters.host, characters.dismiss),
        *(audit.audit, audit.restore, audit.accept, audit.undo),
        *(doctor.doctor, backup.backup, slack.slack_manifest, privacy.encrypt, referrals.referrals),
    )
    character = _group(
        "Make, import and look at characters.",
        *(characters.show, workshop.create, workshop.export),
        *(workshop.history, workshop.revert, workshop.delete),
    )
    character.command("list")(characters.list_all)
    character.command("import")(workshop.import_file)
    app.add_typer(character, name="character")
    requests = (privacy.export, privacy.forget, privacy.forget_server)
    app.add_typer(_group("Answer a request for a copy, or for deletion.", *requests), name="privacy")
    evaluations = _group(
        "Measure how well characters stay in character, or with a command, another part of Greenroom.",
        *(eval_acquisition.acquisition, eval_safety.safety),
    )
    evaluations.callback(invoke_without_command=True)(eval_consistency.consistency)
    app.add_typer(evaluations, name="eval", no_args_is_help=False)
    return app


def _group(description: str, *commands: Callable[..., None]) -> typer.Typer:
    # Pretty exceptions print local variables, among which are tokens and messages.
    group = typer.Typer(
        help=description, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
    )
    for command in commands:
        group.command()(command)
    return group
