"""Read a character from a TOML file, naming the file and field of any fault."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from pathlib import Path

import regex
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from persona_core.profile import Profile

MAX_TOML_BYTES = 8_000_000
FAULTS_SHOWN = 10
# tomllib's time and memory grow with the square of the number of parts in a key.
_ENDLESS_KEY = regex.compile(
    r"""(?m)(?:^|[\[{,])(?:[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.){0,200}+"|'[^'\n]{0,200}+')[ \t]*+\.){100}"""
)


class ProfileError(Exception):
    """A character file cannot be used."""


def read_profile(path: Path) -> Profile:
    """Read one character. Without an `id` of its own, it takes the file's name."""
    with naming_faults(str(path)), path.open("rb") as file:
        return parse_profile(file.read(MAX_TOML_BYTES + 1), path.stem)


def parse_profile(data: bytes, default_id: str) -> Profile:
    """Read a character from the bytes of its TOML."""
    if len(data) > MAX_TOML_BYTES:
        raise ProfileError(f"a character file may hold {MAX_TOML_BYTES:,} bytes at most")
    text = TextIOWrapper(BytesIO(data), "utf-8-sig").read()
    if _ENDLESS_KEY.search(text):
        raise ProfileError("a key has too many dots")
    return Profile.model_validate({"id": default_id, **tomllib.loads(text)})


@contextmanager
def naming_faults(filename: str) -> Iterator[None]:
    """Turn whatever is wrong with a file into a `ProfileError` that begins with the file's name."""
    try:
        yield
    except OSError as error:
        raise ProfileError(f"{filename}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise ProfileError(f"{filename}: this is not UTF-8 text; save it again as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise ProfileError(f"{filename}: this is not valid TOML: {error}") from error
    except ValidationError as error:
        # A list whose only item is faulty is also reported as too short.
        found = [each for each in error.errors() if each["type"] != "too_short"] or error.errors()
        faults = map(_describe, found[:FAULTS_SHOWN])
        raise ProfileError(f"{filename}: " + "; ".join(faults)) from error
    except RecursionError as error:
        raise ProfileError(f"{filename}: its values are nested too deeply") from error
    except (ProfileError, ValueError) as error:
        raise ProfileError(f"{filename}: {error}") from error


def _describe(fault: ErrorDetails) -> str:
    field = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
    plainer = {
        "extra_forbidden": "there is no such field here",
        "tuple_type": 'must be a list, such as ["one", "two"]',
    }
    cause = plainer.get(fault["type"], fault["msg"].removeprefix("Value error, "))
    return f"{field}: {cause}" if field else cause
