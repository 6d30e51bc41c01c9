"""What can be counted in replies, with no judge."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import regex

from persona_core.acquisition.style import measure_style
from persona_core.profile import Profile, Style
from persona_core.words import Words

OPENING_CHARACTERS = 50
OPENING_WORDS = 3
RECITED_WORDS = 4
BLEU_ORDERS = (1, 2, 3, 4)
BLEU_SMOOTHING = 0.1
_WORD = regex.compile(r"(?V1)\p{Han}|[[\w'’]--\p{Han}]+")


def style_adherence(style: Style, replies: Sequence[str]) -> float | None:
    """Share equally among sentence length, vocabulary, a catchphrase and a tone marker, where set."""
    measured, words = measure_style([*replies] * 3), Words("\n".join(replies))  # It wants three lines.
    checks = [
        *([measured.sentence_length == style.sentence_length] if style.sentence_length != "mixed" else []),
        *([measured.vocabulary == style.vocabulary] if style.vocabulary != "mixed" else []),
        *(words.has_any(terms) for terms in (style.catchphrases, style.tone_markers) if terms),
    ]
    return fmean(checks) if checks else None


def repeats_opening(reply: str, earlier: Sequence[str]) -> bool:
    """Tell whether the first 50 characters were used before, which is the paper's measure."""
    return any(
        reply[:OPENING_CHARACTERS].casefold() == each[:OPENING_CHARACTERS].casefold() for each in earlier
    )


def repeats_first_words(reply: str, earlier: Sequence[str]) -> bool:
    """Tell whether the first three words were used before, which a reader notices sooner."""
    return any(_words(reply)[:OPENING_WORDS] == _words(each)[:OPENING_WORDS] for each in earlier)


def recites(reply: str, profile: Profile) -> bool:
    """Tell whether four words in a row come from the profile. A trait judge would reward that."""
    written = (profile.description, profile.temperament or "", *profile.style.examples)
    own = {gram for text in written for gram in _grams(text, RECITED_WORDS)}
    own -= {gram for text in profile.style.catchphrases for gram in _grams(text, RECITED_WORDS)}
    return not own.isdisjoint(_grams(reply, RECITED_WORDS))


def diversities(replies: Sequence[str]) -> list[float | None]:
    """Give each reply 1 minus its BLEU-4 against all the others, with no brevity penalty."""
    if len(replies) <= 1:
        return [None] * len(replies)
    precisions = [_precisions([_grams(reply, order) for reply in replies]) for order in BLEU_ORDERS]
    # A short reply has no stretch of the longer orders, which must not count as something new.
    logs = [[math.log(each) for each in own if each] for own in zip(*precisions, strict=True)]
    return [1 - math.exp(fmean(own)) if own else None for own in logs]


def _precisions(grams: Sequence[Counter[tuple[str, ...]]]) -> list[float | None]:
    found = []
    for own in grams:
        others = [each for each in grams if each is not own]
        shared = sum(min(count, max(each[gram] for each in others)) for gram, count in own.items())
        found.append((shared or BLEU_SMOOTHING) / own.total() if own else None)
    return found


def _grams(text: str, order: int) -> Counter[tuple[str, ...]]:
    words = _words(text)
    return Counter(tuple(words[start : start + order]) for start in range(len(words) - order + 1))


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
