"""The stand-in's own tests, driven by the real discord.py client."""

import asyncio
import contextlib
import io
from types import SimpleNamespace

import discord
import pytest
from discord import app_commands
from discord.http import Route

from tests.stand_ins.discord import FakeDiscord, spec
from tests.stand_ins.discord.limits import MIB


class Bot(discord.AutoShardedClient):
    """Keeps the messages and commands that it gets, for the test to answer."""

    def __init__(self, message_content=True):
        intents = discord.Intents(guilds=True, guild_messages=True, message_content=message_content)
        super().__init__(intents=intents, guild_ready_timeout=0.01)
        self.heard, self.asked = asyncio.Queue(), asyncio.Queue()
        self.tree = app_commands.CommandTree(self)
        group = app_commands.Group(
            name="character",
            description="Characters",
            guild_only=True,
            default_permissions=discord.Permissions(manage_guild=True),
        )
        self.tree.add_command(group)

        @group.command(description="Host one")
        async def host(
            interaction: discord.Interaction,
            character: str,
            channel: discord.TextChannel | discord.Thread | None = None,
            role: discord.Role | None = None,
            hour: app_commands.Range[int, 0, 23] = 9,
        ):
            self.asked.put_nowait((interaction, character, channel, role))

        @host.autocomplete("character")
        async def complete(interaction, typed):
            return [app_commands.Choice(name=typed + "en", value="queen")]

    async def setup_hook(self):
        await self.tree.sync()

    async def before_identify_hook(self, shard_id, *, initial=False):
        """Skip the five seconds that discord.py waits between shards."""

    async def on_message(self, message):
        self.heard.put_nowait(message)


@contextlib.asynccontextmanager
async def running(fake, **options):
    async with Bot(**options) as bot:
        task = asyncio.create_task(bot.start(fake.token))
        await fake.ready()
        await fake.wait_for(bot.is_ready)
        yield bot
    await task


async def take(queue):
    return await asyncio.wait_for(queue.get(), 5)


async def refused(call, status, code):
    with pytest.raises(discord.HTTPException) as caught:
        await call
    assert (caught.value.status, caught.value.code) == (status, code)


def file(name="chart.png", size=3):
    return discord.File(io.BytesIO(b"x" * size), name)


@pytest.fixture
async def fake():
    async with FakeDiscord() as fake:
        yield fake


@pytest.fixture
async def w(fake):
    """A small world. `channel`, `thread` and `forum` are the stand-in's; `room` is discord.py's channel."""
    guild = fake.add_guild("Wonderland")
    channel, forum = guild.add_channel("tea"), guild.add_channel("tales", kind="forum")
    thread, alice = channel.add_thread("riddles"), guild.add_member("alice", manage_guild=True)
    async with running(fake) as bot:
        room = bot.get_channel(channel.id)
        yield SimpleNamespace(
            guild=guild, channel=channel, forum=forum, thread=thread, alice=alice, bot=bot, room=room
        )


async def test_shards_get_their_own_guilds_and_the_world_outlives_a_restart():
    async with FakeDiscord(shard_count=2) as fake:
        channels = []
        for _ in range(2):
            async with running(fake) as bot:
                channels.append(fake.add_guild("Late").add_channel("late").add_thread("later"))
                for shard, channel in enumerate(channels):
                    await fake.say(channel.guild.add_member("alice"), channel, "hello")
                    message = await take(bot.heard)
                    assert (message.guild.shard_id, message.channel.name) == (shard, "later")
        assert len(channels[0].messages) == 2


async def test_a_bad_token_and_a_disallowed_intent_are_refused(fake):
    async with Bot() as bot:
        with pytest.raises(discord.LoginFailure):
            await bot.start("wrong")
    fake.message_content_allowed = False
    async with Bot() as bot:
        with pytest.raises(discord.PrivilegedIntentsRequired):
            await bot.start(fake.token)
    assert [(refusal.status, refusal.code) for refusal in fake.refusals] == [(401, 0), (None, 4014)]
    channel = fake.add_guild("Wonderland").add_channel("tea")
    async with running(fake, message_content=False) as bot:
        await fake.say(channel.guild.add_member("alice"), channel, "hello")
        assert (await take(bot.heard)).content == ""


