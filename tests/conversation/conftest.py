from contextlib import AsyncExitStack, asynccontextmanager

import pytest

from bot.app import open_app
from bot.commands.actor import Actor
from bot.events import Incoming, Place, Post
from bot.storage.hostings import Answers
from tests.conversation.scripting import script


class RecordingStage:
    def __init__(self):
        self.spoken, self.notices = [], []

    @asynccontextmanager
    async def typing(self, place):
        yield

    async def speak(self, place, profile, text):
        self.spoken.append((place.channel, text))
        return [Post(f"post-{len(self.spoken)}")]

    async def notify(self, place, notice):
        self.notices.append(notice)


class House:
    """Conversations without a platform. The Queen answers everything in each place."""

    garden, court = Place("test:1", "garden"), Place("test:1", "court")
    other_garden = Place("test:2", "garden")

    def __init__(self, settings, clock):
        self.settings, self.clock = settings, clock
        self.stage = RecordingStage()
        self.stack = AsyncExitStack()

    async def restart(self):
        await self.stack.aclose()
        self.app = await self.stack.enter_async_context(open_app(self.settings, self.clock))
        self.theatre = await self.stack.enter_async_context(self.app.with_models())
        self.storage, self.conversations = self.app.storage, self.theatre.conversations(self.stage)
        self.stack.push_async_callback(self.conversations.close)

    async def say(self, text, place=garden, member="ann"):
        return await self.conversations.receive(Incoming(place, member, member.title(), text))

    async def standing(self, place=garden, member="ann"):
        queen = await self.storage.characters.get(place.server, "queen-of-hearts")
        return await self.storage.standings.get(place, queen.profile, member, member, self.clock())

    def errors(self):
        return [notice.text for notice in self.stage.notices if notice.kind == "error"]


@pytest.fixture
async def house(settings, clock, chat_server):
    script(chat_server)
    house = House(settings, clock)
    await house.restart()
    for place in (house.garden, house.court, house.other_garden):
        await house.app.characters.host(Actor.operator(place.server), place, "queen-of-hearts", Answers.ALL)
    yield house
    await house.stack.aclose()
