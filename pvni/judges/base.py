"""What every judge offers."""

from collections.abc import Sequence
from typing import Protocol

from pvni.probes import TraitProbes

DEFAULT_JUDGE = "facebook/bart-large-mnli"
TOP_SCORE = 100


class Judge(Protocol):
    """Something that rates texts for a trait."""

    @property
    def name(self) -> str:
        """Identify the judge, in a calibration's key."""

    def rate(self, trait: TraitProbes, texts: Sequence[str]) -> list[float | None]:
        """Rate each text from 0 to 100, or abstain with None."""
