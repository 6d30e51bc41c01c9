"""Find the verbal habits that characters in one scene have caught from each other."""

from collections import Counter
from dataclasses import replace

from persona_core.keywords import keywords
from persona_core.scene import Line, Scene
from persona_core.sentences import split_sentences

LINES_HEARD = 6
CAUGHT_AT = 4


def caught_words(scene: Scene) -> set[str]:
    """Give the words that several characters keep saying, and that are neither the subject nor its own."""
    if not scene.company:
        return set()
    lately = [line for line in (*scene.history, *scene.answered) if _is_characters(line, scene)][
        -LINES_HEARD:
    ]
    said = [(line.speaker, word) for line in lately for word in keywords(line.text)]
    counts, speakers = Counter(word for _, word in said), Counter(word for _, word in set(said))
    common = {word for word, count in counts.items() if count >= CAUGHT_AT and speakers[word] > 1}
    if not common:
        return common
    style, lines = scene.profile.style, (*scene.history[-2 * LINES_HEARD :], scene.message)
    subject = [f"{line.speaker} {'' if _is_characters(line, scene) else line.text}" for line in lines]
    return common - set(keywords(" ".join((*subject, *style.catchphrases, *style.tone_markers))))


def without_caught_words(scene: Scene) -> Scene:
    """Hide the characters' sentences that hold such words, so that the next draft has none to imitate."""
    caught = caught_words(scene)

    def cured(lines: tuple[Line, ...]) -> tuple[Line, ...]:
        kept = (
            replace(line, text=_without(caught, line.text)) if _is_characters(line, scene) else line
            for line in lines
        )
        return tuple(line for line in kept if line.text)

    return replace(scene, history=cured(scene.history), answered=cured(scene.answered)) if caught else scene


def _without(words: set[str], text: str) -> str:
    return "".join(each for each in split_sentences(text) if words.isdisjoint(keywords(each))).strip()


def _is_characters(line: Line, scene: Scene) -> bool:
    return line.own or line.speaker in scene.company
