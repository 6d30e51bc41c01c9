"""Kill `greenroom run` at random moments under load, and check what it left: python -m tests.faults.harness

Each life is a fork of a process that has only imported the bot, which spares it the imports. It talks to
stand-ins on loopback, and its detector flags nothing.
"""

import asyncio
import multiprocessing
import os
import random
import re
import sqlite3
import sys
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

import typer

from bot.app import open_app
from bot.audit.schedule import Day, Schedule
from bot.conversation.conversations import MAX_WAITING_TURNS
from bot.events import Place, wall_clock
from bot.settings import PREFIX, Settings
from bot.storage.hostings import Answers, Hosting
from bot.storage.runs import RunStage
from tests.conversation.scripting import script
from tests.stand_ins.discord import FakeDiscord
from tests.stand_ins.openai_server import FakeOpenAI

CHANNELS = 6
MESSAGES_A_MEMBER = 6  # Each is warm, and intimacy must not reach its ceiling.
WARMTH, FIRST_INTIMACY = 5, 50
PRELOADED = [
    "bot.app",
    "tests.stand_ins.discord",
    "tests.cli.quick",
    "bot.platforms.discord.client",
    "bot.audit.service",
]


def live(environment, log):
    """Be the bot."""
    from bot.cli.main import main
    from bot.platforms.discord.link import Link
    from tests.cli.quick import skip_the_classifiers

    os.environ.update(environment)
    os.dup2(file := os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT), 1)
    os.dup2(file, 2)
    skip_the_classifiers()
    Link.GUILDS_SECONDS = 0.05
    sys.argv = ["greenroom", "run"]
    main()


@dataclass
class Tally:
    kills: int = 0
    turns_cut_short: int = 0
    sent: int = 0
    stored: int = 0
    replies: int = 0
    replies_never_posted: int = 0
    reports: int = 0
    reports_never_posted: int = 0
    faults: list[str] = field(default_factory=list)