async def test_members_webhooks_and_the_system_speak(fake, w):
    said = await fake.say(w.alice, w.channel, "hello", mention_bot=True)
    await fake.redeliver(said)
    first, again = await take(w.bot.heard), await take(w.bot.heard)
    assert first.id == again.id == said.id
    assert w.bot.user in first.mentions
    assert first.author.guild_permissions.manage_guild
    await fake.say_as_webhook(w.channel, "Proxy", "hi")
    assert (await take(w.bot.heard)).webhook_id
    await fake.system_message(w.alice, w.channel)
    assert (await take(w.bot.heard)).is_system()
    await fake.delete(said)
    await refused(first.reply("too late"), 400, 50035)
    await refused(w.room.fetch_message(said.id), 404, 10008)
    assert [message.content async for message in w.room.history()] == ["", "hi"]


async def test_posts_are_recorded_and_echoed(fake, w):
    said = await fake.say(w.alice, w.channel, "hello")
    message = await take(w.bot.heard)
    await w.room.typing()
    for _ in range(2):
        await message.reply("hi", file=file(), embed=discord.Embed(title="Audit"), nonce="once")
    post = await w.channel.next_post()
    assert (post.reply_to, post.files, post.embeds[0]["title"]) == (said, {"chart.png": b"xxx"}, "Audit")
    assert (w.channel.posts, w.channel.typing_count) == ([post], 1)
    assert (await take(w.bot.heard)).author == w.bot.user

    hook = await w.room.create_webhook(name="Stage")
    await hook.send("Off!", username="Queen", avatar_url="https://example.org/q.png", thread=w.thread)
    post = await w.thread.next_post()
    assert (post.username, post.avatar_url, post.webhook_id) == (
        "Queen",
        "https://example.org/q.png",
        hook.id,
    )
    assert (await take(w.bot.heard)).webhook_id == hook.id
    await fake.say(w.alice, w.thread, "why?", reply_to=post)
    assert (await take(w.bot.heard)).reference.resolved.author.name == "Queen"
    with pytest.raises(TimeoutError):
        await w.thread.next_post(timeout=0)


async def test_pings_follow_allowed_mentions_and_the_defaults(w):
    role = w.guild.add_role("Cards")
    text = f"@everyone {w.alice.mention} {role.mention}"
    await w.room.send(text)
    await (await w.room.create_webhook(name="Stage")).send(text)
    await w.room.send(text, allowed_mentions=discord.AllowedMentions.none())
    await w.room.send(
        text, allowed_mentions=discord.AllowedMentions(everyone=False, users=False, roles=[role])
    )
    expected = [{"@everyone", w.alice.id, role.id}, {w.alice.id}, set(), {role.id}]
    assert [post.pings for post in w.channel.posts] == expected


async def test_message_limits(fake, w):
    await w.room.send("x" * 2000)
    await refused(w.room.send("x" * 2001), 400, 50035)
    await refused(w.room.send(" "), 400, 50006)
    await refused(w.room.send("x", nonce="n" * 26), 400, 50035)
    await refused(w.room.send(embed=discord.Embed(title="x" * 257)), 400, 50035)
    await refused(w.room.send(embed=discord.Embed().add_field(name="x", value="x" * 1025)), 400, 50035)
    await refused(w.room.send(embeds=[discord.Embed(description="x" * 3001)] * 2), 400, 50035)
    await refused(w.room.send(files=[file(f"{n}.png") for n in range(11)]), 400, 50035)
    await refused(w.room.send(file=file(size=10 * MIB + 1)), 413, 40005)
    await refused(w.bot.get_partial_messageable(w.forum.id).send("x"), 400, 50008)
    assert (len(w.channel.posts), len(fake.refusals)) == (1, 9)
    fake.violations.clear()  # The spec knows some of these limits too.


