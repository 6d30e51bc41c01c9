"""Choose what of a week is read, and cut it into contexts of like length."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import regex

from bot.storage.messages import Exchange
from persona_core import Line, Profile
from persona_core.words import detect_language

CONTEXT_EXCHANGES = 6
MAX_CONTEXTS = 32
REFERENCE_STEP = 4
MAX_LINE_LENGTH = 600
# Up to six words in the Latin script.
_TERSE = regex.compile(r"\P{L}*+(?:\p{Latin}++\P{L}*+){0,6}")
_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}]{3}")
UNKNOWN_SHARE = 0.3

Context = tuple[Line, ...]
Item = TypeVar("Item")


def main_language(profile: Profile, exchanges: Sequence[Exchange]) -> tuple[str, list[Exchange]]:
    """Find the week's language, and keep its replies: a change of language must not read as drift."""
    languages = [detect_language(exchange.reply) for exchange in exchanges]
    counts = Counter(filter(None, languages))
    main = max((profile.language, *counts), key=counts.__getitem__)
    marked = list(zip(exchanges, languages, strict=True))
    # A terse reply shows no language. Where few longer ones are unknown, those are taken as plain misses.
    unknown = sum(used is None and not _TERSE.fullmatch(exchange.reply) for exchange, used in marked)
    lenient = unknown <= UNKNOWN_SHARE * len(marked)

    def belongs(reply: str, used: str | None) -> bool:
        if used or _OTHER_SCRIPT.search(reply):
            return used == main
        return lenient or (2 * unknown <= len(marked) and bool(_TERSE.fullmatch(reply)))

    return main, [exchange for exchange, used in marked if belongs(exchange.reply, used)]


def evenly(items: Sequence[Item], count: int) -> list[Item]:
    """Take up to `count` items, evenly spaced from the first to the last."""
    return [items[round(at)] for at in np.linspace(len(items) - 1, 0, min(count, len(items)))[::-1]]


def as_context(profile: Profile, exchanges: Sequence[Exchange]) -> Context:
    """Write exchanges as a character's history."""
    return tuple(
        line
        for exchange in exchanges
        for line in (
            Line(exchange.speaker, exchange.line[:MAX_LINE_LENGTH], position=exchange.position),
            Line(profile.name, exchange.reply[:MAX_LINE_LENGTH], own=True, position=exchange.position),
        )
    )


def week_contexts(profile: Profile, exchanges: Sequence[Exchange]) -> list[Context]:
    """Cover the week with runs of exchanges, shuffled so that any first few are a fair sample."""
    count = min(math.ceil(len(exchanges) / CONTEXT_EXCHANGES), MAX_CONTEXTS)
    starts = evenly(range(max(len(exchanges) - CONTEXT_EXCHANGES, 0) + 1), count)
    random.Random(len(exchanges)).shuffle(starts)  # noqa: S311 - It samples, and guards nothing.
    return [as_context(profile, exchanges[start : start + CONTEXT_EXCHANGES]) for start in starts]


def reference_contexts(profile: Profile, reference: Sequence[Exchange]) -> list[Context]:
    """Cut the reference dialogue into contexts as long as the week's, since length alone moves scores."""
    looped = [*reference, *reference]
    starts = range(0, len(reference), REFERENCE_STEP)
    return [as_context(profile, looped[start : start + CONTEXT_EXCHANGES]) for start in starts]
