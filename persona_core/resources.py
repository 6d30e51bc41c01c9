"""The package's own data files and prompt templates."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def read_data(name: str) -> dict[str, Any]:
    """Parse a TOML file of the `data` folder."""
    return tomllib.loads((files(__package__) / "data" / name).read_text(encoding="utf-8"))


def render(template: str, **values: object) -> str:
    """Fill in a prompt template."""
    return _templates().get_template(f"{template}.jinja").render(values).strip()


@cache
def _templates() -> Environment:
    return Environment(  # noqa: S701 - prompts are plain text, not HTML
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
