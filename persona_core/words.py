"""Whole-word matching and language detection, for scripts with and without spaces."""

import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

import regex
import rjieba

from persona_core.profile import Language
from persona_core.resources import read_data

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_TOKEN = regex.compile(rf"(?V1)(?P<han>\p{{Han}}+)|[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+|[^\s\p{{P}}]")
_SENTENCE_END = regex.compile(r"[.!?;\n。]+")
_PRESENTATION = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
_UNBROKEN = regex.compile(r"\S+")
_HAN = regex.compile(r"\p{Han}")
_NOT_PROSE = regex.compile(r"https?://\S+|@\S+")


def _fold(text: str) -> str:
    return _PRESENTATION.sub("", unicodedata.normalize("NFKC", text)).casefold()


class Words:
    """A text, ready to be searched for whole words and phrases in any letter case."""

    def __init__(self, text: str) -> None:
        self._text = " . ".join(_spaced(sentence) for sentence in _SENTENCE_END.split(_fold(text)))
        self._bounds: set[int] = set()
        for token in _UNBROKEN.finditer(self._text):
            # Search mode also gives the words inside a compound, such as 讨厌 in 讨厌鬼.
            parts = rjieba.tokenize(token[0], "search", False) if _HAN.match(token[0]) else []
            self._bounds.update(token.start() + edge for _, *edges in parts for edge in edges)
            self._bounds.update(token.span())

    def find(self, term: str) -> int | None:
        """Give a position for the term's first occurrence as whole words, if there is one."""
        return self._find(_needle(term))

    def has_any(self, terms: Iterable[str]) -> bool:
        """Tell whether any of the terms occurs."""
        likely = filter(self._text.__contains__, _needles(tuple(terms)))
        return any(self._find(needle) is not None for needle in likely)

    def _find(self, needle: str) -> int | None:
        start = self._text.find(needle) if needle else -1
        while start >= 0:
            if start in self._bounds and start + len(needle) in self._bounds:
                return start
            start = self._text.find(needle, start + 1)
        return None


def _spaced(folded: str) -> str:
    return " ".join(token[0] for token in _TOKEN.finditer(folded))


@lru_cache(maxsize=8192)
def _needle(term: str) -> str:
    return " . ".join(filter(None, map(_spaced, _SENTENCE_END.split(_fold(term)))))


@lru_cache(maxsize=512)
def _needles(terms: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(_needle, terms))


@cache
def lexicon(name: str) -> tuple[str, ...]:
    """Give one of the bundled word lists, with its languages joined."""
    lists = read_data("lexicon.toml")[name].values()
    return tuple(term.strip() for terms in lists for term in terms.split(",") if term.strip())


def detect_language(text: str) -> Language | None:
    """Tell English from Chinese. Give None for any other language, and for a text with no words."""
    prose = _NOT_PROSE.sub(" ", text)
    if regex.search(r"[\p{Hiragana}\p{Katakana}\p{Hangul}]", prose):
        return None
    han = len(_HAN.findall(prose))
    words = regex.findall(r"\p{Latin}+", prose.casefold())
    common = sum(word in lexicon("common") for word in words)
    # A name from the other script is no change of language, so everyday English words count double.
    if han and han >= max(2 * common, len(words) / 2):
        return "zh"
    return "en" if common and common >= len(words) / 5 else None
