import asyncio
import signal

import pytest

from tests.conversation.scripting import THOUGHT, script
from tests.stand_ins.discord import FakeDiscord
from tests.stand_ins.openai_server import refusal


@pytest.fixture
async def discord(greenroom):
    async with FakeDiscord(timeout=120) as fake:
        greenroom.use_discord(fake)
        greenroom.skip_the_detector()
        yield fake


async def test_run_serves_what_host_adds_logs_nothing_private_and_ends_on_sigterm(
    greenroom, discord, chat_server
):
    guild = discord.add_guild("Wonderland")
    garden, ann = guild.add_channel("garden"), guild.add_member("Ann")
    script(chat_server, "Kneel, sparrow!")
    async with greenroom.start("run", log_level="DEBUG", api_key="key-of-the-model") as bot:
        await discord.ready()
        hosted, second = await asyncio.gather(
            greenroom.run("host", "queen-of-hearts", "--in", f"discord:{guild.id}/{garden.id}"),
            greenroom.run("run"),
        )
        assert (hosted.code, second.code) == (0, 1)
        assert second.err.splitlines()[-1].startswith("Error: Another `greenroom run` is using")

        await discord.say(ann, garden, "Queen, my marmalade is a secret")
        await garden.next_post()  # The disclosure.
        assert (await garden.next_post()).content.startswith("Kneel, sparrow!")
        script(chat_server, lambda body: refusal(401, f"key-of-the-model is wrong: {body}"))
        await discord.say(ann, garden, "Queen, more marmalade?")
        assert "could not answer" in (await garden.next_post()).content
        interaction = await discord.command(ann, garden, "character status")
        await interaction.reply()
        assert await bot.ended(signal.SIGTERM) == 0

    assert bot.out.startswith("Invite the bot to your server: https://discord.com/oauth2/authorize?")
    assert all(logged in bot.err for logged in ("could not answer", "database is not encrypted"))
    tokens = (discord.token, garden.webhooks[0].token, interaction.token, "key-of-the-model")
    for private in (*tokens, "marmalade", "sparrow", THOUGHT, "Traceback", "Unclosed"):
        assert private not in bot.out + bot.err


async def test_ctrl_c_in_the_middle_of_a_turn_ends_cleanly(greenroom, discord, chat_server):
    guild = discord.add_guild("Wonderland")
    garden, moderator = guild.add_channel("garden"), guild.add_member("Mo", manage_guild=True)
    chat_server.hang()
    async with greenroom.start("run", database_key="key", drain_seconds=0.2) as bot:
        await discord.ready()
        await discord.command(moderator, garden, "character host", character="queen")
        await garden.next_post()
        await discord.say(moderator, garden, "Hello, Queen")
        await discord.wait_for(lambda: chat_server.requests)
        assert await bot.ended(signal.SIGINT) == 0
    assert [line for line in bot.err.splitlines() if " INFO " not in line] == []


async def test_a_bad_token_is_one_sentence_and_a_failure(greenroom, discord):
    done = await greenroom.run("run", discord_token="wrong-token", log_level="ERROR")
    (line,) = done.err.splitlines()
    assert (done.code, line.startswith("Error: Discord refused the token"), done.out) == (1, True, "")
