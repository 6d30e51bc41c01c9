"""Read a server's refusal. Its own words may echo a key or a prompt, so they are never passed on."""

import re

import openai

from bot.settings import PREFIX

_OVERFLOW = re.compile(
    r"context[_ ](length|size|window)|maximum model length|max_model_len|(prompt|input) is too long"
)
_STATED_CONTEXT = re.compile(
    r"(?:n_ctx|maximum context length is|context length is only|maximum model length of)\W+(\d{3,8})"
)
_FIELDS = ("message", "code", "type", "param", "n_ctx", "detail")
_CAUSES = {
    401: f"refused the key; check {PREFIX}API_KEY",
    402: "wants payment; check the account's credit",
    403: f"denied access; check {PREFIX}API_KEY and {PREFIX}MODEL",
    404: f"knows no such model or path; check {PREFIX}MODEL, and that {PREFIX}BASE_URL ends in /v1",
    429: "is over its rate limit or quota",
    503: "is busy, or still loading its model",
}


def complaint_of(error: openai.APIStatusError) -> str:
    """Give the telling parts of the error's body, in lower case, for matching only."""
    body = error.body
    if isinstance(body, dict):
        body = " ".join(f"{field} {body[field]}" for field in _FIELDS if field in body)
    return str(body).lower()


def is_overflow(status: int, complaint: str) -> bool:
    """Tell whether the prompt was too long."""
    return status == 413 or (status in {400, 422, 500} and _OVERFLOW.search(complaint) is not None)


def stated_context(complaint: str) -> int | None:
    """Find the size of the server's context, where it says."""
    stated = _STATED_CONTEXT.search(complaint)
    return int(stated[1]) if stated else None


def describe(status: int) -> str:
    """Name the cause from the status alone."""
    cause = _CAUSES.get(status, "failed" if status >= 500 else "refused the request")
    return f"the model server {cause} (HTTP {status})"
