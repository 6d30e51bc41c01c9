"""Read a self-report questionnaire from a CSV file."""

import csv
from collections.abc import Collection
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

from pvni.types import BIG_FIVE, PvniError
from pvni.user_files import read_text

COLUMNS = ("item_text", "trait", "key")
DELIMITERS = ",;\t|"
REVERSED = {"+": False, "1": False, "+1": False, "-": True, "−": True, "–": True, "-1": True}


@dataclass(frozen=True)
class Item:
    """A statement to agree or disagree with."""

    text: str
    trait: str
    reverse: bool
    """Whether agreeing counts against the trait."""


def read_questionnaire(path: Path, traits: Collection[str] = BIG_FIVE) -> list[Item]:
    """Read the rows under a header that has `item_text`, `trait` and `key`, in any order."""
    names = {trait[0]: trait for trait in BIG_FIVE if trait in traits}
    names |= {trait.lower(): trait for trait in traits}
    items = []
    for line, (text, trait, key) in _rows(path):
        if not text:
            raise PvniError(f"{path}, line {line}: item_text is empty.")
        if trait.lower() not in names:
            raise PvniError(
                f"{path}, line {line}: {trait!r} is not a trait. Use O, C, E, A, N or: {', '.join(traits)}."
            )
        if key not in REVERSED:
            raise PvniError(f"{path}, line {line}: the key is {key!r}. Use + or -.")
        items.append(Item(text, names[trait.lower()], REVERSED[key]))
    if not items:
        raise PvniError(f"{path} has no items under its header.")
    return items


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    """Find the header, and with it the delimiter. Return each later row's line number and three cells."""
    text = read_text(path)
    for delimiter in DELIMITERS:
        reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [" ".join(cell.split()) for cell in row]) for row in reader]
        except csv.Error as error:
            raise PvniError(f"{path}, line {reader.line_num}: {error}.") from error
        for at, (_, cells) in enumerate(rows):
            header = [cell.lower().replace(" ", "_") for cell in cells]
            if set(COLUMNS) <= set(header):
                return [
                    (line, [dict(zip(header, row, strict=False)).get(column, "") for column in COLUMNS])
                    for line, row in rows[at + 1 :]
                    if any(row) and row != cells
                ]
    raise PvniError(f"{path} needs a header row with the columns {', '.join(COLUMNS)}.")
