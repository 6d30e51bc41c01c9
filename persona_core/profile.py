"""The layers of a character that conversation never changes: core traits and speaking style."""

import re
from enum import StrEnum
from operator import not_
from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from persona_core.lorebook import Layer, Lorebook, Remainder
from persona_core.schemes import LOW, Scale, Trait, as_scale, check_traits, leanings, not_boolean

MAX_PHRASE = 100
MAX_SENTENCE = 400
MAX_DESCRIPTION = 1_500
MAX_GREETING = 4_000
MAX_GREETINGS = 100
MAX_TEXT = 100_000
MAX_EXAMPLES = 50
MAX_CUES = 5
MAX_TRAITS = 12


def _as_keyword(value: object) -> object:
    """Accept "Reaction formation" for "reaction-formation"."""
    return re.sub(r"[\s_]+", "-", value.strip().lower()) if isinstance(value, str) else value


Keyword = BeforeValidator(_as_keyword)
Points = Annotated[int, Field(ge=0, le=100), BeforeValidator(not_boolean)]
Phrase = Annotated[str, StringConstraints(min_length=1, max_length=MAX_PHRASE)]
Sentence = Annotated[str, StringConstraints(min_length=1, max_length=MAX_SENTENCE)]
Greeting = Annotated[str, StringConstraints(min_length=1, max_length=MAX_GREETING)]
Text = Annotated[str, StringConstraints(min_length=1, max_length=MAX_TEXT)]
Name = Annotated[str, StringConstraints(pattern=r"^\p{L}[\p{L}-]*$", max_length=40), Keyword]
Scales = Annotated[
    dict[Name, Annotated[Scale, BeforeValidator(as_scale)]], Field(min_length=1, max_length=MAX_TRAITS)
]
Language = Literal["en", "zh"]


class Defense(StrEnum):
    """The nine defense mechanisms. They are literary devices, not diagnoses."""

    DENIAL = "denial"
    PROJECTION = "projection"
    DISPLACEMENT = "displacement"
    REPRESSION = "repression"
    REACTION_FORMATION = "reaction-formation"
    RATIONALIZATION = "rationalization"
    INTELLECTUALIZATION = "intellectualization"
    HUMOR = "humor"
    SUBLIMATION = "sublimation"


class BigFive(Layer):
    """The five traits, each from 0 to 1."""

    openness: Trait
    conscientiousness: Trait
    extraversion: Trait
    agreeableness: Trait
    neuroticism: Trait


class Style(Layer):
    """How a character speaks."""

    sentence_length: Annotated[Literal["short", "medium", "long", "mixed"], Keyword] = "mixed"
    vocabulary: Annotated[Literal["academic", "formal", "casual", "network", "mixed"], Keyword] = "mixed"
    punctuation: Annotated[Literal["minimal", "standard", "excessive", "mixed"], Keyword] = "standard"
    emoji: Annotated[Literal["none", "low", "medium", "high"], Keyword] = "none"
    preferred_emoji: tuple[Phrase, ...] = Field((), max_length=10)
    avoided_emoji: tuple[Phrase, ...] = Field((), max_length=10)
    catchphrases: tuple[Phrase, ...] = Field((), max_length=5)
    tone_markers: tuple[Phrase, ...] = Field((), max_length=10)
    examples: tuple[Sentence, ...] = Field((), max_length=MAX_EXAMPLES)
    cues: tuple[Sentence, ...] = Field((), max_length=MAX_CUES)
    """What a visitor said to draw out each of the first examples."""

    @model_validator(mode="after")
    def _cues_have_answers(self) -> Self:
        if len(self.cues) > len(self.examples):
            raise ValueError("there are more cues than examples to answer them")
        return self


class Relation(Layer):
    """Someone the character knows already. A member of that name starts at this intimacy."""

    name: Phrase
    description: Sentence
    intimacy: Points = 50


class Profile(Layer):
    """Everything that a character file holds."""

    format: Literal[1] = 1
    id: Annotated[str, StringConstraints(pattern=r"^\w[\w-]*$", max_length=64), Keyword]
    name: Phrase
    aliases: tuple[Phrase, ...] = Field((), max_length=20)
    language: Annotated[Language, Keyword] = "en"
    description: Annotated[str, StringConstraints(min_length=1, max_length=MAX_DESCRIPTION)]
    temperament: Sentence | None = None
    greeting: Greeting | None = None
    avatar: Annotated[str, StringConstraints(pattern=r"^https?://\S+$", max_length=2000)] | None = None
    source: Sentence | None = None
    scheme: Name | None = Field(None, exclude_if=not_)
    traits: Scales | None = Field(None, exclude_if=not_)
    """In that scheme, in place of the Big Five."""
    big_five: BigFive | None = Field(None, validate_default=True)
    defense: Annotated[Defense, Keyword]
    values: tuple[Phrase, ...] = Field((), max_length=10)
    interests: tuple[Phrase, ...] = Field((), max_length=30)
    moods: tuple[Phrase, Phrase, Phrase, Phrase, Phrase] | None = None
    resting_energy: Points = 80
    relations: tuple[Relation, ...] = Field((), max_length=30)
    style: Style = Style()
    nickname: Phrase | None = None
    """Stands for {{char}} in place of the name."""
    background: Text | None = None
    """Goes on from the description, as far as the model's context allows."""
    personality: Text | None = None
    scenario: Text | None = None
    instructions: Text | None = None
    """A card's `system_prompt`. Like the reminder, it is shown to the model as description."""
    reminder: Text | None = None
    """A card's `post_history_instructions`."""
    alternate_greetings: tuple[Greeting, ...] = Field((), max_length=MAX_GREETINGS)
    group_greetings: tuple[Greeting, ...] = Field((), max_length=MAX_GREETINGS)
    lore: Lorebook | None = None
    card: Remainder | None = None

    @field_validator("traits")
    @classmethod
    def _traits_have_meanings(cls, traits: Scales | None, info: ValidationInfo) -> Scales | None:
        if traits:
            check_traits(info.data.get("scheme"), traits)
        return traits

    @field_validator("big_five")
    @classmethod
    def _has_one_scheme(cls, big_five: BigFive | None, info: ValidationInfo) -> BigFive | None:
        if "traits" not in info.data:  # Their own fault is reported.
            return big_five
        if info.data.get("scheme") and not info.data["traits"]:
            raise ValueError("a scheme takes its place, and needs a table named traits")
        if big_five and info.data["traits"]:
            raise ValueError("give this or the traits of another scheme, not both")
        if not (big_five or info.data["traits"]):
            raise ValueError("Field required, unless the character has a scheme and traits")
        return big_five

    @property
    def names(self) -> tuple[str, ...]:
        """Everything that the character answers to."""
        nickname = [self.nickname] if self.nickname and self.nickname != self.name else []
        return (self.name, *self.aliases, *nickname)

    @property
    def trait_values(self) -> dict[str, float]:
        """The traits that the character is written in."""
        return dict(self.big_five or {name: scale.value for name, scale in (self.traits or {}).items()})

    @property
    def is_prickly(self) -> bool:
        """Whether warmth towards someone would be out of character, if it showed."""
        return self.big_five is not None and self.big_five.agreeableness < LOW

    @property
    def leanings(self) -> list[str]:
        """What the marked traits of another scheme tell the character."""
        return leanings(self.scheme, self.traits or {}, self.language)

    def relation_to(self, name: str) -> Relation | None:
        """Find the named relation, in any letter case."""
        return next((known for known in self.relations if known.name.casefold() == name.casefold()), None)
