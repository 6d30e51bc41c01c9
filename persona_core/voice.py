"""Tell when a draft is not the character's voice, but the assistant's or the member's."""

from persona_core.reply import copies
from persona_core.scene import Scene
from persona_core.words import Words, lexicon

ECHO_WORDS = 5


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
    """Tell whether a reply hands the member's own sentence back."""
    return len(message.split()) >= ECHO_WORDS and copies(reply, message)


def is_off_voice(reply: str, scene: Scene) -> bool:
    """Tell whether a draft is worth another try on either count."""
    return sounds_like_an_assistant(reply, scene) or echoes(reply, scene.message.text)
