"""What a check-up finds."""

from typing import Literal, Self

from pydantic import BaseModel


class Diagnosis(BaseModel, frozen=True):
    """One line of `greenroom doctor`. Unless all is well, the text says how to mend it."""

    part: str
    status: Literal["ok", "warning", "failed"]
    text: str

    @classmethod
    def ok(cls, part: str, text: str) -> Self:
        """Say that all is well."""
        return cls(part=part, status="ok", text=text)

    @classmethod
    def warning(cls, part: str, text: str) -> Self:
        """Say that the bot will run, but not as well as it could."""
        return cls(part=part, status="warning", text=text)

    @classmethod
    def failed(cls, part: str, text: str) -> Self:
        """Say that something will not work."""
        return cls(part=part, status="failed", text=text)
