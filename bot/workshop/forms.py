"""The three forms in which a draft is edited."""

from collections.abc import Mapping
from contextlib import suppress
from enum import StrEnum

from pydantic import ValidationError

from bot.errors import GreenroomError
from bot.panel import Blank, Form
from bot.workshop.blanks import EXAMPLES, RELATIONS, STYLE, TRAITS, Part, lines, text
from bot.workshop.sketch import Question, Sketch
from persona_core import Profile
from persona_core.profile import MAX_DESCRIPTION, MAX_PHRASE, MAX_SENTENCE

BLANK_LENGTH = 3000
PASTE_BLANKS = {"text": "A description, or ten lines of dialogue"} | {
    f"text{number}": "More text" for number in (2, 3, 4)
}


class Page(StrEnum):
    """A form. Its value is the action of the button that opens it."""

    CORE = "draft-edit"
    VOICE = "draft-voice"
    DETAILS = "draft-details"


PAGES: dict[Page, dict[str, Part]] = {
    Page.CORE: {
        "name": text("name", "Name", MAX_PHRASE, required=True),
        "description": text("description", "Description", MAX_DESCRIPTION, required=True),
        "traits": TRAITS,
        "defense": text("defense", "Defense under pressure", MAX_PHRASE, required=True),
        "greeting": text("greeting", "Greeting", BLANK_LENGTH),
    },
    Page.VOICE: {
        "temperament": text("temperament", 'Temperament, beginning "You are"', MAX_SENTENCE),
        "style": STYLE,
        "catchphrases": lines("catchphrases", "Catchphrases, one a line", of_style=True),
        "tone_markers": lines("tone_markers", "Tone markers, one a line", of_style=True, at_commas=True),
        "examples": EXAMPLES,
    },
    Page.DETAILS: {
        "aliases": lines("aliases", "Other names, one a line", at_commas=True),
        "values": lines("values", "Values, one a line", at_commas=True),
        "interests": lines("interests", "Interests, one a line", at_commas=True),
        "relations": RELATIONS,
        "avatar": text("avatar", "Link to a picture", 2000),
    },
}


def edit_form(sketch: Sketch, page: Page) -> Form:
    """Fill a form in from a draft. A part that is too long for a form is left out, and so stays whole."""
    blanks = [
        Blank(
            name,
            part.label,
            sketch.unaccepted.get(name, written),
            part.max_length,
            multiline=part.max_length > MAX_PHRASE,
            required=part.required,
        )
        for name, part in PAGES[page].items()
        if len(written := part.write(sketch.profile)) <= part.max_length
    ]
    return Form(f"Edit {sketch.profile.name}", blanks)


def edited(sketch: Sketch, page: Page, filled: Mapping[str, str]) -> Sketch:
    """Change the parts whose text was changed, or raise `GreenroomError` with every fault."""
    profile, faults = sketch.profile, []
    for name, part in PAGES[page].items():
        written = part.write(profile)
        typed = filled.get(name, written).replace("\r\n", "\n").strip()
        if typed == written:
            continue
        fields = profile.model_dump()
        try:
            part.read(fields, typed)
            profile = Profile.model_validate(fields)
        except ValueError as error:
            faults.append(f"{part.label.partition(',')[0]}: {_cause(error)}.")
    if faults:
        raise GreenroomError(" ".join(faults))
    # The source's passage is no evidence for a value that was typed in.
    unchanged = {trait for trait, _ in profile.trait_values.items() & sketch.profile.trait_values.items()}
    return sketch.having(
        unaccepted={name: typed for name, typed in sketch.unaccepted.items() if name not in filled}
    ).revised(
        profile=profile.model_copy(update={"id": sketch.named(profile.name).profile.id}),
        evidence={trait: each for trait, each in sketch.draft.evidence.items() if trait in unchanged},
        notes=(),
    )


def paste_form(question: Question) -> Form:
    """Ask for a text. One blank holds too little for most pages."""
    typed = {"name": question.name, **question.unaccepted}
    texts = (
        Blank(name, label, typed.get(name, ""), BLANK_LENGTH, multiline=True, required=name == "text")
        for name, label in PASTE_BLANKS.items()
    )
    return Form("Paste the text", [Blank("name", "Name", typed["name"], required=False), *texts])


def pasted_text(filled: Mapping[str, str]) -> str:
    """Join what was pasted into that form."""
    return "\n\n".join(filled.get(name, "") for name in PASTE_BLANKS)


def _cause(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    fault = error.errors()[0]
    plainer = {
        "too_long": "there may be {max_length} at most",
        "string_too_long": "one may have {max_length} characters at most",
        "string_too_short": "it may not be empty",
        "string_pattern_mismatch": "it must begin with http:// or https://",
        "enum": "it must be {expected}",
        "literal_error": "it must be {expected}",
    }
    with suppress(KeyError):
        return plainer[fault["type"]].format(**fault.get("ctx", {}))
    return fault["msg"]
