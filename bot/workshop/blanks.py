"""How each part of a profile is written in a form, and read back from it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from persona_core import Profile
from persona_core.profile import BigFive

Fields = dict[str, Any]

MANNER = ("sentence_length", "vocabulary", "punctuation", "emoji")
_SETTING = re.compile(r"(?P<name>[^\W\d][^\d:=：]*?)\s*[:=：\s]\s*(?P<value>[^\s:=：]+(?:\s*%)?)")
_BETWEEN_SETTINGS = re.compile(r"[\n;]|,(?!\d)")
_SCORE = re.compile(r"(?P<points>[0-9]{1,3})\s*(?:%|/100)?|(?P<fraction>0?[.,][0-9]+|1[.,]0+)")
_RELATION = re.compile(r"(?P<name>.+?)\s*(?:\((?P<intimacy>[0-9]+)\))?\s*[:：]\s*(?P<description>.+)")


@dataclass(frozen=True)
class Part:
    """A part of a profile as text. `read` changes the profile's fields, or raises `ValueError`."""

    label: str
    write: Callable[[Profile], str]
    read: Callable[[Fields, str], None]
    max_length: int = 3000
    required: bool = False


def text(field: str, label: str, max_length: int, *, required: bool = False) -> Part:
    """Make a part of a field that is plain text."""
    return Part(
        label,
        lambda profile: getattr(profile, field) or "",
        lambda fields, typed: fields.update({field: typed or ("" if required else None)}),
        max_length,
        required,
    )


def lines(field: str, label: str, *, of_style: bool = False, at_commas: bool = False) -> Part:
    """Make a part of a list. With `at_commas`, it may also be typed on one line."""

    def read(fields: Fields, typed: str) -> None:
        items = _lines(re.sub("[,，、;]", "\n", typed) if at_commas and "\n" not in typed else typed)
        (fields["style"] if of_style else fields)[field] = items

    return Part(
        label, lambda profile: "\n".join(getattr(profile.style if of_style else profile, field)), read
    )


def _lines(typed: str) -> list[str]:
    return [line.strip() for line in typed.splitlines() if line.strip()]


def _settings(typed: str, known: tuple[str, ...]) -> dict[str, str]:
    """Read "name: value" lines. A name may be cut short."""
    settings = {}
    for line in _lines(_BETWEEN_SETTINGS.sub("\n", typed)):
        setting = _SETTING.fullmatch(line)
        wanted = "_".join(setting["name"].lower().split()) if setting else ""
        names = [name for name in known if name.replace("-", "_") == wanted.replace("-", "_")]
        names = names or [name for name in known if name.startswith(wanted)]
        if not setting or len(names) != 1:
            choices = ", ".join(known).replace("_", " ")
            raise ValueError(f'"{line}" is not "name: value", with one of {choices}')
        if names[0] in settings:
            raise ValueError(f"{names[0]} is given twice")
        settings[names[0]] = setting["value"]
    return settings


def _read_traits(fields: Fields, typed: str) -> None:
    places = {name: (scale, "value") for name, scale in fields.get("traits", {}).items()}
    places = places or {name: (fields["big_five"], name) for name in BigFive.model_fields}
    for trait, value in _settings(typed, tuple(places)).items():
        table, key = places[trait]
        score = _SCORE.fullmatch(value)
        if not score or int(score["points"] or 0) > 100:
            raise ValueError(f'{trait} is "{value}", and must be a whole number from 0 to 100')
        if score["fraction"]:
            table[key] = float(value.replace(",", "."))
        elif int(score["points"]) != round(100 * table[key]):
            table[key] = int(score["points"]) / 100


def _read_examples(fields: Fields, typed: str) -> None:
    """Keep the examples that have a cue first, each with its own."""
    style = fields["style"]
    as_stored = {_on_one_line(example): example for example in style["examples"]}
    examples = [as_stored.get(line, line) for line in _lines(typed)]
    cued = [pair for pair in zip(style["cues"], style["examples"], strict=False) if pair[1] in examples]
    first = [example for _, example in cued]
    style["cues"] = [cue for cue, _ in cued]
    style["examples"] = first + [example for example in examples if example not in first]


def _read_relations(fields: Fields, typed: str) -> None:
    fields["relations"] = []
    for line in _lines(typed):
        if not (relation := _RELATION.fullmatch(line)):
            raise ValueError(f'"{line}" is not "Name: who they are" or "Name (intimacy): who they are"')
        fields["relations"].append({name: value for name, value in relation.groupdict().items() if value})


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


TRAITS = Part(
    "Traits, from 0 to 100",
    lambda profile: "\n".join(
        f"{trait}: {round(100 * value)}" for trait, value in profile.trait_values.items()
    ),
    _read_traits,
    required=True,
)
STYLE = Part(
    "Style",
    lambda profile: "\n".join(f"{name.replace('_', ' ')}: {getattr(profile.style, name)}" for name in MANNER),
    lambda fields, typed: fields["style"].update(_settings(typed, MANNER)),
)
EXAMPLES = Part(
    "Lines in its voice, one a line",
    lambda profile: "\n".join(map(_on_one_line, profile.style.examples)),
    _read_examples,
)
RELATIONS = Part(
    "Relations, as Name (intimacy): who",
    lambda profile: "\n".join(
        f"{each.name} ({each.intimacy}): {_on_one_line(each.description)}" for each in profile.relations
    ),
    _read_relations,
)
