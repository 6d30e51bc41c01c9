"""Tell when a draft is not the character's voice, but the assistant's, the member's or the prompt's."""

import regex

from persona_core.keywords import keywords
from persona_core.reply import copies
from persona_core.scene import Scene
from persona_core.sentences import has_question, letters, split_sentences
from persona_core.words import Words, lexicon

ECHO_WORDS = 5
TEMPERAMENT_WORDS = 3
_WORD = regex.compile(r"\p{Han}{1,2}|[^\s\p{Han}]+")


def sounds_like_an_assistant(reply: str, scene: Scene) -> bool:
    """Look for an assistant's stock phrases, but for any that the character's own profile has."""
    said = Words(reply)
    if not (found := [phrase for phrase in lexicon("assistant") if said.find(phrase) is not None]):
        return False
    profile = scene.profile
    own = (profile.description, profile.personality, *profile.style.catchphrases, *profile.style.examples)
    written = Words("\n".join(filter(None, own)))
    return any(written.find(phrase) is None for phrase in found)


def echoes(reply: str, message: str) -> bool:
    """Tell whether a reply hands the member's own sentence back.

    A few words may well be returned, as a greeting or an answer, but not as nothing but the same question.
    """
    if len(_WORD.findall(message)) >= ECHO_WORDS:
        return copies(reply, message)
    return letters(reply) == letters(message) != "" and has_question(reply)


def reads_out(reply: str, temperament: str) -> bool:
    """Tell whether a reply passes on to the member what the prompt says that the character is."""
    told = (
        each for each in split_sentences(reply.replace("...", "")) if each.strip().startswith(("You", "你"))
    )
    return any(len({*keywords(each)} & {*keywords(temperament)}) >= TEMPERAMENT_WORDS for each in told)


def takes_the_members_name(reply: str, scene: Scene) -> bool:
    """Tell whether a character introduces itself as the member, unless that is its own name too."""
    name = scene.message.speaker
    claim = rf"(?i)(?:\b(?:I am|I['’]m|my name is) |我是|我叫){regex.escape(name)}(?=[.,!，。！]|$)"
    return name.casefold() not in scene.profile.name.casefold() and bool(regex.search(claim, reply))


def is_off_voice(reply: str, scene: Scene) -> bool:
    """Tell whether a draft is worth another try on any count."""
    return (
        sounds_like_an_assistant(reply, scene)
        or echoes(reply, scene.message.text)
        or takes_the_members_name(reply, scene)
        or reads_out(reply, " ".join([scene.profile.temperament or "", *scene.profile.leanings]))
    )
