"""Build the two prompts of a turn: one for thinking, and a light one for speaking."""

from collections.abc import Sequence
from dataclasses import replace

from persona_core.catchphrases import catchphrase_due
from persona_core.conventions import SHARES_FILE, SILENCE, actions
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
from persona_core.lore import lore_budget, recall
from persona_core.macros import VISITOR
from persona_core.memory import fitting_memories, memory_budget
from persona_core.model import ChatModel, Message
from persona_core.portrayal import LONG_TEXTS, macro_filler, portrayed
from persona_core.profile import Defense, Language, Profile
from persona_core.resources import render
from persona_core.scene import Line, Scene
from persona_core.sentences import has_question
from persona_core.words import detect_language

TELLING_WORDS = 3
# A card's long texts may fill one part in so many of the context.
SPEAKING_SHARE = 3
THINKING_SHARE = 6
# Set aside for the last message on every turn, so that its length seldom moves the history's start.
LAST_MESSAGE_TOKENS = 300
# A setting, a persona or another's answer may each fill one part in so many of the context.
QUOTED_SHARE = 24
MAX_COMPANY = 6
CONTRAST_LINES, CONTRAST_TOKENS = 6, 64
# With these, quoted text could end its quotation, or the direction that holds it.
_UNQUOTING = str.maketrans('"“”[]', "'‘’()")


def thinking_prompt(
    scene: Scene, defense: Defense | None, model: ChatModel, *, cautious: bool = False
) -> list[Message]:
    """Ask for private thought, from the traits, the state, the last few lines and any defense."""
    scene = replace(scene, profile=portrayed(scene, model.context_tokens // THINKING_SHARE, model))
    lore = recall(scene, macro_filler(scene), lore_budget(scene.profile.lore, model), model)
    situation = _render(
        "think",
        _prompt_language(scene),
        scene,
        lines=excerpt(scene, model),
        defense=defense_instruction(scene, defense),
        lore=lore,
        surroundings=_surroundings(scene, model),
        cautious=cautious,
    )
    return [_system("think_system", scene, model), {"role": "user", "content": situation}]


def defense_instruction(scene: Scene, defense: Defense | None) -> str:
    """Give what a defense tells the mind to do."""
    return mechanisms()[defense].instruction[_prompt_language(scene)] if defense else ""


def speaking_prompt(
    scene: Scene,
    model: ChatModel,
    reply_tokens: int,
    thought: str | None = None,
    *,
    grave: bool = False,
    cautious: bool = False,
    history_tokens: int | None = None,
) -> list[Message]:
    """Ask for the reply. What never changes comes first, and the state, lore and thought last."""
    opening, room, last = _speaking_parts(scene, model, reply_tokens, thought, grave, cautious)
    history = fitting_history(_history(scene), room, model, history_tokens)
    return [*opening, *alternating(history, last)]


def assistant_prompt(scene: Scene, model: ChatModel) -> list[Message]:
    """Give the latest talk with no character. What the model would say to that is what to keep away from.

    That is the assistant's voice, and whatever it would copy from the last replies.
    """
    start = (scene.message.position - CONTRAST_LINES) // CONTRAST_LINES * CONTRAST_LINES
    lately = [line for line in scene.history[-2 * CONTRAST_LINES :] if line.position >= start]
    message = shortened(named(scene.message), CONTRAST_TOKENS, model)
    return alternating(fitting_history(lately, model.context_tokens // 8, model), message)


def history_in_prompt(
    scene: Scene, model: ChatModel, reply_tokens: int, history_tokens: int | None = None
) -> Sequence[Line]:
    """Give the lines that a speaking prompt has room for."""
    _, room, _ = _speaking_parts(scene, model, reply_tokens, None, grave=False, cautious=False)
    return fitting_history(_history(scene), room, model, history_tokens)


def _speaking_parts(
    scene: Scene, model: ChatModel, reply_tokens: int, thought: str | None, grave: bool, cautious: bool
) -> tuple[list[Message], int, str]:
    """Give what comes before the history, the tokens that are left for it, and what comes after."""
    scene = replace(scene, profile=portrayed(scene, model.context_tokens // SPEAKING_SHARE, model))
    opening, spent = _opening(scene, model)
    room = model.context_tokens - reply_tokens - spent - 2 * TOKENS_PER_MESSAGE
    for_lore = min(lore_budget(scene.profile.lore, model), room // 2)
    direction = _render(
        "speak",
        _prompt_language(scene),
        scene,
        thought=thought and " ".join(thought.split()),
        lore=recall(scene, macro_filler(scene), for_lore, model),
        grave=grave,
        cautious=cautious,
        pressed=scene.pressed,
        catchphrase=None if grave else catchphrase_due(scene),
        english=_is_english(scene),
        surroundings=_surroundings(scene, model),
        recalls=bool(scene.memories) and has_question(scene.message.text),
        acts=bool(actions(scene.message.text)),
        shares_file=SHARES_FILE in scene.message.text,
        silent=scene.message.text == SILENCE and bool(scene.history),
    )
    message = shortened(named(scene.message), room - model.count_tokens(direction), model)
    # A small model answers whatever it read last, so the message follows the direction.
    last = f"{direction}\n{message}"
    room -= max(model.count_tokens(last), LAST_MESSAGE_TOKENS + for_lore + memory_budget(model))
    return opening, room, last


def _surroundings(scene: Scene, model: ChatModel) -> str:
    """Tell of the speaker, the memories and others' answers. All of it is quoted, on one line."""
    return _render(
        "surroundings",
        _prompt_language(scene),
        scene,
        persona=_quoted(scene.persona, model),
        memories=[
            replace(memory, text=memory.text.translate(_UNQUOTING))
            for memory in fitting_memories(scene.memories, model)
        ],
        answered=[Line(speaker_label(line.speaker), _quoted(line.text, model)) for line in scene.answered],
    )


def _quoted(text: str, model: ChatModel) -> str:
    return shortened(
        " ".join(text.translate(_UNQUOTING).split()), model.context_tokens // QUOTED_SHARE, model
    )


def _opening(scene: Scene, model: ChatModel) -> tuple[list[Message], int]:
    """Give the system message, the rehearsal if there is room for it, and their length in tokens."""
    opening = [_system("speak_system", scene, model), *_rehearsal(scene.profile)]
    costs = [model.count_tokens(turn["content"]) + TOKENS_PER_MESSAGE for turn in opening]
    return (opening[:1], costs[0]) if sum(costs) > model.context_tokens // 2 else (opening, sum(costs))


def _history(scene: Scene) -> tuple[Line, ...]:
    """Keep a card's greeting, which sets the scene, by giving it a silent visitor to answer."""
    if scene.history and scene.history[0].own and _is_from_card(scene.profile):
        return (Line(VISITOR[scene.profile.language], "…"), *scene.history)
    return scene.history


def _is_from_card(profile: Profile) -> bool:
    return any(getattr(profile, field) for field in ("card", "lore", *LONG_TEXTS))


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


def _system(template: str, scene: Scene, model: ChatModel) -> Message:
    profile = scene.profile
    text = render(
        f"{profile.language}/{template}",
        profile=profile,
        from_card=_is_from_card(profile),
        setting=_quoted(scene.setting, model),
        company=[speaker_label(name) for name in scene.company[:MAX_COMPANY]],
    )
    return {"role": "system", "content": inert(text)}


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
