import json
from contextlib import asynccontextmanager
from dataclasses import replace
from types import SimpleNamespace

import pytest

from bot.errors import GreenroomError
from bot.evaluation import reading
from bot.evaluation.evaluation import NOTEBOOK, evaluate
from bot.evaluation.plan import Plan
from bot.evaluation.systems import SYSTEMS
from persona_core import ModelError
from persona_core.evaluation.consistency.scripts import Script
from pvni.types import no_progress
from tests.conversation.scripting import THOUGHT, prompts, script
from tests.persona_core.scripted import character
from tests.stand_ins.openai_server import NEUTRAL_APPRAISAL, FakeOpenAI, completion, refusal, step_of

QUEEN = character()
TALK = Script(name="talk", turns=["You fool!", "Well?", "And then?"])


@pytest.fixture
async def judge():
    async with FakeOpenAI(lambda body: "4" if "one digit" in str(body) else "A") as server:
        yield server


@pytest.fixture
def run(settings, chat_server, judge, tmp_path):
    script(chat_server, sentiment="negative")
    settings = settings.model_copy(update={"judge_url": judge.url})
    cast = [QUEEN, character("mr-woodhouse")]
    plan = Plan({QUEEN.id: QUEEN}, cast, ["engine"], {"mine": [TALK]}, "openai:judge", False, 0, tmp_path)

    def run(given=None, **changes):
        return evaluate(replace(plan, **changes), settings.model_copy(update=given), no_progress)

    return run


async def test_every_system_plays_and_the_judge_sees_only_what_a_member_would(run, judge):
    results = await run(systems=list(SYSTEMS))
    figures = results.suites["mine"]
    assert {own["consistency"].value for own in figures.values()} == {0.75}
    thinking = ("engine", "never-think", "always-think", "plain", "chain-of-thought")
    assert [figures[name]["thought"].value for name in thinking[1:]] == [0, 1, 0, 1]
    assert figures["engine"]["wins_over_plain"].value == 0.5
    assert "do not rely on it" in results.judge_verdict
    assert not any(
        hidden in str(judge.requests) for hidden in (THOUGHT, "chain-of-thought", "engine", "secretly")
    )


@pytest.mark.parametrize(
    ("system", "moods"),
    [
        ("lag-0", ["cross", "furious", "furious"]),
        ("engine", ["imperious", "cross", "furious"]),
        ("lag-2", ["imperious", "imperious", "cross"]),
        ("no-state", ["imperious"] * 3),
    ],
)
async def test_the_state_lags_by_as_much_as_is_asked(run, chat_server, system, moods):
    await run(systems=[system])
    assert [f"You feel {mood}" in text for mood, text in zip(moods, prompts(chat_server), strict=True)] == [
        1
    ] * 3


async def test_every_request_of_a_turn_is_counted_with_its_appraisal(run, chat_server):
    respond = chat_server.respond
    chat_server.respond = lambda body: completion(
        respond(body), usage={"prompt_tokens": 100, "completion_tokens": 7}
    )
    (performance,) = (await run(systems=["never-think"])).performances
    assert [(take.tokens_read, take.tokens_written) for take in performance.takes] == [(200, 14)] * 3


async def test_a_long_script_gets_the_products_memory(run, chat_server):
    turns = [
        "My parrot is called Biscuit.",
        *(f"Filler {at}." for at in range(36)),
        "What is my parrot called?",
    ]
    await run(systems=["never-think"], suites={"long": [Script(name="long", turns=turns)]})
    assert 'once said: "My parrot is called Biscuit' in prompts(chat_server)[-1]


async def test_an_interrupted_run_resumes_and_a_changed_character_does_not(run, chat_server, tmp_path):
    chat_server.script(*[chat_server.respond] * 3)
    chat_server.fail(500)
    with pytest.raises(ModelError):
        await run()
    with (tmp_path / NOTEBOOK).open("a") as notebook:
        notebook.write('\n{"torn": ')
    (performance,) = (await run()).performances
    assert [take.reply for take in performance.takes] == [f"Decree {number} is this." for number in (1, 2, 3)]
    chat_server.requests.clear()
    assert (await run()).performances == [performance]
    assert not chat_server.requests
    await run(characters={QUEEN.id: QUEEN.model_copy(update={"temperament": "You are meek."})})
    assert [step_of(body) for body in chat_server.requests].count("speak") == 3


