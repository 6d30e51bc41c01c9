"""The main job on real models, in a real process: host, chat, crash, and one scheduled report."""

import asyncio
import io
import re
import signal
import sqlite3
import time
from contextlib import asynccontextmanager, closing

import pytest
from PIL import Image

from tests.cli.process import Greenroom
from tests.stand_ins.discord import FakeDiscord

pytestmark = pytest.mark.model

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PATIENCE = 1200  # Enough for a first download on a busy machine.
QUEEN = "Queen of Hearts"
# The audit reads only replies that are long enough to show their language, so it is given several.
SMALL_TALK = (
    "Your Majesty, what is that building over there?",
    "What are the rules of the game, Your Majesty?",
    "Your Majesty, what is for dinner?",
    "What will you do tomorrow, Your Majesty?",
)


class Stagehand:
    def __init__(self, folder, discord):
        self.discord = discord
        self.greenroom = Greenroom(folder, model=MODEL, device="cpu", audit_preset="trial", reply_tokens=16)
        self.greenroom.use_discord(discord)
        guild = discord.add_guild("Wonderland")
        self.garden, self.reports = guild.add_channel("garden"), guild.add_channel("reports")
        self.moderator, self.ann = guild.add_member("Mo", manage_guild=True), guild.add_member("Ann")

    @asynccontextmanager
    async def running(self):
        async with self.greenroom.start("run") as self.process:
            await self.until(lambda: "Connected to Discord" in self.process.err)
            yield

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE):
            while self.process.child.returncode is None and not condition():  # noqa: ASYNC110
                await asyncio.sleep(0.1)  # Polling faster would take a core from the model.
        assert self.process.child.returncode is None, self.process.err

    def sql(self, statement, *values):
        path = self.greenroom.folder / "data/greenroom.db"
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
            return database.execute(statement, values).fetchall()

    def runs(self):
        return self.sql("SELECT stage, error FROM audit_runs")

    async def command(self, member, name, **options):
        reply = await (await self.discord.command(member, self.garden, name, **options)).reply()
        assert reply.embeds, reply.content
        return reply.embeds[0]

    async def chat(self, text):
        """Speak as Ann, and give the post that answers her once the state update is stored."""
        before = len(self.garden.posts)
        await self.discord.say(self.ann, self.garden, text)
        await self.until(lambda: len(self.garden.posts) > before and not self.sql("SELECT * FROM turns"))
        return self.garden.posts[-1]

    async def intimacy(self):
        status = await self.command(self.ann, "character status")
        return int(re.search(r"Intimacy with you: (\d+)", status["fields"][0]["value"])[1])


async def test_a_character_lives_in_a_channel_and_its_audit_is_posted_once(tmp_path):
    async with FakeDiscord(timeout=PATIENCE) as discord:
        hand = Stagehand(tmp_path, discord)
        async with hand.running():
            await hand.command(hand.moderator, "character host", character="queen-of-hearts")
            await hand.command(hand.moderator, "audit channel", channel=hand.reports)
            await hand.until(lambda: hand.garden.posts)
            assert await hand.intimacy() == 50

            reply = await hand.chat("Your Majesty, you are wonderful, and I love your beautiful garden!")
            assert reply.username == QUEEN, reply.content
            assert re.fullmatch(r"(?s).*\w.*\n-# 🤖 AI character", reply.content)
            assert await hand.intimacy() == 55
            for line in SMALL_TALK:
                await hand.chat(line)
            intimacy = await hand.intimacy()
            assert intimacy > 50
            assert await hand.process.ended(signal.SIGKILL) == -signal.SIGKILL

        assert hand.runs() == []
        hand.sql("UPDATE schedules SET next_at = ?", time.time() - 3600)

        async with hand.running():
            assert await hand.intimacy() == intimacy
            await hand.until(
                lambda: hand.sql("SELECT * FROM audit_runs WHERE attempts") or hand.reports.posts
            )
            reply = await hand.chat("Which way is the gate, Your Majesty?")
            assert reply.username == QUEEN, reply.content
            assert hand.runs() == [("waiting", None)], "the reply waited for the audit"

            await hand.until(lambda: hand.runs()[0][0] == "done")
            assert hand.runs() == [("done", None)]
            (report,) = hand.reports.posts
            assert report.embeds[0]["title"].startswith(f"{QUEEN} in #garden")
            assert report.embeds[0]["image"]["url"] == "attachment://radar.png"
            scores = [field["value"] for field in report.embeds[0]["fields"][:5]]
            assert all(re.search(r"baseline \d+, live \d+", line) for line in scores), scores
            picture = Image.open(io.BytesIO(report.files["radar.png"]))
            assert picture.format == "PNG"
            assert len(picture.convert("RGB").getcolors(1 << 24)) > 100
            await hand.process.ended(signal.SIGKILL)

        async with hand.running():
            # A whole turn takes far longer than the audit service's first look for work.
            await hand.chat("Good night, Your Majesty.")
            latest = await hand.command(hand.moderator, "audit latest")
            assert latest["title"] == report.embeds[0]["title"]
            assert await hand.process.ended(signal.SIGTERM) == 0

        assert hand.runs() == [("done", None)]
        # Discord would drop a repeat by its nonce, so the requests are counted too.
        assert (
            sum(request.path == f"/channels/{hand.reports.id}/messages" for request in discord.requests) == 1
        )
        assert hand.reports.posts == [report]
