"""Where a model's sentences end, in English and Chinese."""

import regex

SENTENCE_END = r"(?:(?<!\b(?:Mr|Mrs|Ms|Dr|St))[.!?…][\"'”’)*_]*(?=\s|$)|[。！？]++[”」）]?+)"
_SENTENCE = regex.compile(rf"(?s).+?(?:{SENTENCE_END}\s*|\Z)")
_FINISHED = regex.compile(rf"(?s).*{SENTENCE_END}")
_UNCOMPARED = regex.compile(r"[\s\p{P}]+")


def split_sentences(text: str) -> list[str]:
    """Cut a text into pieces that join back into it."""
    return _SENTENCE.findall(text)


def finished_sentences(text: str) -> str:
    """Leave off a last sentence that has no end."""
    found = _FINISHED.match(text)
    return found[0] if found else ""


def has_question(text: str) -> bool:
    """Tell whether a text asks anything, by its punctuation."""
    return any(mark in text for mark in "?？")


def letters(text: str) -> str:
    """Reduce a text to what is compared: no case, spaces or punctuation."""
    return _UNCOMPARED.sub("", text.casefold())
