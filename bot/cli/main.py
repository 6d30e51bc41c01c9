"""Put the commands together."""

import io
import sys
from collections.abc import Callable

import typer

from bot.cli import audit, characters, chat, demo, serve
from bot.errors import GreenroomError


def main() -> None:
    """Run the command line."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack a character's script.
        sys.stdout.reconfigure(errors="replace")
    app = _group("Role-play characters who stay themselves, with a weekly audit to prove it.")
    commands: list[Callable[..., None]] = [demo.demo, serve.run, chat.chat, characters.host]
    commands += [characters.dismiss, audit.audit, audit.restore, audit.accept, audit.undo]
    for command in commands:
        app.command()(command)
    character = _group("Look at the cast.")
    character.command("list")(characters.list_all)
    character.command()(characters.show)
    app.add_typer(character, name="character")
    try:
        app(prog_name="greenroom")
    except (GreenroomError, OSError) as error:  # An OSError names its file and its cause.
        sys.exit(f"Error: {error}")


def _group(description: str) -> typer.Typer:
    # Pretty exceptions print local variables, among which are tokens and messages.
    return typer.Typer(
        help=description, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
    )
