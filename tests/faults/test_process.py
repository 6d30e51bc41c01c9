"""The real process, when what is around it fails."""

import asyncio
import resource
import signal
import socket
import sqlite3
import sys
from contextlib import asynccontextmanager, closing
from types import SimpleNamespace

import aiohttp
import pytest

from bot.conversation.apologies import CANNOT_STORE
from tests.conversation.scripting import Gate, script
from tests.stand_ins.discord import FakeDiscord
from tests.stand_ins.openai_server import refusal

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits")


@pytest.fixture
async def court(greenroom):
    """A running bot, whose Queen has met Ann."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    async with FakeDiscord(timeout=120) as discord:
        greenroom.use_discord(discord)
        greenroom.skip_the_detector()
        guild = discord.add_guild("Wonderland")
        garden, ann = guild.add_channel("garden"), guild.add_member("Ann", manage_guild=True)

        async def ask(text):
            await discord.say(ann, garden, f"Queen, {text}")
            return (await garden.next_post()).content

        async with greenroom.start("run", metrics_port=port) as bot:
            await discord.ready()
            await discord.command(ann, garden, "character host", character="queen")
            await garden.next_post()
            await ask("hello")
            await garden.next_post()  # The first was the disclosure.
            yield SimpleNamespace(
                bot=bot, discord=discord, garden=garden, ann=ann, ask=ask, port=port, cli=greenroom
            )


@asynccontextmanager
async def fetched(court, path):
    async with (
        aiohttp.ClientSession() as session,
        session.get(f"http://127.0.0.1:{court.port}{path}") as response,
    ):
        yield response


async def until_metric(court, line):
    async with asyncio.timeout(120):
        while True:
            async with fetched(court, "/metrics") as metrics:
                if line in await metrics.text():
                    return
            await asyncio.sleep(0.05)


async def test_sigterm_lets_a_reply_in_progress_finish(court, chat_server):
    script(chat_server, gate := Gate("One last decree!"))
    asking = asyncio.create_task(court.ask("one more thing"))
    await gate.wait()
    court.bot.child.send_signal(signal.SIGTERM)
    await asyncio.sleep(0.5)
    gate.opened.set()
    assert (await asking).startswith("One last decree!")
    assert await court.bot.ended() == 0
    with closing(sqlite3.connect(court.cli.settings["data_dir"] / "greenroom.db")) as database:
        assert database.execute("SELECT * FROM turns").fetchall() == []


async def test_a_full_disk_is_told_once_and_the_bot_recovers_with_the_room(court):
    await until_metric(court, 'greenroom_turns_total{outcome="replied"} 1.0')
    resource.prlimit(court.bot.child.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
    assert CANNOT_STORE.text in await court.ask("is there room?")
    await court.discord.say(court.ann, court.garden, "Queen, and now?")
    await until_metric(court, "greenroom_turned_away_total 2.0")
    resource.prlimit(court.bot.child.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert "Decree" in await court.ask("is it mended?")
    assert sum(CANNOT_STORE.text in post.content for post in court.garden.posts) == 1


async def test_storms_of_429s_and_a_gateway_resume_cost_no_reply_and_repeat_none(court, chat_server):
    storm = court.discord.fail_next("POST", "/webhooks/", 429, times=12)
    assert "Decree 2" in await court.ask("can you hear me?")
    assert storm.hits == 12
    # A count of refusals would not do, since the last turn's appraisal may or may not use one up.
    respond, chat_server.respond = chat_server.respond, lambda _: refusal(429)
    assert "could not answer" in await court.ask("is the model there?")
    chat_server.respond = respond
    async with fetched(court, "/healthz") as health:
        assert (health.status, await health.json()) == (
            200,
            {"healthy": True, "checks": {"discord": True, "database": True, "disk": True}},
        )
    await court.discord.gateway.interrupt()
    assert "Decree 3" in await court.ask("did you miss this?")
    assert court.discord.gateway.resumes == 1
    assert len({post.content for post in court.garden.posts}) == len(court.garden.posts)
    async with fetched(court, "/metrics") as metrics:
        text = await metrics.text()
    assert 'greenroom_turns_total{outcome="failed"} 1.0' in text
    assert "greenroom_messages_total 4.0" in text
    assert all(private not in text for private in ("Ann", "garden", str(court.garden.id)))


async def test_a_backup_taken_while_the_bot_runs_restores_the_conversation(court, chat_server, tmp_path):
    await court.ask("my password is marmalade")
    copy = tmp_path / "my backups" / "备份.db"
    assert (await court.cli.run("backup", str(copy))).code == 0
    assert "exists already" in (await court.cli.run("backup", str(copy))).err
    assert "Decree" in await court.ask("and this came later")
    await court.bot.ended(signal.SIGKILL)
    assert [each.name for each in copy.parent.iterdir()] == [copy.name]

    database = court.cli.settings["data_dir"] / "greenroom.db"
    for part in ("", "-wal", "-shm"):  # The manual's steps.
        database.with_name(f"greenroom.db{part}").rename(tmp_path / f"damaged.db{part}")
    copy.rename(database)
    async with court.cli.start("run"):
        await court.discord.ready()
        chat_server.requests.clear()
        await court.ask("what did I tell you?")
    heard = str(chat_server.requests)
    assert ("marmalade" in heard, "came later" in heard) == (True, False)
