import asyncio
import json
import subprocess
import sys

import pytest

from bot.errors import GreenroomError
from bot.models import audition
from bot.models.audition import AuditionedAppraiser
from bot.models.loading import open_models
from bot.settings import Settings
from persona_core import Appraisal, ModelAppraiser, ModelError, Sentiment
from persona_core.resources import read_data
from tests.persona_core.scripted import FixedAppraiser, ScriptedModel, scene
from tests.pvni.tiny import make_backbone, make_tokenizer
from tests.stand_ins.openai_server import FakeOpenAI

WARM = '{"sentiment": "positive"}'
BY_CLASSIFIER = Appraisal(Sentiment.NEGATIVE)
WITHOUT_TORCH = """
import asyncio, sys
from bot.models.loading import open_models
from bot.settings import Settings
async def main():
    async with open_models(Settings(base_url=sys.argv[1], model="any"), chat=False) as models:
        assert models.steered_engine(1, [0.0]) is models.engine
asyncio.run(main())
assert not {"torch", "transformers"} & sys.modules.keys()
"""


def right_answers():
    return [
        json.dumps(
            {"sentiment": case["sentiment"], "stressor": "threat", "intensity": int(case["stressful"])}
        )
        for case in read_data("audition.toml")["cases"]
    ]


def auditioned(*answers):
    return AuditionedAppraiser(ModelAppraiser(ScriptedModel(*answers)), FixedAppraiser(BY_CLASSIFIER))


async def test_a_remote_model_without_chat_needs_no_torch():
    async with FakeOpenAI() as server:
        command = [sys.executable, "-c", WITHOUT_TORCH, server.url]
        await asyncio.to_thread(subprocess.run, command, check=True, timeout=60)


async def test_a_failure_names_its_cause(tmp_path):
    async with FakeOpenAI() as server:
        for given, cause in (
            ({"base_url": server.url}, "GREENROOM_MODEL"),
            ({"base_url": server.url, "model": "any", "api_key": "clé"}, "GREENROOM_API_KEY"),
            ({"model": str(tmp_path / "missing")}, "no such folder"),
            ({"device": "abacus"}, "abacus"),
        ):
            with pytest.raises(GreenroomError, match=cause):
                async with open_models(Settings(_env_file=None, **given)):
                    pass


async def test_a_small_model_gets_short_replies_when_steered_too(tmp_path):
    tokenizer = make_tokenizer()
    make_backbone(tokenizer).model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    async with open_models(Settings(_env_file=None, model=str(tmp_path), appraiser="model")) as models:
        assert models.steered_engine(1, [0.0] * 32).reply_tokens == 48
        assert models.engine.method.monologue == "unwritten"


async def test_a_model_that_passes_appraises_with_the_classifier_behind_it():
    appraiser = auditioned(*right_answers(), WARM, "junk", ModelError("it is down"))
    async with appraiser.auditioning():
        found = [await appraiser.appraise(scene()) for _ in range(3)]
    assert found == [Appraisal(Sentiment.POSITIVE), BY_CLASSIFIER, BY_CLASSIFIER]


@pytest.mark.parametrize("answer", [WARM, "junk"])
async def test_a_model_that_fails_is_not_asked_again(answer):
    appraiser = auditioned(answer, WARM)
    async with appraiser.auditioning():
        assert await appraiser.appraise(scene()) == BY_CLASSIFIER


async def test_a_server_that_was_down_at_start_up_is_auditioned_later(monkeypatch):
    monkeypatch.setattr(audition, "RETRY_SECONDS", 0)
    appraiser = auditioned(ModelError("it is down"), *right_answers())
    async with appraiser.auditioning(), asyncio.timeout(10):
        assert appraiser.passed is None
        while not appraiser.passed:  # noqa: ASYNC110 - there is no event to wait for
            await asyncio.sleep(0.01)
