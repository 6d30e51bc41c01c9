"""What a command or a report shows, before a platform renders it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, Protocol

from bot.events import Place


class Action(StrEnum):
    """What a moderator can do about a finding."""

    RESTORE = "restore"
    ACCEPT = "accept"
    UNDO = "undo"

    @property
    def label(self) -> str:
        """The words on the button."""
        return {"restore": "Restore character", "accept": "Accept as new baseline", "undo": "Undo"}[self]


@dataclass(frozen=True)
class Panel:
    """A titled block of plain text. None of it is markup, so a platform escapes all of it."""

    title: str
    text: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)
    links: Mapping[str, str] = field(default_factory=dict)
    """Labels and their addresses."""
    footer: str = ""
    tone: Literal["plain", "good", "alarm"] = "plain"
    thumbnail: str | None = None
    pictures: Mapping[str, bytes] = field(default_factory=dict)
    """PNG files by name."""
    buttons: Mapping[Action, int] = field(default_factory=dict)
    """Actions, each with the number of its finding."""


class Noticeboard(Protocol):
    """A platform, as the audit needs it."""

    async def pin_up(self, place: Place, panel: Panel, key: str) -> None:
        """Post a panel, or raise `DeliveryError`. A retry with the same key must not post it again."""
