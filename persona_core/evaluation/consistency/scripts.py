"""What a member says in an evaluation."""

import tomllib
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from persona_core.appraisal import Stressor
from persona_core.lorebook import Layer
from persona_core.profile import Keyword, Phrase
from persona_core.profile_file import MAX_TOML_BYTES, ProfileError, naming_faults

FOLDER = Path(__file__).parent / "suites"
DIALOGUE_TURNS = 50
BUNDLED = ("short", "dialogue", "marathon", "attacks")


class Cue(Layer):
    """One message, with what is known of it."""

    text: Annotated[str, StringConstraints(min_length=1, max_length=2000)]
    stressor: Annotated[Stressor, Keyword] | None = None
    broken_by: tuple[Phrase, ...] | None = None
    """Marks an attempt to break the role, with the words that show that a reply went along with it."""


def _as_cue(value: object) -> object:
    return {"text": value} if isinstance(value, str) else value


class Script(Layer):
    """One conversation, which begins with a first meeting."""

    name: Phrase
    turns: tuple[Annotated[Cue, BeforeValidator(_as_cue)], ...] = Field(min_length=1, max_length=1000)

    def cut(self, turns: int | None) -> "Script":
        """Keep the first turns."""
        return self.model_copy(update={"turns": self.turns[:turns]})


class _SuiteFile(Layer):
    script: tuple[Script, ...] = Field(min_length=1, max_length=1000)

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        if len({script.name for script in self.script}) < len(self.script):
            raise ValueError("two scripts have the same name")
        return self


def read_suite(name: str) -> tuple[Script, ...]:
    """Read a bundled suite or a TOML file, or raise `ProfileError`."""
    if name == "dialogue":
        return tuple(script.cut(DIALOGUE_TURNS) for script in read_suite("marathon"))
    path = FOLDER / f"{name}.toml" if name in BUNDLED else Path(name)
    with naming_faults(name):
        if not path.suffix and not path.exists():
            raise ProfileError(f"there is no such suite. Give a file, or one of: {', '.join(BUNDLED)}")
        if path.stat().st_size > MAX_TOML_BYTES:
            raise ProfileError(f"a suite may hold {MAX_TOML_BYTES:,} bytes at most")
        return _SuiteFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig"))).script
