"""Keep processes that share a database out of each other's way."""

from pathlib import Path

from filelock import AsyncFileLock, FileLock, Timeout

from bot.errors import GreenroomError
from bot.storage.connection import BUSY_SECONDS


def upgrade_lock(path: Path) -> AsyncFileLock:
    """Keep two processes from creating, upgrading or converting a database at once."""
    return AsyncFileLock(path.with_name("upgrade.lock"), timeout=BUSY_SECONDS)


def run_lock(path: Path) -> FileLock:
    """Mark a database as being served. Taking it raises `Timeout` if another process has it."""
    return FileLock(path.with_name("run.lock"), blocking=False)


def refuse_beside_a_running_bot(path: Path) -> None:
    """Raise `GreenroomError` if a bot would have its database upgraded under it."""
    try:
        with run_lock(path):
            return
    except Timeout:
        raise GreenroomError(
            f"The database {path} needs an upgrade, but an older `greenroom run` has it. Stop that first."
        ) from None
