"""What a chat model is asked. Each part of its answer is checked apart, and a bad part is dropped."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from persona_core.acquisition.asking import Inquiry, first_object, object_schema
from persona_core.acquisition.clues import Clue
from persona_core.acquisition.signs import signs_in
from persona_core.acquisition.terms import data
from persona_core.profile import BigFive, Defense, Keyword
from persona_core.schemes import Trait

NATURE_TOKENS = 200
IMPRESSION_TOKENS = 20
IMPRESSION_CLUES = 12
MIDDLE = 0.5
SCHEMA = object_schema(
    **dict.fromkeys(
        BigFive.model_fields, object_schema(passage={"type": "integer"}, value={"type": "number"})
    ),
    defense={"type": "string", "enum": [defense.value for defense in Defense]},
)


class _Rating(BaseModel):
    passage: int
    value: Trait


@dataclass(frozen=True)
class Opinion:
    """A model's view of a character."""

    traits: dict[str, tuple[float, str]]
    """A value and its passage, for each trait for which it could point to one."""
    defense: Defense | None = None
    adjectives: str = ""
    """All that a small model can give."""


class Skill(IntEnum):
    """What a chat model has shown that it can do."""

    NONE = 0
    DESCRIBES = 1
    RATES = 2


async def ask_impression(inquiry: Inquiry, name: str, clues: Sequence[Clue]) -> Opinion:
    """Have the model describe the character in a few adjectives."""
    rows = [as_row(clue, name) for clue in clues[:IMPRESSION_CLUES]]
    answer = await inquiry.ask("adjectives", rows, IMPRESSION_TOKENS, name=name)
    return Opinion({}, adjectives=answer.partition("\n")[0].casefold())


async def ask_opinion(inquiry: Inquiry, name: str, clues: Sequence[Clue]) -> Opinion:
    """Have the model rate the traits and choose the defense."""
    rows = [f"{number}. {as_row(clue, name)}" for number, clue in enumerate(clues, 1)]
    defenses = "\n".join(f"{defense}: {entry['claim']}" for defense, entry in data("defenses").items())
    fields = first_object(
        await inquiry.ask("nature", rows, NATURE_TOKENS, SCHEMA, name=name, defenses=defenses)
    )
    ratings = {trait: checked(_Rating, fields.get(trait)) for trait in BigFive.model_fields}
    traits = {
        trait: (rating.value, clues[rating.passage - 1].passage)
        for trait, rating in ratings.items()
        if rating and 1 <= rating.passage <= len(clues)
    }
    return Opinion(traits, checked(Annotated[Defense, Keyword], fields.get("defense")))


async def audition(inquiry: Inquiry) -> Skill:
    """Try the model on plain cases, the quick test first, since no server says how capable its model is."""
    cases = [
        (case, [Clue(row, row) for row in case["rows"]]) for case in data("prompts")["audition"]["cases"]
    ]
    for case, clues in cases:
        opinion = await ask_impression(inquiry, case["name"], clues)
        meant = {(sign.trait, sign.pole) for sign in signs_in(opinion.adjectives) if sign.is_affirmed}
        right = sum((trait, pole) in meant for pole in ("high", "low") for trait in case[pole])
        wrong = sum((trait, "low") in meant for trait in case["high"])
        wrong += sum((trait, "high") in meant for trait in case["low"])
        if right <= wrong:
            return Skill.NONE
    for case, clues in cases:
        opinion = await ask_opinion(inquiry, case["name"], clues)
        high = {trait for trait, (value, _) in opinion.traits.items() if value > MIDDLE}
        low = {trait for trait, (value, _) in opinion.traits.items() if value < MIDDLE}
        if not (high >= set(case["high"]) and low >= set(case["low"]) and opinion.defense == case["defense"]):
            return Skill.DESCRIBES
    return Skill.RATES


def as_row(clue: Clue, name: str) -> str:
    """Write a passage for a prompt."""
    return f'{name} says: "{clue.passage}"' if clue.is_speech else clue.passage


def checked(kind: Any, value: object) -> Any:  # noqa: ANN401 - any annotation, as pydantic takes
    """Give the value if it is of the kind, and None otherwise."""
    with suppress(ValidationError):
        return TypeAdapter(kind).validate_python(value)
    return None
