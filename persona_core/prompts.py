"""Build the two prompts of a turn: one for thinking, and a light one for speaking."""

from persona_core.defenses import mechanisms
from persona_core.history import (
    TOKENS_PER_MESSAGE,
    alternating,
    excerpt,
    fitting_history,
    inert,
    named,
    shortened,
    speaker_label,
)
from persona_core.model import ChatModel, Message
from persona_core.profile import Defense, Language, Profile
from persona_core.resources import render
from persona_core.scene import Line, Scene
from persona_core.words import Words, detect_language

CATCHPHRASE_REST = 4
TELLING_WORDS = 3
VISITOR = {"en": "Visitor", "zh": "来客"}
# Set aside for the last message on every turn, so that its length seldom moves the history's start.
LAST_MESSAGE_TOKENS = 300


def thinking_prompt(scene: Scene, defense: Defense | None, model: ChatModel) -> list[Message]:
    """Ask for private thought, from the traits, the state, the last few lines and any defense."""
    language = _prompt_language(scene)
    instruction = mechanisms()[defense].instruction[language] if defense else None
    situation = _render("think", language, scene, lines=excerpt(scene, model), defense=instruction)
    return [_system("think_system", scene), {"role": "user", "content": situation}]


def speaking_prompt(
    scene: Scene, model: ChatModel, reply_tokens: int, thought: str | None = None, *, grave: bool = False
) -> list[Message]:
    """Ask for the reply. What never changes comes first, and the state and thought last."""
    system = _system("speak_system", scene)
    direction = _render(
        "speak",
        _prompt_language(scene),
        scene,
        thought=thought and " ".join(thought.split()),
        grave=grave,
        catchphrase=None if grave else _catchphrase_due(scene),
        english=_is_english(scene),
    )
    opening = [system, *_rehearsal(scene.profile)]
    spent = sum(model.count_tokens(turn["content"]) + TOKENS_PER_MESSAGE for turn in opening)
    if spent > model.context_tokens // 2:
        opening, spent = [system], model.count_tokens(system["content"]) + TOKENS_PER_MESSAGE
    room = model.context_tokens - reply_tokens - spent - 2 * TOKENS_PER_MESSAGE
    message = shortened(named(scene.message), room - model.count_tokens(direction), model)
    # A small model answers whatever it read last, so the message follows the direction.
    last = f"{direction}\n{message}"
    history = fitting_history(scene.history, room - max(model.count_tokens(last), LAST_MESSAGE_TOKENS), model)
    return [*opening, *alternating(history, last)]


def _rehearsal(profile: Profile) -> list[Message]:
    """Stage the cued examples as past turns, which a small model imitates better than a list."""
    return [
        {"role": role, "content": content}
        for cue, example in zip(profile.style.cues, profile.style.examples, strict=False)
        for role, content in (
            ("user", named(Line(VISITOR[profile.language], cue))),
            ("assistant", inert(example)),
        )
    ]


def _system(template: str, scene: Scene) -> Message:
    text = inert(render(f"{scene.profile.language}/{template}", profile=scene.profile))
    return {"role": "system", "content": text}


def _render(template: str, language: Language, scene: Scene, **values: object) -> str:
    return inert(
        render(
            f"{language}/{template}",
            profile=scene.profile,
            state=scene.state,
            relationship=scene.relationship,
            member=speaker_label(scene.message.speaker),
            relation=scene.profile.relation_to(scene.message.speaker),
            **values,
        )
    )


def _prompt_language(scene: Scene) -> Language:
    """Follow the member. A message with no words, such as an emoji, keeps the character's language."""
    text = scene.message.text
    return detect_language(text) or ("en" if any(map(str.isalpha, text)) else scene.profile.language)


def _is_english(scene: Scene) -> bool:
    """Take a few plain words, too few to tell their language by, as the character's own language."""
    text = scene.message.text
    too_short = scene.profile.language == "en" and text.isascii() and len(text.split()) < TELLING_WORDS
    return too_short or detect_language(text) == "en"


def _catchphrase_due(scene: Scene) -> str | None:
    """Offer one catchphrase, in rotation, and only when none was used lately."""
    catchphrases = scene.profile.style.catchphrases
    if not catchphrases or Words("\n".join(scene.own_replies(CATCHPHRASE_REST))).has_any(catchphrases):
        return None
    return catchphrases[scene.message.position // 2 % len(catchphrases)]
