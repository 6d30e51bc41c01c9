"""Ration a character's stock lines. A model that has said one twice says it in every reply."""

from persona_core.scene import Scene
from persona_core.sentences import letters, split_sentences
from persona_core.words import Words

REST_REPLIES = 4
# A shorter one, such as "Never!", may be the answer to a question.
LEAST_BYTES = 8
PAIRED_MARKS = frozenset('*_"“”「」()（）')


def catchphrase_due(scene: Scene) -> str | None:
    """Offer one catchphrase, in rotation, and only when none was used lately."""
    catchphrases = scene.profile.style.catchphrases
    if not catchphrases or Words("\n".join(scene.own_replies(REST_REPLIES))).has_any(catchphrases):
        return None
    return catchphrases[scene.message.position // 2 % len(catchphrases)]


def without_worn_lines(reply: str, scene: Scene) -> str:
    """Drop a catchphrase or an example's sentence that was said lately, unless it is all there is."""
    style = scene.profile.style
    worn = _sentences(*style.catchphrases, *style.examples) & _sentences(*scene.own_replies(REST_REPLIES))
    kept = (each for each in split_sentences(reply) if letters(each) not in worn or PAIRED_MARKS & set(each))
    return "".join(kept).strip() or reply


def _sentences(*texts: str) -> set[str]:
    found = (letters(sentence) for text in texts for sentence in split_sentences(text))
    return {each for each in found if len(each.encode()) >= LEAST_BYTES}
