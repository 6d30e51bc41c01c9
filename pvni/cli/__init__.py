"""The `pvni` command."""

import sys

import typer

from pvni.cli.measure import measure
from pvni.cli.stability import stability
from pvni.types import PvniError


def main() -> None:
    """Run the command line."""
    app = typer.Typer(
        help="Measure the personality of a Hugging Face chat model.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
    )
    app.command()(measure)
    app.command()(stability)
    try:
        app(prog_name="pvni")
    except PvniError as error:
        sys.exit(f"Error: {error}")
