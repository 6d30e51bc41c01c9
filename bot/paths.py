"""Paths as people type them."""

import os.path
from pathlib import Path


def expanded(path: Path | str) -> Path:
    """Expand `~`. As in a shell, `~name` stays as it is when there is no such user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib's raises in that case
