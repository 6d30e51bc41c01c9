import pytest

from tests.conversation.scripting import script
from tests.platforms.discord.world import World
from tests.stand_ins.discord import FakeDiscord


@pytest.fixture
async def discord(request):
    """Leaving the stand-in fails the test if any request broke Discord's API."""
    async with FakeDiscord(**getattr(request, "param", {})) as fake:
        yield fake


@pytest.fixture
async def offline(discord, settings, clock, chat_server, monkeypatch):
    """A server whose bot has not been started."""
    monkeypatch.setattr("bot.audit.service.TICK_SECONDS", 0.05)
    script(chat_server)
    world = World(discord, settings, clock)
    yield world
    await world.stop()


@pytest.fixture
async def world(offline):
    await offline.start()
    return offline


@pytest.fixture
async def court(world):
    """The Queen lives in #garden."""
    await world.host()
    return world
