"""What the engine needs from a chat model and from a text classifier."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

Message = dict[str, str]


class ModelError(Exception):
    """The model gave no usable answer. The text names the cause, and is safe to show and to log."""


class EmptyReplyError(ModelError):
    """The model answered, but with nothing that the character could say."""


class ContextOverflowError(ModelError):
    """The prompt was too long. The model's `context_tokens` now holds a limit that may fit."""


@dataclass(frozen=True)
class ChatRequest:
    """One call to a chat model."""

    messages: Sequence[Message]
    max_tokens: int
    temperature: float
    json_schema: Mapping[str, Any] | None = None
    cache_key: str = ""
    """Requests with the same key tend to begin with the same text."""
    on_text: Callable[[str], None] | None = None
    """Any thread may call it with the answer so far, as long as that can be told from reasoning."""
    seed: int | None = None
    """Makes the sampling repeatable, on a model that allows it."""
    contrast: Sequence[Message] = ()
    """A conversation whose answer this one should be unlike. A model may ignore it."""


@dataclass(frozen=True)
class Completion:
    """A chat model's raw answer."""

    text: str
    truncated: bool = False
    tokens: tuple[int, int] | None = None
    """How many were read and how many written, where the model tells."""


class ChatModel(Protocol):
    """A model that continues a conversation."""

    name: str
    context_tokens: int

    def count_tokens(self, text: str) -> int:
        """Count the text's tokens, or estimate them generously."""

    async def complete(self, request: ChatRequest) -> Completion:
        """Answer the request, or raise `ModelError`."""


class TextClassifier(Protocol):
    """A model that sorts short texts under fixed labels."""

    async def classify(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """Give each text's probability for each label."""