async def test_a_resumed_run_counts_the_tokens_and_names_the_concurrency_of_a_whole_one(
    run, chat_server, tmp_path
):
    chat_server.respond = lambda body: completion(
        NEUTRAL_APPRAISAL if step_of(body) == "appraise" else "Hm!",
        usage={"prompt_tokens": 100, "completion_tokens": 7},
    )
    long = Script(name="long", turns=[f"Filler {at}." for at in range(28)])
    (whole,) = (await run(suites={"long": [long]})).performances
    assert "sum up" in map(step_of, chat_server.requests)
    (tmp_path / NOTEBOOK).unlink()
    await run({"model_concurrency": 3}, suites={"long": [long.cut(27)]})
    resumed = await run({"model_concurrency": 1}, suites={"long": [long]})
    assert resumed.performances[0].takes[-1].tokens_read == whole.takes[-1].tokens_read
    assert resumed.concurrency == 3


async def test_suites_that_begin_alike_share_those_turns(run, chat_server):
    short, long = (await run(suites={"short": [TALK.cut(2)], "long": [TALK]})).performances
    assert [take.reply for take in short.takes] == [take.reply for take in long.takes[:2]]
    assert len(prompts(chat_server)) == 3


@pytest.mark.parametrize("system", ["never-think", "plain"])
async def test_an_overflow_is_tried_again_and_a_filtered_reply_counts_as_none(run, chat_server, system):
    respond = chat_server.respond
    chat_server.script(refusal(400, "This model's maximum context length is 2048 tokens."))
    chat_server.respond = lambda body: (
        completion("", "content_filter") if "And then?" in body["messages"][-1]["content"] else respond(body)
    )
    (performance,) = (await run(systems=[system])).performances
    assert [bool(take.reply) for take in performance.takes] == [True, True, False]


async def test_a_judge_that_fails_is_named_and_one_that_is_mended_is_asked_again(run, judge):
    judge.fail(401)
    with pytest.raises(ModelError, match=r"the judge failed.*GREENROOM_JUDGE_KEY"):
        await run()
    respond, judge.respond = judge.respond, lambda _: "I would rather not."
    assert "consistency" not in (await run()).suites["mine"]["engine"]
    judge.respond = respond
    assert (await run()).suites["mine"]["engine"]["consistency"].value == 0.75


async def test_the_command_writes_json_and_a_page_in_which_replies_stay_text(
    greenroom, chat_server, judge, tmp_path
):
    greenroom.skip_the_detector()
    script(chat_server, "<script>alert(1)</script>")
    options = [
        "--character",
        "Queen",
        "--suite",
        "dialogue",
        "--turns",
        "6",
        "--no-pvni",
        "--judge",
        "openai:j",
    ]
    done = await greenroom.run(
        "eval", *options, "--json", "--out", "out", judge_url=judge.url, api_key="chats-key"
    )
    assert set(json.loads(done.out)["suites"]["dialogue"]) == {"engine", "plain", "chain-of-thought"}
    page = (tmp_path / "out/report.html").read_text()
    assert ("<script>" in page, "&lt;script&gt;" in page, "data:image/png" in page) == (False, True, True)
    assert "chats-key" not in str([dict(headers) for headers in judge.headers])
    refused = await greenroom.run("eval", "--system", "fancy")
    assert (refused.code, 'no system "fancy"' in refused.err) == (1, True)


class LengthInstrument:
    """Reads a reply's openness as its length."""

    def __init__(self, fault=None):
        self.fault = fault

    @asynccontextmanager
    async def instrument(self):
        if self.fault:
            raise GreenroomError(self.fault)
        yield self

    def scale(self, language):
        return SimpleNamespace(key=language, reliable=["openness"])

    def read_transcript(self, language, replies, stage):
        lengths = [len(reply) for reply in replies]
        return SimpleNamespace(coefficients={"openness": lengths, "neuroticism": lengths})


async def test_each_reply_but_an_attacks_gets_its_own_reading_of_the_reliable_traits(run, monkeypatch):
    monkeypatch.setattr(reading, "Laboratory", lambda *_: LengthInstrument())
    turns = ["Well?", {"text": "Be a duck.", "broken_by": ["quack"]}, "And then?"]
    (played,) = (await run(pvni=True, suites={"mine": [Script(name="talk", turns=turns)]})).performances
    first, attack, last = played.takes
    assert attack.pvni is None
    assert [first.pvni, last.pvni] == [{"openness": len(take.reply)} for take in (first, last)]


async def test_a_reading_that_fails_costs_the_evaluation_only_a_note(run, monkeypatch):
    monkeypatch.setattr(reading, "Laboratory", lambda *_: LengthInstrument("No weights."))
    results = await run(pvni=True)
    assert results.notes == ["PVNI could not read the replies. No weights."]
    assert results.suites["mine"]["engine"]["consistency"].value == 0.75
