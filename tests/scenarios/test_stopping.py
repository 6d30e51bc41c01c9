import asyncio

import pytest

from bot.settings import Settings
from tests.conversation.scripting import Gate, script


@pytest.fixture
def settings(settings):
    return Settings(**dict(settings) | {"drain_seconds": 30})


async def test_a_reply_in_progress_is_finished_before_the_bot_stops(court, chat_server):
    script(chat_server, gate := Gate("One last decree!"))
    await court.send(court.ann, "Queen of Hearts, one more thing")
    await gate.wait()
    stopping = asyncio.create_task(court.world.stop())
    await asyncio.sleep(0.3)
    gate.opened.set()
    await stopping
    assert court.posts(court.garden)[-1].text.startswith("One last decree!")