class Harness:
    def __init__(self, folder, discord, server, seed):
        self.discord, self.luck, self.tally = discord, random.Random(seed), Tally()
        self.guild = discord.add_guild("Wonderland")
        self.channels = [self.guild.add_channel(f"room-{number}") for number in range(CHANNELS)]
        self.board, self.server = self.guild.add_channel("reports"), f"discord:{self.guild.id}"
        self.log, self.seen = folder / "log", set()
        self.given = {
            "data_dir": folder / "data",
            "base_url": server.url,
            "model": "stand-in",
            "appraiser": "model",
            "member_quota": 0,
            "server_quota": 0,
            "discord_token": discord.token,
            "discord_api_url": discord.api_url,
            "discord_gateway_url": discord.gateway_url,
        }
        self.settings = Settings(**self.given)
        self.forks = multiprocessing.get_context("forkserver")
        self.forks.set_forkserver_preload(PRELOADED)
        script(server, self._reply, sentiment="positive")

    async def prepare(self):
        async with open_app(self.settings) as app:
            for channel in self.channels:
                place = Place(self.server, str(channel.id), name=channel.name)
                await app.storage.hostings.add(Hosting(place, "queen-of-hearts", Answers.ALL))
            schedule = Schedule(self.server, ZoneInfo("UTC"), Day.NEVER, channel=str(self.board.id))
            await app.storage.schedules.put(schedule)

    async def start(self):
        environment = {f"{PREFIX}{name.upper()}": str(value) for name, value in self.given.items()}
        bot = self.forks.Process(target=live, args=(environment, self.log), daemon=True)
        await self.discord.wait_for(lambda: not self.discord.gateway.shards)
        await asyncio.to_thread(bot.start)
        await self.discord.wait_for(lambda: self.discord.gateway.shards or not bot.is_alive())
        assert bot.is_alive(), self.log.read_text()
        return bot

    async def live_and_die(self):
        owed = Counter(
            channel for (channel,) in self.ask("SELECT channel FROM turns JOIN messages ON id = message")
        )
        bot = await self.start()
        await self._owe_a_report()  # Not sooner, since a lone writer would mend the last kill's WAL.
        load = asyncio.create_task(self._talk(owed))
        try:
            await asyncio.sleep(self.luck.uniform(0, 1.2))
        finally:
            load.cancel()
            bot.kill()
            await asyncio.to_thread(bot.join)
        self.tally.kills += 1
        self.tally.turns_cut_short += self.ask("SELECT count(*) FROM turns")[0][0]
        self._check_the_database()

    async def finish(self):
        """Let one last life do all that is owed, and stop it as an operator would."""
        bot = await self.start()
        owed = """SELECT 1 FROM turns UNION SELECT 1 FROM screenings
                  UNION SELECT 1 FROM audit_runs WHERE stage != 'done' """
        try:
            await self.discord.wait_for(lambda: not self.ask(owed), what="the owed work")
            bot.terminate()
            await asyncio.to_thread(bot.join, 60)
            self._expect(bot.exitcode == 0, f"SIGTERM ended the bot with {bot.exitcode}")
        finally:
            bot.kill()
        self._check_the_database()
        self._check_the_state()
        self._check_the_posts()
        self._expect(
            "Traceback" not in self.log.read_text(), f"the log has a fault: {self.log.read_text()[-3000:]}"
        )

    def ask(self, sql):
        """Read without mending anything, so that the bot itself recovers from the kill."""
        with closing(
            sqlite3.connect(f"{self.settings.database_path.as_uri()}?mode=ro", uri=True)
        ) as database:
            return database.execute(sql).fetchall()

    async def _talk(self, owed):
        """Stay within the queues' bounds, however slow the machine, so that every message is due a reply."""
        while roomy := [each for each in self.channels if owed[str(each.id)] < MAX_WAITING_TURNS // 2]:
            owed[str((channel := self.luck.choice(roomy)).id)] += 1
            if self.tally.sent % MESSAGES_A_MEMBER == 0:
                self.member = self.guild.add_member(f"Guest{self.tally.sent}")
            self.tally.sent += 1
            await self.discord.say(self.member, channel, f"Note n{self.tally.sent}.")
            await asyncio.sleep(self.luck.expovariate(15))

    async def _reply(self, body):
        number = re.findall(r"n(\d+)\.", body["messages"][-1]["content"])[-1]
        await asyncio.sleep(self.luck.uniform(0, 0.1))
        return f"r{number} is my answer."

    async def _owe_a_report(self):
        """Leave a measured audit in the database, under a number that its report will show."""
        self.tally.reports += 1
        with closing(sqlite3.connect(self.settings.database_path, isolation_level=None)) as database:
            database.execute(
                "INSERT INTO audit_runs (server, due_at, stage, error) VALUES (?, ?, ?, ?)",
                (
                    self.server,
                    wall_clock().timestamp(),
                    RunStage.MEASURED,
                    f"a{self.tally.reports} happened.",
                ),
            )

    def _check_the_database(self):
        self._expect(self.ask("PRAGMA integrity_check") == [("ok",)], "the database is damaged")
        self._expect(not self.ask("PRAGMA foreign_key_check"), "a row points at nothing")
        stored = set(
            self.ask(
                """SELECT messages.id, coalesce(nullif(messages.text, ''), screenings.text) FROM messages
                   LEFT JOIN screenings ON screenings.message = messages.id"""
            )
        )
        self._expect(stored >= self.seen, f"stored messages were lost: {self.seen - stored}")
        self._expect(all(text for _, text in stored), "a message is stored without its text")
        self.seen |= stored

    def _check_the_state(self):
        replies = self.ask(
            """SELECT line.member, count(*) FROM messages AS reply
               JOIN messages AS line ON line.id = reply.answers GROUP BY line.member"""
        )
        expected = {member: FIRST_INTIMACY + WARMTH * count for member, count in replies}
        found = dict(self.ask("SELECT member, intimacy FROM relationships"))
        self._expect(found == expected, f"updates did not apply once: {found.items() ^ expected.items()}")
        unanswered = self.ask(
            """SELECT text FROM messages WHERE member IS NOT NULL AND id NOT IN (
                   SELECT answers FROM messages WHERE answers NOTNULL
                   UNION SELECT follows FROM messages WHERE follows NOTNULL)"""
        )
        self._expect(not unanswered, f"stored messages got no reply: {unanswered}")
        self.tally.replies = sum(count for _, count in replies)
        self.tally.stored = len(self.seen) - self.tally.replies

    def _check_the_posts(self):
        posts = [post for channel in (*self.channels, self.board) for post in channel.posts]
        marks = Counter(
            re.findall(r"\b[ra]\d+\b", " ".join(f"{post.content} {post.embeds}" for post in posts))
        )
        self._expect(max(marks.values()) == 1, f"these were posted twice: {marks - Counter(set(marks))}")
        kinds = Counter(mark[0] for mark in marks)
        self.tally.replies_never_posted = self.tally.replies - kinds["r"]
        self.tally.reports_never_posted = self.tally.reports - kinds["a"]

    def _expect(self, holds, fault):
        if not holds:
            self.tally.faults.append(f"After {self.tally.kills} kills, {fault}")


async def run(folder, kills, seed):
    async with FakeDiscord(timeout=120) as discord, FakeOpenAI() as server:
        harness = Harness(folder, discord, server, seed)
        await harness.prepare()
        for _ in range(kills):
            await harness.live_and_die()
        await harness.finish()
    return harness.tally


def main(kills: int = 200, seed: int = 0):
    with TemporaryDirectory() as folder:
        tally = asyncio.run(run(Path(folder), kills, seed))
    typer.echo(tally)
    raise typer.Exit(bool(tally.faults))


if __name__ == "__main__":
    typer.run(main)
