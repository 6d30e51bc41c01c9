"""The application on a temporary database, with a stand-in for the chat model and a clock that tests move."""

import os
import signal
from datetime import UTC, datetime, timedelta

import pytest

from bot.models import loading
from bot.settings import PREFIX, Settings
from tests.cli.process import Greenroom
from tests.conversation.scripting import script
from tests.stand_ins.detector import ScriptedDetector, by_rules
from tests.stand_ins.embedder import WordEmbedder
from tests.stand_ins.openai_server import FakeOpenAI


def pytest_configure():
    """A shell's background job ignores Ctrl-C, and the bots that tests start would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """Start with the files that run a real chat model, so that no worker is left with one at the end."""
    longest = ("tests/test_main_job.py", "tests/workshop/test_real_wiki.py")
    items.sort(key=lambda item: not item.nodeid.startswith(longest))


class Clock:
    def __init__(self):
        self.now = datetime(2026, 3, 4, 12, tzinfo=UTC)  # A Wednesday.

    def __call__(self):
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture(autouse=True)
def _without_the_developers_settings(monkeypatch):
    """Keep a real token, server or database out of every test."""
    for name in [name for name in os.environ if name.upper().startswith(PREFIX)]:
        monkeypatch.delenv(name)
    monkeypatch.setitem(Settings.model_config, "env_file", None)


@pytest.fixture(autouse=True)
def detector(request, monkeypatch):
    """Have `open_models` give a scripted detector and embedder, unless the test asks for `real_detector`."""
    scripted = ScriptedDetector()

    async def opened(*_):
        return scripted

    if "real_detector" not in request.fixturenames:
        monkeypatch.setattr(loading, "_open_own_detector", opened)
        monkeypatch.setattr(loading, "_open_trigger", by_rules)
        monkeypatch.setattr(loading, "SharedEmbedder", WordEmbedder)
    return scripted


@pytest.fixture
def real_detector():
    """Let `open_models` load the real detector and embedder. Mark such a test `model`."""


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def chat_server():
    async with FakeOpenAI() as server:
        yield server


@pytest.fixture
def settings(tmp_path, chat_server):
    return Settings(
        data_dir=tmp_path / "data",
        cache_dir=tmp_path / "cache",
        base_url=chat_server.url,
        model="stand-in",
        appraiser="model",
        model_retries=0,
        drain_seconds=0,
    )


@pytest.fixture
def greenroom(tmp_path, chat_server):
    script(chat_server)
    return Greenroom(tmp_path, base_url=chat_server.url, model="stand-in", appraiser="model", model_retries=0)
