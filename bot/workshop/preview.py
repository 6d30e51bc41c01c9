"""Show a draft, and where a character comes from."""

from bot.audit.sentences import trait_title
from bot.events import AI_TAG
from bot.panel import Button, Panel
from bot.workshop.desk import DRAFT_DAYS
from bot.workshop.forms import Page
from bot.workshop.sketch import Question, Sketch
from persona_core import Profile
from persona_core.acquisition.draft import Evidence
from persona_core.acquisition.prose import clipped
from persona_core.acquisition.source import Credit
from persona_core.macros import expand

SAVE, REPLACE, RETRY, DISCARD = "draft-save", "draft-replace", "draft-retry", "draft-discard"
CHOOSE, PASTE = "draft-choose", "draft-paste"
SAMPLE_LINES = {
    "en": "Hello! We haven't met. Tell me a little about yourself.",
    "zh": "你好！初次见面，说说你自己吧。",
}
BAR_CELLS = 10
EXCERPT_LENGTH = 300
SHOWN_OF_A_LIST = 5


def preview(sketch: Sketch, number: int, saved_as: str) -> Panel:
    """Show a draft with its buttons. `saved_as` is the id that Save would give it."""
    profile, key = sketch.profile, str(number)
    buttons = [
        Button("Save", SAVE, key, "primary"),
        Button("Edit", Page.CORE, key),
        Button("Try again", RETRY, key),
        Button("Discard", DISCARD, key, "danger"),
        Button("Edit voice", Page.VOICE, key),
        Button("Edit details", Page.DETAILS, key),
    ]
    if saved_as != profile.id:
        buttons.append(Button(f"Replace {profile.id}", REPLACE, key))
        sketch = sketch.noting(
            f"There is a {profile.id} here already. Save adds this one beside it, and Replace makes it "
            "that one's next version."
        )
    sample = sketch.sample and f"Visitor: {SAMPLE_LINES[profile.language]}\n{profile.name}: {sketch.sample}"
    fields = {
        **grounds(sketch),
        **_layers(profile),
        "Sample reply": sample,
        "Source": credit_text(profile, sketch.credit),
    }
    return Panel(
        f"Draft: {profile.name} ({saved_as})",
        expand(profile.description, profile),
        {name: value for name, value in fields.items() if value},
        credit_links(sketch.credit),
        footer=f"{AI_TAG}. Only you see this draft. It is kept for {DRAFT_DAYS} days.",
        thumbnail=profile.avatar,
        buttons=buttons,
    )


def asking(question: Question, number: int, text: str) -> Panel:
    """Offer the pages that a link could mean, or else a form for the text."""
    if question.choices:
        choices = [Button(title, CHOOSE, f"{number}-{index}") for index, title in enumerate(question.choices)]
        return Panel("Which one do you mean?", text, buttons=choices)
    title = "That page could not be read" if question.refused else "Make a character"
    return Panel(title, text, buttons=[Button("Paste the text", PASTE, str(number), "primary")])


def grounds(sketch: Sketch) -> dict[str, str]:
    """Give each trait's bar with its evidence, then what should be looked into."""
    draft = sketch.draft
    fields = {
        trait_title(trait): f"{_bar(value)} {100 * value:.0f}{_evidence(draft.evidence.get(trait))}"
        for trait, value in draft.profile.trait_values.items()
    }
    if draft.contradictions:
        pairs = draft.contradictions[:SHOWN_OF_A_LIST]
        fields["Contradictions"] = "\n".join(f"“{one}” against “{other}”" for one, other in pairs)
    if draft.notes:
        fields["Worth knowing"] = "\n".join(draft.notes)
    return fields


def credit_text(profile: Profile, credit: Credit | None) -> str:
    """Say where a character comes from: for a page, with its revision and licence."""
    if credit is None:
        return profile.source or ""
    revision = f", revision {credit.revision}" if credit.revision else ""
    return f"Adapted from “{credit.title}”{revision}. Licence: {credit.licence or 'not known'}."


def credit_links(credit: Credit | None) -> dict[str, str]:
    """Link to the page and its licence."""
    links = {"The page": credit.url, "The licence": credit.licence_url} if credit else {}
    return {label: url for label, url in links.items() if url.startswith(("http://", "https://"))}


def excerpt(text: str, length: int = EXCERPT_LENGTH) -> str:
    """Give a text's beginning, on one line."""
    return clipped(" ".join(text.split()), length)


def _layers(profile: Profile) -> dict[str, str]:
    style = profile.style
    voice = [
        f"Sentences: {style.sentence_length}. Vocabulary: {style.vocabulary}. "
        f"Punctuation: {style.punctuation}. Emoji: {style.emoji}.",
        *(f"Catchphrase: {phrase}" for phrase in style.catchphrases),
        *(f"“{excerpt(example)}”" for example in style.examples[:2]),
    ]
    layers = {
        "Temperament": profile.temperament or "",
        "Defense under pressure": profile.defense.replace("-", " "),
        "Also answers to": ", ".join(profile.names[1:]),
        "Values": "; ".join(profile.values),
        "Interests": ", ".join(profile.interests),
        "Knows": ", ".join(relation.name for relation in profile.relations),
        "Voice": "\n".join(voice),
        "Lorebook entries": str(len(profile.lore.entries)) if profile.lore else "",
        "Greeting": excerpt(expand(profile.greeting or "", profile)),
    }
    return {name: expand(value, profile) for name, value in layers.items()}


def _bar(value: float) -> str:
    return ("█" * round(value * BAR_CELLS)).ljust(BAR_CELLS, "░")


def _evidence(evidence: Evidence | None) -> str:
    if evidence is None:
        return ""
    if evidence.passage is None:
        return "\nThe source gives no evidence, so this is neutral."
    return f", confidence {evidence.confidence:.0%}\n“{excerpt(evidence.passage)}”"