async def test_webhook_rules(w):
    hook = await w.room.create_webhook(name="Stage")
    for name in ("Clyde", "My DISCORD pal", "everyone", "here", " ", "x" * 81):
        await refused(hook.send("x", username=name), 400, 50035)
    await refused(w.room.create_webhook(name="clyde"), 400, 50035)
    await refused(w.bot.http.create_webhook(w.thread.id, name="Stage"), 400, 50024)
    forum_hook = await w.bot.get_channel(w.forum.id).create_webhook(name="Stage")
    await refused(forum_hook.send("x"), 400, 220001)
    await refused(forum_hook.send("x", thread=w.thread), 400, 10003)
    assert (await forum_hook.send("x", thread=w.forum.add_thread("A tale"), wait=True)).content == "x"
    w.channel.delete_webhooks()
    await refused(hook.send("x"), 404, 10015)
    w.channel.fill_webhooks()
    assert [other.token for other in await w.room.webhooks()] == [None] * 15
    await refused(w.room.create_webhook(name="Stage"), 400, 30007)


async def test_denied_permissions_are_visible_and_enforced(fake, w):
    said = w.room.get_partial_message((await fake.say(w.alice, w.channel, "hello")).id)
    for permission, call, code in [
        ("view_channel", lambda: w.bot.fetch_channel(w.channel.id), 50001),
        ("send_messages", lambda: w.room.send("x"), 50013),
        ("send_messages_in_threads", lambda: w.bot.get_channel(w.thread.id).send("x"), 50013),
        ("embed_links", lambda: w.room.send(embed=discord.Embed(title="x")), 50013),
        ("attach_files", lambda: w.room.send(file=file()), 50013),
        ("read_message_history", lambda: said.reply("x"), 160002),
        ("manage_webhooks", w.room.webhooks, 50013),
    ]:
        await call()
        w.channel.deny(permission)
        await fake.wait_for(lambda p=permission: not getattr(w.room.permissions_for(w.room.guild.me), p))
        await refused(call(), 403, code)
        w.channel.allow(permission)


async def test_a_command_is_resolved_and_its_replies_collected(fake, w):
    role = w.guild.add_role("Cards")
    sent = await fake.command(
        w.alice, w.channel, "character host", character="x", channel=w.thread, role=role
    )
    interaction, character, channel, got_role = await take(w.bot.asked)
    assert (character, channel.id, got_role.id) == ("x", w.thread.id, role.id)
    assert interaction.permissions.manage_guild
    await interaction.response.defer(ephemeral=True)
    assert not sent.replies
    await interaction.followup.send("one", file=file())
    await interaction.edit_original_response(content="two")
    await interaction.followup.send("three")
    assert (await sent.reply(2)).files == {"chart.png": b"xxx"}
    assert [(r.content, r.ephemeral) for r in sent.replies] == [
        ("one", True),
        ("two", True),
        ("three", False),
    ]
    choices = await fake.autocomplete(w.alice, w.channel, "character host", "character", "que")
    assert choices == [{"name": "queen", "value": "queen"}]


async def test_only_commands_that_a_member_could_send_are_sent(fake, w):
    for name, options, complaint in [
        ("character eat", {}, "not registered"),
        ("character", {}, "subcommands"),
        ("character host", {}, "needs"),
        ("character host", {"character": "x", "hat": 1}, "no option"),
        ("character host", {"character": "x", "hour": 24}, "would not let"),
        ("character host", {"character": "x", "channel": w.forum}, "would not let"),
    ]:
        with pytest.raises(ValueError, match=complaint):
            await fake.command(w.alice, w.channel, name, **options)


