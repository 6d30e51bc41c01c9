"""A chat model on an OpenAI-compatible server."""

import asyncio
import math
import string
from dataclasses import replace

import openai

from bot.errors import GreenroomError
from bot.models.answers import Answer, read_stream
from bot.models.dialect import Dialect
from bot.models.refusals import complaint_of, describe, is_overflow, stated_context
from bot.models.streams import Candour
from bot.settings import PREFIX, Settings
from persona_core.model import ChatRequest, Completion, ContextOverflowError, EmptyReplyError, ModelError

MAX_QUEUED_REQUESTS = 256
MAX_DIALECTS_TRIED = 8
CONNECT_SECONDS = 10
MIN_CONTEXT_TOKENS = 256
LETTERS_PER_TOKEN = 3.5
BYTES_PER_RARE_TOKEN = 1.5
_LETTERS, _ASCII = f"{string.ascii_letters} ".encode(), bytes(range(128))
UNREADABLE = f"the model server's answer was not a chat completion; check {PREFIX}BASE_URL"


class RemoteModel:
    """Learns what the server accepts from its refusals, and keeps whatever then worked."""

    def __init__(self, settings: Settings) -> None:
        if not settings.model:
            raise GreenroomError(f"{PREFIX}BASE_URL is set, so set {PREFIX}MODEL to a model of that server.")
        key = settings.api_key.get_secret_value() if settings.api_key else ""
        if not (key.isascii() and key.isprintable()):
            raise GreenroomError(f"{PREFIX}API_KEY holds a character that no key has. Paste it again.")
        self.name = settings.model
        self.context_tokens = settings.context_tokens
        self._timeout = settings.model_timeout
        self._slots = asyncio.Semaphore(settings.model_concurrency)
        self._queued = 0
        self._most_queued = max(MAX_QUEUED_REQUESTS, 4 * settings.model_concurrency)
        self._dialect = Dialect()
        self._candour = Candour()
        self._headers = {} if key else {"Authorization": openai.omit}
        self._client = openai.AsyncOpenAI(
            base_url=str(settings.base_url),
            api_key=key or "unused",  # Given none, the client would send OPENAI_API_KEY to this server.
            timeout=openai.Timeout(None, connect=CONNECT_SECONDS),
            max_retries=settings.model_retries,
        )
        self._create = self._client.chat.completions.with_raw_response.create

    async def close(self) -> None:
        """Close the connections."""
        await self._client.close()

    def count_tokens(self, text: str) -> int:
        """Estimate generously: a digit or a mark is a token, and a Chinese character is two."""
        whole = text.encode(errors="replace")
        rest = whole.translate(None, _LETTERS)
        letters, rare_bytes = len(whole) - len(rest), len(rest.translate(None, _ASCII))
        marks = len(rest) - rare_bytes
        return math.ceil(letters / LETTERS_PER_TOKEN + marks + rare_bytes / BYTES_PER_RARE_TOKEN)

    async def complete(self, request: ChatRequest) -> Completion:
        """Answer the request within one deadline, which covers the queue and every retry."""
        if self._queued >= self._most_queued:
            raise ModelError("the model has too many messages waiting")
        self._queued += 1
        # No error is chained, since a traceback would show the server's words.
        try:
            async with asyncio.timeout(self._timeout), self._slots:
                answer = await self._negotiate(request)
        except TimeoutError:
            raise ModelError(
                f"the model server gave no answer in {self._timeout:g} seconds ({PREFIX}MODEL_TIMEOUT)"
            ) from None
        except openai.APIConnectionError:
            raise ModelError(f"the model server cannot be reached; check {PREFIX}BASE_URL") from None
        except openai.OpenAIError:
            raise ModelError(UNREADABLE) from None
        finally:
            self._queued -= 1
        if answer.finish_reason == "content_filter" and not answer.text:
            raise EmptyReplyError("the model server's content filter withheld the answer")
        self._candour.note(request, answer.text)
        tokens = (answer.tokens_read, answer.tokens_written or 0) if answer.tokens_read else None
        return Completion(answer.text, truncated=answer.finish_reason == "length", tokens=tokens)

    async def _negotiate(self, request: ChatRequest) -> Answer:
        request = replace(request, on_text=self._candour.listener(request))
        known = dialect = self._dialect
        for _ in range(MAX_DIALECTS_TRIED):
            try:
                answer = await self._ask(dialect, request)
            except openai.APIStatusError as error:
                dialect = self._after_refusal(dialect, request, error)
                continue
            if answer.was_cut_short_by_reasoning and not dialect.reasoning_tokens:
                dialect = dialect.for_reasoning()
                continue
            if dialect != known:
                self._dialect = dialect
            return answer
        raise ModelError("the model server refused every form of the request")

    async def _ask(self, dialect: Dialect, request: ChatRequest) -> Answer:
        response = await self._create(
            model=self.name, extra_headers=self._headers, **dialect.arguments(request)
        )
        body = response.http_response
        try:
            if request.on_text and "event-stream" in body.headers.get("content-type", ""):
                return await read_stream(response.parse(), request.on_text)
            return Answer.model_validate_json(await body.aread())
        except openai.APIError:
            raise ModelError("the model server's answer broke off") from None
        except (ValueError, TypeError, AttributeError):
            raise ModelError(UNREADABLE) from None
        finally:
            await body.aclose()

    def _after_refusal(self, dialect: Dialect, request: ChatRequest, error: openai.APIStatusError) -> Dialect:
        status, complaint = error.status_code, complaint_of(error)
        if is_overflow(status, complaint):
            stated = stated_context(complaint)
            self._lower_context(request, stated and stated - dialect.reasoning_tokens)
            raise ContextOverflowError("the prompt is longer than the model's context") from None
        if simpler := dialect.after_refusal(request, status, complaint):
            return simpler
        raise ModelError(describe(status)) from None

    def _lower_context(self, request: ChatRequest, stated: int | None) -> None:
        """Go by the refused request's size, so that many refusals at once lower the limit only once."""
        size = request.max_tokens + sum(self.count_tokens(message["content"]) for message in request.messages)
        fitting = stated if stated and stated < size else size * 2 // 3
        self.context_tokens = max(MIN_CONTEXT_TOKENS, min(self.context_tokens, fitting))
