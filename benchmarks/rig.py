"""A bot in a process of its own, between stand-ins for Discord and a model server, on loopback."""

import asyncio
import os
import random
import re
import sys
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from time import perf_counter

from bot.app import open_app
from bot.events import Place
from bot.models.examples import appraisal_examples
from bot.settings import PREFIX, Settings
from bot.storage.hostings import Answers, Hosting

sys.path.append(str(Path(__file__).parent.parent))
from tests.stand_ins.discord import Channel, FakeDiscord, Message
from tests.stand_ins.openai_server import FakeOpenAI, step_of

GREENROOM = [sys.executable, "-c", "from bot.cli.main import main; main()", "run"]
RELAY = [sys.executable, str(Path(__file__).with_name("relay.py"))]
CHANNELS_A_SERVER = 50
PATIENCE_SECONDS = 600
MOST_REFUSED, QUIET_SECONDS = 0.05, 5
MARK = "Decree"
ANSWERED_BY_THE_BOT = re.compile(r"(?i)\b(ai|bot|robot|human|real)\b")
VERBS = [
    "paint",
    "fetch",
    "polish",
    "count",
    "bake",
    "water",
    "mend",
    "hide",
    "weigh",
    "carry",
    "fold",
    "ring",
]
THINGS = ["roses", "tarts", "hoops", "mallets", "teacups", "trumpets", "hedges", "gloves", "ladders", "cards"]


class Texts:
    """Ordinary chat, and replies to it. Each holds a number, so no two are the same."""

    def __init__(self) -> None:
        neutral = [text for text, label in appraisal_examples() if label == "neutral" and text.isascii()]
        self._lines = [text for text in neutral if not ANSWERED_BY_THE_BOT.search(text)]

    def message(self, number: int) -> str:
        """Give a member's line."""
        return f"({number}) {self._lines[number % len(self._lines)]}"

    def reply(self, number: int) -> str:
        """Give the same reply for the same number."""
        luck = random.Random(number)  # noqa: S311
        orders = (f"{luck.choice(VERBS)} the {luck.choice(THINGS)}" for _ in range(3))
        return f"{MARK} {number}: {', '.join(orders)} at once!"


class _Posts(list[Message]):
    """A channel's posts, which wakes whoever waits for a reply."""

    def __init__(self) -> None:
        self.replied: asyncio.Future[float] | None = None

    def append(self, post: Message) -> None:
        if MARK in post.content and self.replied and not self.replied.done():
            self.replied.set_result(perf_counter())


class Rig:
    """The Queen lives in every channel."""

    def __init__(self, discord: FakeDiscord, server: FakeOpenAI, folder: Path, channels: int) -> None:
        self.discord, self.server, self.texts, self.latency = discord, server, Texts(), 0.0
        guilds = [discord.add_guild(f"Server {number}") for number in range(0, channels, CHANNELS_A_SERVER)]
        self.channels = [guilds[at // CHANNELS_A_SERVER].add_channel(f"room-{at}") for at in range(channels)]
        self.members = {
            channel: channel.guild.add_member(f"Guest{at}") for at, channel in enumerate(self.channels)
        }
        for channel in self.channels:
            channel.posts = _Posts()
        discord.skip_the_spec()
        server.respond = self._respond
        self.given = {
            "data_dir": folder,
            "base_url": server.url,
            "model": "stand-in",
            "appraiser": "classifier",
            "model_concurrency": 128,
            "model_timeout": PATIENCE_SECONDS,
            "member_quota": 0,
            "server_quota": 0,
            "log_level": "ERROR",
            "discord_token": discord.token,
            "discord_api_url": discord.api_url,
            "discord_gateway_url": discord.gateway_url,
        }

    @staticmethod
    def place(channel: Channel) -> Place:
        """Name a channel as the bot does."""
        return Place(f"discord:{channel.guild.id}", str(channel.id), name=channel.name)

    async def host(self, answers: Answers = Answers.ALL) -> None:
        """Make the database."""
        async with open_app(Settings(**self.given)) as app, app.storage.transaction():
            for channel in self.channels:
                await app.storage.hostings.add(Hosting(self.place(channel), "queen-of-hearts", answers))

    @asynccontextmanager
    async def running(self, command: Sequence[str]) -> AsyncIterator[int]:
        """Run a bot, and give its process id."""
        given = {f"{PREFIX}{name.upper()}": str(value) for name, value in self.given.items()}
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith(PREFIX)
        } | given
        await self.discord.wait_for(lambda: not self.discord.gateway.shards)
        bot = await asyncio.create_subprocess_exec(
            *command, env=environment, cwd=self.given["data_dir"], stdout=asyncio.subprocess.DEVNULL
        )
        try:
            await self.discord.wait_for(lambda: self.discord.gateway.shards)
            await asyncio.sleep(3)  # discord.py waits for the servers to be listed.
            yield bot.pid
        finally:
            bot.terminate()
            await bot.wait()

    async def ask(self, channel: Channel, number: int, call: str = "") -> float:
        """Give the seconds from a message to its reply."""
        channel.posts.replied = replied = asyncio.get_running_loop().create_future()
        start = perf_counter()
        await self.discord.say(self.members[channel], channel, call + self.texts.message(number))
        seconds = await asyncio.wait_for(replied, PATIENCE_SECONDS) - start
        for record in (channel.messages, self.discord.requests, self.server.requests, self.server.headers):
            record.clear()
        return seconds

    async def ask_everywhere(self, numbers: Iterator[int], call: str = "") -> tuple[int, float]:
        """Give how many channels got a reply, and the seconds until the last. Safety may refuse a few."""
        start = last = perf_counter()
        waiting = {asyncio.create_task(self.ask(each, next(numbers), call=call)) for each in self.channels}
        while waiting:
            few_left = len(waiting) <= MOST_REFUSED * len(self.channels)
            done, waiting = await asyncio.wait(
                waiting, timeout=QUIET_SECONDS if few_left else None, return_when=asyncio.FIRST_COMPLETED
            )
            if not await asyncio.gather(*done):
                break
            last = perf_counter()
        for task in waiting:
            task.cancel()
        return len(self.channels) - len(waiting), last - start

    async def _respond(self, body: dict) -> str:
        await asyncio.sleep(self.latency)
        if step_of(body) != "speak":
            return "I wonder."
        return self.texts.reply(int(re.findall(r"\((\d+)\)", body["messages"][-1]["content"])[-1]))


@asynccontextmanager
async def open_rig(folder: Path, channels: int) -> AsyncIterator[Rig]:
    """Start the stand-ins."""
    async with FakeDiscord(timeout=PATIENCE_SECONDS) as discord, FakeOpenAI() as server:
        yield Rig(discord, server, folder, channels)
