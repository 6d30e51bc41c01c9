"""Read the text files that users supply, and write the folders that they ask for."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile

from pvni.types import PvniError


def read_text(path: Path) -> str:
    """Read a UTF-8 file."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise PvniError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise PvniError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def read_persona(path: Path) -> str:
    """Read a file that holds a system prompt."""
    persona = read_text(path).strip()
    if not persona:
        raise PvniError(f"{path} is empty. A persona file holds a system prompt.")
    return persona


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Create a folder and write files into it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()  # So that a call with no files tests the folder.
        for name, content in files.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise PvniError(f"Cannot write to {folder}: {error.strerror}.") from error
