"""The ways in which OpenAI-compatible servers differ, and how to get round each refusal."""

import re
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Any

from persona_core.model import ChatRequest, Message

REASONING_TOKENS = 1024
# Without it, a small model says one sentence over and over.
FREQUENCY_PENALTY = 0.5
_MALFORMED = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY, HTTPStatus.NOT_IMPLEMENTED)
_NO_SYSTEM_ROLE = re.compile(r"system (role|message|prompt)|'system'|must alternate|only user and assistant")
_NO_SCHEMAS = re.compile(r"response_format|json_schema|grammar")


@dataclass(frozen=True)
class Dialect:
    """What one server accepts. The defaults suit most."""

    # Ollama ignores the newer name without a word, so the older one is tried first.
    length_field: str = "max_tokens"
    takes_temperature: bool = True
    takes_penalty: bool = True
    takes_seed: bool = True
    takes_schemas: bool = True
    takes_system_role: bool = True
    streams: bool = True
    asks_not_to_think: bool = False
    reasoning_tokens: int = 0

    def arguments(self, request: ChatRequest) -> dict[str, Any]:
        """Write the request as this server wants it."""
        messages = list(request.messages)
        arguments: dict[str, Any] = {
            # The client would check each of its own `messages` against their types, which is slow.
            "messages": [],
            "extra_body": {
                "messages": messages if self.takes_system_role else _without_system_role(messages)
            },
            self.length_field: request.max_tokens + self.reasoning_tokens,
        }
        if self.takes_temperature:
            arguments["temperature"] = request.temperature
        if self._penalises(request):
            arguments["frequency_penalty"] = FREQUENCY_PENALTY
        if self.takes_seed and request.seed is not None:
            arguments["seed"] = request.seed
        if self.takes_schemas and request.json_schema:
            schema = {"name": "answer", "strict": True, "schema": request.json_schema}
            arguments["response_format"] = {"type": "json_schema", "json_schema": schema}
        if self.streams and request.on_text:
            arguments |= {"stream": True, "stream_options": {"include_usage": True}}
        if self.asks_not_to_think:
            arguments["extra_body"]["chat_template_kwargs"] = {"enable_thinking": False}
        return arguments

    def for_reasoning(self) -> "Dialect":
        """Ask the model to skip its reasoning, and leave room for it in case it cannot."""
        return replace(self, asks_not_to_think=True, reasoning_tokens=REASONING_TOKENS)

    def after_refusal(self, request: ChatRequest, status: int, complaint: str) -> "Dialect | None":
        """Give up whatever the server objected to. None means that there is nothing left to try."""
        if self.length_field == "max_tokens" and "max_completion_tokens" in complaint:
            return replace(self, length_field="max_completion_tokens")
        if self.takes_temperature and "temperature" in complaint:
            return replace(self, takes_temperature=False)
        if self._penalises(request) and "penalt" in complaint:
            return replace(self, takes_penalty=False)
        if self.takes_seed and request.seed is not None and "seed" in complaint:
            return replace(self, takes_seed=False)
        if self.streams and request.on_text and status in _MALFORMED and "stream" in complaint:
            return replace(self, streams=False)
        if self.takes_system_role and _NO_SYSTEM_ROLE.search(complaint):
            return replace(self, takes_system_role=False)
        if self.asks_not_to_think and status in _MALFORMED and not _NO_SCHEMAS.search(complaint):
            return replace(self, asks_not_to_think=False)
        sent_schema = self.takes_schemas and request.json_schema
        if sent_schema and (status in _MALFORMED or _NO_SCHEMAS.search(complaint)):
            return replace(self, takes_schemas=False)
        return None

    def _penalises(self, request: ChatRequest) -> bool:
        return self.takes_penalty and request.temperature > 0 and not request.json_schema


def _without_system_role(messages: list[Message]) -> list[Message]:
    match messages:
        case [{"role": "system", "content": system}, {"role": "user", "content": first}, *rest]:
            return [{"role": "user", "content": f"{system}\n\n{first}"}, *rest]
    return messages
