"""Turn a channel's lines into prompt text that fits the model, and that stays text."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, dropwhile, groupby, takewhile

import regex

from persona_core.model import ChatModel, Message
from persona_core.scene import Line, Scene

TOKENS_PER_MESSAGE = 6
BLOCK_SIZES = (16, 4, 1)
EXCERPT_LINES = 4
EXCERPT_LINE_TOKENS = 100
MAX_NAME_LENGTH = 100
# Servers parse a template's control tokens wherever they occur, inside a member's text too.
_CONTROL_TOKEN = regex.compile(
    r"<(?=[|｜]|/?s>|(?:start|end)_of_turn>|</?SYS>>)|\[(?=/?(?:INST|SYSTEM_PROMPT)\])"
)


def inert(text: str) -> str:
    """Break up anything that a chat template would read as the end or start of a turn."""
    # JSON can carry half of a surrogate pair, which no tokenizer accepts.
    whole = text.encode(errors="replace").decode()
    return _CONTROL_TOKEN.sub(r"\g<0> ", whole) if "<" in whole or "[" in whole else whole


@lru_cache(maxsize=1024)
def speaker_label(name: str) -> str:
    """Make a name safe to put before a colon."""
    return inert(" ".join(regex.sub(r"[:：\[\]]", " ", name).split()))[:MAX_NAME_LENGTH] or "Someone"


def named(line: Line) -> str:
    """Write a line after its speaker's name. It stays on one line, so it cannot pose as another's."""
    return f"{speaker_label(line.speaker)}: {inert(' '.join(line.text.split()))}"


def shortened(text: str, tokens: int, model: ChatModel) -> str:
    """Leave out as much of a text's middle as it takes to fit."""
    result, keep = text, len(text) // 2
    while keep > 1 and (count := model.count_tokens(result)) > tokens:
        keep = max(1, min(keep - 1, keep * tokens // count))
        result = f"{text[:keep]} … {text[-keep:]}"
    return result


def excerpt(scene: Scene, model: ChatModel) -> list[str]:
    """Give the last few lines and then the message, each named and of bounded length."""
    earlier = [shortened(named(line), EXCERPT_LINE_TOKENS, model) for line in scene.history[-EXCERPT_LINES:]]
    return [*earlier, shortened(named(scene.message), model.context_tokens // 4, model)]


def fitting_history(
    history: Sequence[Line], budget: int, model: ChatModel, most: int | None = None
) -> Sequence[Line]:
    """Drop old lines in whole blocks, so that the prompt begins the same way for many turns."""
    budget = min(budget, most or budget)
    costs = (model.count_tokens(named(line)) + TOKENS_PER_MESSAGE for line in reversed(history))
    room = sum(1 for _ in takewhile(lambda total: total <= budget, accumulate(costs)))
    if room == len(history):
        return history
    for block in BLOCK_SIZES:
        for start in range(len(history) - room, len(history) - room // 4):
            if history[start].position % block == 0:
                return history[start:]
    return ()


def alternating(history: Sequence[Line], last: str) -> list[Message]:
    """Make messages that begin and end with the user's role and alternate, as strict templates demand."""
    turns = [("assistant", inert(line.text)) if line.own else ("user", named(line)) for line in history]
    turns = list(dropwhile(lambda turn: turn[0] == "assistant", [*turns, ("user", last)]))
    return [
        {"role": role, "content": "\n".join(text for _, text in run)}
        for role, run in groupby(turns, key=lambda turn: turn[0])
    ]
