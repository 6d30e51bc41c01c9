"""Reduce a model's raw output to what the character itself says aloud."""

from collections import Counter
from collections.abc import Iterable, Iterator

import regex

from persona_core.catchphrases import without_worn_lines
from persona_core.contagion import caught_words
from persona_core.conventions import without_worn_actions
from persona_core.history import speaker_label
from persona_core.keywords import keywords
from persona_core.model import Completion
from persona_core.scene import Scene
from persona_core.sentences import finished_sentences, letters, split_sentences

OPENING_LENGTH = 20
OPENINGS_REMEMBERED = 8
QUOTATION_BYTES = 45
SENTENCE_BYTES = 20  # Anyone might both think and say something shorter.
_THOUGHT_LABEL = regex.compile(r"(?i)secretly think|心里的念头")
_REASONING_TAG = r"(?:think|thinking|thought|reasoning)"
_GENERIC_MEMBERS = ("User", "Human", "Member", "System", "Visitor", "用户", "来客")
_GENERIC_SELVES = ("Assistant", "AI")
_ANY_NAME = r"\p{Lu}[\p{L}.'-]*(?: \p{Lu}[\p{L}.'-]*){0,2}|\p{Han}{2,4}"
_CODE_BLOCK = regex.compile(r"```.*?(?:```|\Z)", regex.DOTALL)
_ECHOED_DIRECTION = regex.compile(r"\[(?:You |你此刻的心情)[^\]]*\]?|^\s*\[[^\]\n]*\](?![(:：])")
_CLOSING = regex.compile(r'[^*"“「]*([*"”」]+\s*)')
_STUTTER = regex.compile(r"([^\p{N}\n]{2,60}?)\1{3,}")


def without_reasoning(text: str) -> str:
    """Remove reasoning, whether its block is whole, never opened or never closed."""
    text = regex.sub(rf"(?is)<({_REASONING_TAG})>.*?(?:</\1>|\Z)", "", text)
    return regex.split(rf"(?i)</{_REASONING_TAG}>", text)[-1].strip()


def reasons_unannounced(text: str) -> bool:
    """Tell whether a block of reasoning is closed that was never opened."""
    first = regex.search(rf"(?i)<(/?){_REASONING_TAG}>", text)
    return bool(first and first[1])


def own_words(completion: Completion, scene: Scene) -> str:
    """Keep the character's own speech, in whole sentences. It may come out empty."""
    text = _ECHOED_DIRECTION.sub("", without_reasoning(completion.text)).strip()
    speech, ended = _own_speech(text, scene)
    if completion.truncated and not ended:
        speech = speech if "```" in speech else _without_loops(speech)
        speech = finished_sentences(speech) or (speech and f"{speech}…")
    speech = speech if "]" in speech else speech.removeprefix("[")  # It imitates the direction's bracket.
    quoted = regex.fullmatch(r'["“]([^"“”]*)["”]?', speech)
    speech = quoted[1].strip() if quoted else speech
    if "```" in speech:
        return speech
    return without_worn_lines(without_worn_actions(speech, scene.own_replies(OPENINGS_REMEMBERED)), scene)


def copies(reply: str, earlier: str) -> bool:
    """Tell whether the reply opens as an earlier one did, or repeats about ten words of it."""
    said = letters(reply).encode()
    stretches = (stretch for stretch in _stretches(earlier) if len(stretch) == QUOTATION_BYTES)
    same_opening = letters(reply)[:OPENING_LENGTH] == letters(earlier)[:OPENING_LENGTH]
    return same_opening or any(stretch in said for stretch in stretches)


def is_stale(reply: str, scene: Scene) -> bool:
    """Tell whether the reply copies a recent one of its own or another's answer, or has a caught habit."""
    earlier = [*scene.own_replies(OPENINGS_REMEMBERED), *(line.text for line in scene.answered)]
    earlier += [memory.text for memory in scene.memories if memory.own]
    caught = caught_words(scene)
    return any(copies(reply, each) for each in earlier) or bool(
        caught and caught.intersection(keywords(reply))
    )


def quotes(reply: str, thought: str) -> bool:
    """Tell whether the reply gives away the thought, a sentence of it, or a stretch of about ten words."""
    said = letters(reply).encode()
    sentences = (letters(sentence).encode() for sentence in regex.split(r"[.!?。！？\n]", thought))
    pieces = [*_stretches(thought), *(sentence for sentence in sentences if len(sentence) >= SENTENCE_BYTES)]
    return bool(_THOUGHT_LABEL.search(reply)) or any(piece and piece in said for piece in pieces)


def _without_loops(speech: str) -> str:
    """Drop what a model repeated until it ran out of room. Anyone might say something short twice."""
    kept, times = [], Counter[bytes]()
    for sentence in (each for line in speech.splitlines(keepends=True) for each in split_sentences(line)):
        times[said := letters(sentence).encode()] += 1
        if not said or times[said] <= (1 if len(said) >= SENTENCE_BYTES else 2):
            kept.append(_STUTTER.sub(r"\1\1", sentence))
        elif closing := _CLOSING.fullmatch(sentence):
            kept[-1] = kept[-1].rstrip() + closing[1]
    return "".join(kept).strip()


def _stretches(text: str) -> list[bytes]:
    said = letters(text).encode()
    starts = range(max(len(said) - QUOTATION_BYTES, 0) + 1)
    return [said[start : start + QUOTATION_BYTES] for start in starts]


def _own_speech(text: str, scene: Scene) -> tuple[str, bool]:
    """Take the character's first speech out of a script, and tell whether someone else spoke next."""
    speech, own, start = "", True, 0
    for label in _labels(text, scene):
        speech += text[start : label.start()] if own else ""
        own, start = label["own"] is not None, label.end()
        if not own and speech.strip():
            return speech.strip(), True
    return (speech + text[start:] if own else speech).strip(), False


def _labels(text: str, scene: Scene) -> Iterator[regex.Match[str]]:
    """Find each "Name:" that opens a line or a sentence, outside code blocks."""
    names = scene.profile.names
    selves = _either(
        [*names, *(word for name in names for word in name.split() if word.istitle()), *_GENERIC_SELVES]
    )
    speakers = [line.speaker for line in (*scene.history, scene.message) if not line.own]
    relations = [relation.name for relation in scene.profile.relations]
    # With only the names that occur, most replies share one pattern, which is slow to compile.
    folded = text.casefold()
    named = [
        name for name in {*speakers, *scene.company, *relations} if speaker_label(name).casefold() in folded
    ]
    others = _either([*named, *_GENERIC_MEMBERS])
    colon = r"[*_\]]*(?: ?\([^)\n]*\))?[*_]* ?[:：](?!\S*//)(?:[*_]+(?=\s))?[ \t]*"
    # Once the model writes a script, any name before a colon is a speaker. Otherwise it may be "Note:".
    stranger = rf"|^[*_]*(?:{_ANY_NAME})" if regex.match(rf"[*_\[]*{selves}{colon}", text) else ""
    opening = r"(?:^[ \t>]*|(?<=[.!?\"*] |[。！？]))[*_\[]*"
    pattern = rf"(?m)(?:{opening}(?:(?P<own>{selves})|{others}){stranger}){colon}"
    code = [range(*block.span()) for block in _CODE_BLOCK.finditer(text)]
    return (
        label for label in regex.finditer(pattern, text) if not any(label.start() in span for span in code)
    )


def _either(names: Iterable[str]) -> str:
    return "(?i:(?:the )?(?:" + "|".join(sorted({regex.escape(speaker_label(name)) for name in names})) + "))"
