"""Trait schemes other than the Big Five. A scheme is only data: what each trait means when high and low."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from persona_core.lorebook import Layer
from persona_core.resources import read_data

HIGH, LOW = 0.7, 0.4


def not_boolean(value: object) -> object:
    """Refuse true and false, which would pass as 1 and 0."""
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


Trait = Annotated[float, Field(ge=0, le=1), BeforeValidator(not_boolean)]
Meaning = Annotated[str, StringConstraints(min_length=1, max_length=400)]


class Scale(Layer):
    """A trait's value, with what the character is told when it is high or low."""

    value: Trait
    high: Meaning | None = None
    low: Meaning | None = None


def as_scale(value: object) -> object:
    """Accept a bare number for a trait whose scheme gives its meaning."""
    return value if isinstance(value, Mapping | Scale) else {"value": value}


@cache
def _bundled() -> dict[str, dict[str, dict[str, dict[str, str]]]]:
    return read_data("schemes.toml")


def check_traits(scheme: str | None, traits: Mapping[str, Scale]) -> None:
    """Raise `ValueError` unless every trait has a meaning, and a bundled scheme has all of its traits."""
    if scheme is None:
        raise ValueError(f'name their scheme too, as in scheme = "{next(iter(_bundled()))}"')
    known = _bundled().get(scheme, {})
    if missing := [name for name in known if name not in traits]:
        raise ValueError(f"{scheme} also needs {', '.join(missing)}")
    for name, scale in traits.items():
        if name not in known and not (scale.high or scale.low):
            raise ValueError(
                f"{name} is not in a bundled scheme ({', '.join(_bundled())}), so give it value, high and low"
            )


def leanings(scheme: str | None, traits: Mapping[str, Scale], language: str) -> list[str]:
    """Put each marked trait into words."""
    told = []
    for name, scale in traits.items():
        if not LOW <= scale.value <= HIGH:
            pole = "high" if scale.value > HIGH else "low"
            bundled = _bundled().get(scheme or "", {}).get(name, {}).get(pole, {})
            told.append(getattr(scale, pole) or bundled.get(language, ""))
    return list(filter(None, told))
