"""Read a character from a TOML file, naming the file and field of any fault."""

import tomllib
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from persona_core.profile import Profile

MAX_FILE_BYTES = 100_000


class ProfileError(Exception):
    """A character file cannot be used."""


def read_profile(path: Path) -> Profile:
    """Read one character. Without an `id` of its own, it takes the file's name."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ProfileError(f"{path}: a character file may hold {MAX_FILE_BYTES:,} bytes at most")
        fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return Profile.model_validate({"id": path.stem, **fields})
    except OSError as error:
        raise ProfileError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise ProfileError(f"{path}: this is not UTF-8 text; save it again as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise ProfileError(f"{path}: this is not valid TOML: {error}") from error
    except ValidationError as error:
        raise ProfileError(f"{path}: " + "; ".join(map(_describe, error.errors()))) from error


def _describe(fault: ErrorDetails) -> str:
    field = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
    plainer = {
        "extra_forbidden": "there is no such field here",
        "tuple_type": 'must be a list, such as ["one", "two"]',
    }
    return f"{field}: {plainer.get(fault['type'], fault['msg'])}"
