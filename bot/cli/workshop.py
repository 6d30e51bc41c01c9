"""`greenroom character create`, `import`, `export`, `history`, `revert` and `delete`."""

import asyncio
import os
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from bot.app import App
from bot.cli.characters import print_character
from bot.cli.running import CharacterName, Json, run_with_app
from bot.commands.actor import Actor
from bot.errors import GreenroomError
from bot.events import TERMINAL
from bot.panel import Panel
from bot.paths import expanded
from bot.platforms.terminal.stage import plain, print_panel
from bot.wiki.errors import DisambiguationError, RefusedError
from bot.wiki.links import looks_like_link
from bot.workshop.files import is_card, read_file
from bot.workshop.preview import grounds
from bot.workshop.sketch import Sketch
from persona_core.acquisition.source import Source
from persona_core.cards.reading import MAX_FILE_BYTES, Imported
from persona_core.profile import MAX_PHRASE

Replace = Annotated[
    bool, typer.Option("--replace", help="If its id is taken, save it as that character's next version.")
]
OPERATOR = Actor.operator(TERMINAL)


def create(
    source: Annotated[str, typer.Argument(help="A link to a wiki's page, or a text file.")],
    name: Annotated[str, typer.Option(help="What to call it. In a dialogue, whose lines to take.")] = "",
    replace: Replace = False,
    json: Json = False,
) -> None:
    """Make a character, which every server can then host."""
    if len(name) > MAX_PHRASE:
        raise GreenroomError(f"--name may have {MAX_PHRASE} characters at most.")
    is_link = looks_like_link(source) and not os.path.isfile(source)  # noqa: PTH113 - Path fails on a long link.
    file = None if is_link else _read(Path(source), name, card=is_card(source))

    async def work(app: App) -> None:
        material = file or await _read_page(app, source)
        note = "Made from a page" if is_link else f"Made from {Path(source).name}"
        await _make(app, material, note, name, replace=replace, json=json)

    run_with_app(work)


def import_file(
    file: Annotated[Path, typer.Argument(help="A card as PNG, JSON or CHARX, or a TOML file.")],
    replace: Replace = False,
    json: Json = False,
) -> None:
    """Bring in a character, which every server can then host."""
    material = _read(file, "", card=True)
    run_with_app(lambda app: _make(app, material, f"Made from {file.name}", "", replace=replace, json=json))


def export(
    character: CharacterName,
    out: Annotated[Path, typer.Option(help="The file to write: .png, .json or .charx for a card, or .toml.")],
    v2: Annotated[bool, typer.Option("--v2", help="Write a V2 card, not V3.")] = False,
) -> None:
    """Write a character to a file."""

    async def work(app: App) -> None:
        found, data = await app.workshop.library.export(OPERATOR, character, out.suffix, "v2" if v2 else "v3")
        path = await asyncio.to_thread(expanded, out)
        await asyncio.to_thread(path.parent.mkdir, parents=True, exist_ok=True)
        await asyncio.to_thread(path.write_bytes, data)
        Console().print(plain(f"Wrote {found.profile.name} to {out}"))

    run_with_app(work)


def history(character: CharacterName) -> None:
    """List a character's versions."""

    async def work(app: App) -> None:
        print_panel(Console(), await app.workshop.library.history(OPERATOR, character))

    run_with_app(work)


def revert(
    character: CharacterName,
    version: Annotated[int | None, typer.Argument(help="Default: the one before.")] = None,
) -> None:
    """Go back to an earlier version of a character."""

    async def work(app: App) -> None:
        print_panel(Console(), await app.workshop.library.revert(OPERATOR, character, version))

    run_with_app(work)


def delete(
    character: CharacterName, yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False
) -> None:
    """Delete a character that was created or imported here."""

    async def work(app: App) -> None:
        question = await app.workshop.library.ask_to_delete(OPERATOR, character)
        if not yes:
            Console().print(plain(question.title, "bold red"), plain(question.text))
            typer.confirm("Delete it?", abort=True)
        print_panel(Console(), await app.workshop.library.delete(OPERATOR, int(question.buttons[0].key)))

    run_with_app(work)


def _read(path: Path, name: str, *, card: bool) -> Source | Imported:
    try:
        with expanded(path).open("rb") as file:
            return read_file(file.read(MAX_FILE_BYTES + 1), path.name, name, card=card)
    except OSError as error:
        raise GreenroomError(f"Cannot read the file {path}: {error.strerror}.") from error


async def _read_page(app: App, link: str) -> Source:
    try:
        return await app.workshop.fetcher.reader.read(link)
    except DisambiguationError as error:
        choices = (f"  {title}: {url}" for title, url in error.choices.items())
        raise GreenroomError(plain("\n".join([str(error), *choices])).plain) from error
    except RefusedError as error:
        raise GreenroomError(f"{error} Paste it into a text file, and give that file's name.") from error


async def _make(
    app: App, material: Source | Imported, note: str, name: str, *, replace: bool, json: bool
) -> None:
    """Derive what is lacking, save the character, and print it. All else goes to standard error."""
    aside, workshop = Console(stderr=True), app.workshop

    async def progress(text: str) -> None:
        aside.print(plain(text, "dim"))

    if isinstance(material, Imported) and material.profile:
        sketch = Sketch.of(material.profile, note)
    else:
        async with app.with_models() as theatre:
            sketch = await theatre.making.maker.sketch(material, note, progress)
    sketch, picture = sketch.named(name), None
    # The operator's own TOML is trusted here, as it is in the characters folder.
    if isinstance(material, Source) or material.card:
        sketch, picture = await workshop.fetcher.with_checked_avatar(TERMINAL, sketch, material)
    saved = await workshop.shelf.save(OPERATOR, sketch, picture, replacing=replace)
    if saved.id != sketch.profile.id:
        sketch = sketch.noting(
            f"The id {sketch.profile.id} was taken. --replace makes a new version instead."
        )
    print_panel(aside, Panel(f"Saved as {saved.id}", fields=grounds(sketch), tone="good"))
    await print_character(app, saved.id, json=json)