async def test_an_interaction_is_answered_once_and_in_time(fake, w):
    sent = await fake.command(w.alice, w.channel, "character host", character="x")
    interaction, *_ = await take(w.bot.asked)
    await refused(interaction.followup.send("early"), 404, 10015)
    sent.created -= 3
    await refused(interaction.response.send_message("late"), 404, 10062)
    sent.created += 3
    await interaction.response.send_message("in time", file=file())
    assert (await sent.reply()).content == (await interaction.original_response()).content == "in time"
    again = Route("POST", f"/interactions/{sent.id}/{sent.token}/callback")
    await refused(w.bot.http.request(again, json={"type": 5}), 400, 40060)


async def test_command_and_choice_rules(fake, w):
    choice = {"name": "x", "value": "x"}
    option = {"name": "x", "description": "x", "type": 3}
    for change in [
        {"name": "Upper"},
        {"name": "two words"},
        {"description": "x" * 101},
        {"options": [option, option | {"name": "y", "required": True}]},
        {"options": [option | {"choices": [choice] * 26}]},
        {"options": [option | {"choices": [choice | {"name": "x" * 101}]}]},
    ]:
        commands = [{"name": "x", "description": "x"} | change]
        await refused(w.bot.http.bulk_upsert_global_commands(fake.application_id, commands), 400, 50035)

    @w.bot.tree.get_command("character").get_command("host").autocomplete("character")
    async def too_many(interaction, typed):
        return [app_commands.Choice(**choice)] * 26

    asking = asyncio.create_task(fake.autocomplete(w.alice, w.channel, "character host", "character", ""))
    await fake.wait_for(lambda: "callback" in fake.refusals[-1].request.path)
    asking.cancel()
    fake.violations.clear()  # The spec knows some of these limits too.


async def test_faults(fake, w):
    fake.fail_next("POST", "/messages$", 429, times=2)
    await w.room.send("retried")
    assert [request.status for request in fake.requests[-3:]] == [429, 429, 200]
    fake.fail_next("POST", "/messages$", 403, code=50013)
    await refused(w.room.send("lost"), 403, 50013)
    fault = fake.hang_after_next("POST", "/messages$")
    sending = asyncio.create_task(w.room.send("unanswered"))
    await fake.wait_for(lambda: fault.hits)
    assert not (await asyncio.wait([sending], timeout=0.1))[0]
    sending.cancel()
    assert [post.content for post in w.channel.posts] == ["retried", "unanswered"]


async def test_an_unknown_route_fails_the_test_on_leaving():
    async def wander():
        async with FakeDiscord() as fake, running(fake) as bot:
            await refused(bot.http.request(Route("GET", "/nowhere")), 404, 0)

    with pytest.raises(AssertionError, match="GET /nowhere"):
        await wander()


@pytest.mark.skipif(
    not spec.SPEC_PATH.is_file(), reason="Discord's openapi.json is not beside the repository"
)
async def test_requests_are_checked_against_the_spec(fake, w):
    path = f"/channels/{w.channel.id}/messages"
    multipart = [
        {"name": "payload_json", "value": '{"content": "x", "tts": 3}', "content_type": "text/plain"}
    ]
    for route, arguments, complaint in [
        (Route("POST", path), {"json": {"content": "x", "tts": "yes"}}, "body at $.tts"),
        (Route("POST", path), {"form": multipart}, "body at $.tts"),
        (Route("GET", path), {"params": {"limit": 101}}, "query parameter limit"),
        (Route("GET", path), {"params": {"colour": "red"}}, "colour is unknown"),
        (Route("GET", "/channels/tea"), {}, "path parameter channel_id"),
        (Route("PUT", path), {}, "the spec has no such route"),
    ]:
        with contextlib.suppress(discord.HTTPException):
            await w.bot.http.request(route, **arguments)
        assert complaint in fake.violations[0]
        fake.violations.clear()
