"""The words that tell what a text is about."""

import unicodedata
from functools import cache, lru_cache

import regex
import rjieba
import snowballstemmer

from persona_core.words import lexicon

_WORD = regex.compile(r"(?V1)(?P<han>\p{Han}+)|[[\p{L}\p{N}\p{M}]--\p{Han}]{2,40}")


def keywords(text: str) -> list[str]:
    """Give each stem once, in order, without those that any text has."""
    words = []
    for found in _WORD.finditer(unicodedata.normalize("NFKC", text).casefold()):
        words += rjieba.cut_for_search(found[0]) if found["han"] else [found[0]]
    return list(dict.fromkeys(_stem(word) for word in words if word not in _plain_words()))


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    stem: str = snowballstemmer.stemmer("english").stemWord(word)  # One cannot be shared between threads.
    return stem


@cache
def _plain_words() -> frozenset[str]:
    return frozenset(lexicon("plain"))
