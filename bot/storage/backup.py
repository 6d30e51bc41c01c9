"""Copy the database while it is in use."""

import shutil
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.errors import GreenroomError
from bot.storage.connection import OWNER_ONLY_FILE, SQL_ERRORS, connect_now

# What members delete stays in such a copy, so it is kept only until a bad upgrade would have shown.
UPGRADE_BACKUPS_KEPT = timedelta(days=7)


def back_up(path: Path, key: str | None, target: Path) -> None:
    """Write one moment's copy, under the same key. It takes its name only once it is checked. This blocks."""
    try:
        with TemporaryDirectory(prefix=f"{target.name}.", suffix=".part", dir=target.parent) as folder:
            (partial := Path(folder) / target.name).touch(OWNER_ONLY_FILE)
            _copy(path, key, partial)
            partial.replace(target)
    except OSError as error:
        raise GreenroomError(f"No backup was written to {target}: {error.strerror}.") from error
    except SQL_ERRORS as error:
        raise GreenroomError(f"No backup was written to {target}: {error}.") from error


def upgrade_backup(path: Path, version: int) -> Path:
    """Name the copy that is taken before a database of this format is upgraded."""
    return path.with_name(f"{path.name}.format-{version}.backup")


def remove_upgrade_backups(path: Path, taken_before: datetime | None = None) -> None:
    """Delete those copies, or only the old ones, with any that a kill left unfinished. This blocks."""
    for pattern, remove in (("backup", Path.unlink), ("backup.*.part", shutil.rmtree)):
        for backup in path.parent.glob(f"{path.name}.format-*.{pattern}"):
            if taken_before is None or backup.stat().st_mtime < taken_before.timestamp():
                remove(backup)


def damage_in(path: Path, key: str | None) -> str | None:
    """Give the first fault in a database's structure, if it has one. This blocks."""
    with closing(connect_now(path, key, "ro")) as connection:
        verdict = str(connection.execute("PRAGMA quick_check").fetchone()[0])
    return None if verdict == "ok" else verdict


def _copy(path: Path, key: str | None, target: Path) -> None:
    with closing(connect_now(path, key, "ro")) as source, closing(connect_now(target, key)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")  # So that the backup is one file.
    if damage := damage_in(target, key):
        raise GreenroomError(f"No backup was written, since the database {path} is damaged: {damage}")
