import asyncio
import traceback
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from bot.models.remote import RemoteModel
from bot.settings import Settings
from persona_core import ChatRequest, Engine, Line, ModelError
from tests.persona_core.scripted import FixedAppraiser, prompt_text, scene
from tests.stand_ins.openai_server import FakeOpenAI, completion, refusal

KEY, PRIVATE = "sk-made-up-key", "a private remark"
MESSAGES = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": PRIVATE}]
REQUEST = ChatRequest(MESSAGES, 50, 0.7, {"type": "object"})


@asynccontextmanager
async def served(respond=None, **settings):
    async with FakeOpenAI(respond) as server:
        model = RemoteModel(Settings(_env_file=None, base_url=server.url, model="any", **settings))
        yield server, model
        await model.close()


@pytest.mark.parametrize(("key", "header"), [(None, None), (KEY, f"Bearer {KEY}")])
async def test_only_greenrooms_own_key_is_sent(monkeypatch, key, header):
    monkeypatch.setenv("OPENAI_API_KEY", "another")
    async with served(lambda _: "Hi", api_key=key) as (server, model):
        assert (await model.complete(REQUEST)).text == "Hi"
    assert server.headers[0].get("Authorization") == header


@pytest.mark.parametrize(("status", "requests"), [(400, 2), (401, 1), (404, 1), (429, 3), (500, 3)])
async def test_a_refusal_is_named_without_the_servers_echo(status, requests):
    async with served(lambda _: refusal(status, f"{KEY} {PRIVATE}"), api_key=KEY) as (server, model):
        with pytest.raises(ModelError, match=f"HTTP {status}") as caught:
            await model.complete(REQUEST)
    shown = "".join(traceback.format_exception(caught.value))
    assert KEY not in shown
    assert PRIVATE not in shown
    assert len(server.requests) == requests


async def test_a_hang_ends_at_the_deadline():
    async with served(model_timeout=0.2) as (server, model):
        server.hang()
        with pytest.raises(ModelError, match="MODEL_TIMEOUT"):
            await model.complete(REQUEST)


@pytest.mark.parametrize("body", ["", "<html>", "[]", '{"choices": []}', '{"choices": [{"message": 1}]}'])
async def test_a_malformed_body_is_an_error(body):
    async with served(lambda _: web.Response(text=body, content_type="application/json")) as (_, model):
        with pytest.raises(ModelError, match="not a chat completion"):
            await model.complete(REQUEST)


async def test_an_empty_reply_is_an_error():
    async with served(lambda _: completion(None)) as (_, model):
        with pytest.raises(ModelError, match="empty"):
            await Engine(model, FixedAppraiser()).take_turn(scene())


@pytest.mark.parametrize(
    ("refused", "complaint"),
    [
        ("response_format", "Unknown field"),
        ("max_tokens", "Use 'max_completion_tokens' instead."),
        ("temperature", "'temperature' does not support 0.7"),
        ("system", "System role not supported"),
    ],
)
async def test_what_a_server_refuses_is_given_up_and_remembered(refused, complaint):
    def respond(body):
        return refusal(400, complaint) if refused in {*body, body["messages"][0]["role"]} else "Hi"

    async with served(respond) as (server, model):
        assert [(await model.complete(REQUEST)).text for _ in range(2)] == ["Hi", "Hi"]
    assert len(server.requests) == 3
    assert "Be brief." in prompt_text(server.requests[-1]["messages"])


async def test_speech_is_penalised_for_repeats_until_the_server_refuses_that():
    def respond(body):
        return refusal(400, "Penalty is not enabled for this model") if "frequency_penalty" in body else "Hi"

    speech = ChatRequest(MESSAGES, 50, 0.7)
    async with served(respond) as (server, model):
        assert [(await model.complete(each)).text for each in (REQUEST, speech, speech)] == ["Hi"] * 3
    assert ["frequency_penalty" in body for body in server.requests] == [False, True, False, False]


async def test_a_change_that_did_not_help_is_forgotten():
    async with served() as (server, model):
        server.fail(400, times=2)
        with pytest.raises(ModelError):
            await model.complete(REQUEST)
        await model.complete(REQUEST)
    assert "response_format" in server.requests[-1]


@pytest.mark.parametrize(
    "spent",
    [
        {"text": None, "reasoning_content": "plan"},
        {"text": "", "reasoning": "plan"},
        {"text": "<think>plan"},
        {"text": "", "usage": {"completion_tokens_details": {"reasoning_tokens": 50}}},
    ],
)
async def test_a_reasoning_model_gets_room_to_answer(spent):
    def respond(body):
        if body["max_tokens"] < 500:
            return completion(finish_reason="length", **spent)
        return completion("Hi", reasoning="plan")

    async with served(respond) as (_, model):
        assert (await model.complete(REQUEST)).text == "Hi"


@pytest.mark.parametrize(
    "error",
    [
        {"message": "This model's maximum context length is 1024 tokens."},
        {"type": "exceed_context_size_error", "n_ctx": 1024},
        {"code": "context_length_exceeded"},
    ],
)
async def test_an_overflow_shortens_the_history(error):
    def respond(body):
        return refusal(400, **error) if len(prompt_text(body["messages"])) > 4 * 1024 else "Kneel!"

    history = [Line("Ann", "and so on " * 10, own=n % 2 == 1, position=n) for n in range(200)]
    async with served(respond) as (server, model):
        assert await Engine(model, FixedAppraiser()).speak(scene(history=history)) == "Kneel!"
        assert model.context_tokens < 2048
        assert model.count_tokens("你好世界") >= 8
    assert "Queen of Hearts" in server.requests[-1]["messages"][0]["content"]


async def test_concurrency_is_bounded():
    async def respond(_):
        await asyncio.sleep(0.05)
        return str(server.in_flight)

    async with served(respond, model_concurrency=2) as (server, model):
        answers = await asyncio.gather(*(model.complete(REQUEST) for _ in range(8)))
    assert max(int(answer.text) for answer in answers) == 2
