"""Time zones as people type them. These read the disk, so they block."""

from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from bot.errors import GreenroomError


def matching_timezones(typed: str) -> list[str]:
    """List the zones whose names contain what was typed."""
    return [name for name in _names() if _folded(typed) in _folded(name)]


def find_timezone(typed: str) -> ZoneInfo:
    """Find a zone by its name or its city, in any letter case."""
    wanted = _folded(typed)
    matches = [name for name in _names() if _folded(name) == wanted] or [
        # In Etc/GMT+2 the sign is the reverse of what people mean by GMT+2.
        name
        for name in _names()
        if _folded(name).endswith(f"/{wanted}") and not name.startswith("Etc/")
    ]
    if len(matches) != 1:
        choices = " or ".join(matches) or "a name such as Europe/Berlin"
        raise GreenroomError(f'"{typed}" does not name one time zone. Give {choices}.')
    return ZoneInfo(matches[0])


@cache
def _names() -> list[str]:
    return sorted(available_timezones())


def _folded(name: str) -> str:
    return "_".join(name.casefold().split())
