"""FakeDiscord: starts and stops the server, and lets a test act as the members of its guilds."""

import asyncio
import secrets
import time

import yarl
from aiohttp import web
from discord.gateway import DiscordWebSocket
from discord.http import Route

from . import limits
from .gateway import Gateway
from .interactions import ANSWER_SECONDS, Interaction, Menu, Press, Submission
from .transport import Fault, Request, Transport
from .world import OTHER_APPLICATION_ID, Channel, Guild, Message, Upload, snowflake, user_json

POLL_SECONDS = 0.01


class FakeDiscord:
    """Use as `async with FakeDiscord() as discord`. Leaving raises if there are `violations`.

    Entering points this process's discord.py here, and nothing points it back, so a client that outlives
    its test cannot reach the real service. A child process must be given `api_url` and `gateway_url`.
    """

    def __init__(self, *, shard_count=1, message_content_allowed=True, timeout=10):
        self.shard_count = shard_count
        self.message_content_allowed = message_content_allowed
        self.timeout = timeout  # In seconds, for every wait that is given none.
        self.token = f"stand-in.{secrets.token_hex(8)}"
        self.application_id = self.bot_user_id = snowflake()
        self.bot_name = "Greenroom"
        self.guilds: list[Guild] = []
        self.commands: list[dict] = []
        self.interactions: dict[str, Interaction] = {}
        self.uploads: dict[str, Upload] = {}
        self.requests: list[Request] = []
        self.refusals: list[limits.Refusal] = []
        self.violations: list[str] = []
        self.gateway = Gateway(self)
        self._transport = Transport(self)
        self._proxy_webhook_id = snowflake()
        self._nowhere = Guild(self, "", 0)  # Holds direct messages, which come on the first shard.

    async def __aenter__(self):
        app = web.Application(client_max_size=64 * limits.MIB)
        app.router.add_get("/", self.gateway.serve)
        app.router.add_get("/files/{id}", self._serve_upload)
        app.router.add_route("*", "/api/v10/{path:.*}", self._transport.serve)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        port = self._runner.addresses[0][1]
        self.api_url, self.gateway_url = f"http://127.0.0.1:{port}/api/v10", f"ws://127.0.0.1:{port}/"
        self.files_url = f"http://127.0.0.1:{port}/files"
        Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY = self.api_url, yarl.URL(self.gateway_url)
        return self

    async def __aexit__(self, kind, error, trace):
        await self._runner.cleanup()
        if self.violations:
            raise AssertionError("Requests broke Discord's API:\n" + "\n".join(self.violations))

    async def _serve_upload(self, request):
        upload = self.uploads.get(request.match_info["id"])
        return web.Response(body=upload.content) if upload else web.Response(status=404)

    @property
    def channels(self):
        return [channel for guild in (*self.guilds, self._nowhere) for channel in guild.channels]

    def skip_the_spec(self):
        """Stop checking requests against the API's description, which takes longer than serving them."""
        self._transport.spec = None

    def open_direct(self, member):
        """Open a member's direct messages with the bot."""
        self._nowhere.channels.append(channel := Channel(self._nowhere, "", "direct", recipient=member))
        return channel

    def user_json(self):
        return user_json(self.bot_user_id, self.bot_name, bot=True)

    def add_guild(self, name):
        """Add a guild that the bot is in. Guilds fall on the shards in turn."""
        guild = Guild(self, name, snowflake(len(self.guilds), self.shard_count))
        self.guilds.append(guild)
        guild.announce("GUILD_CREATE", guild.json())
        return guild

    async def wait_for(self, predicate, timeout=None, what="the condition"):  # noqa: ASYNC109
        """Return the predicate's first true value, or raise TimeoutError."""
        seconds = self.timeout if timeout is None else timeout
        deadline = time.monotonic() + seconds
        while not (value := predicate()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"Waited {seconds} s for {what}. Last refusals: {self.refusals[-3:]}")
            await asyncio.sleep(POLL_SECONDS)
        return value

    async def ready(self, timeout=None):  # noqa: ASYNC109
        """Wait until every shard is connected and there are commands. Those outlive a restart."""
        await asyncio.sleep(5 * POLL_SECONDS)  # Time to notice that a stopped bot's sockets have closed.
        await self.wait_for(
            lambda: len(self.gateway.shards) == self.shard_count and self.commands,
            timeout,
            "the bot to connect and register its commands",
        )

    async def say(self, member, channel, text, reply_to=None, mention_bot=False, ping_reply=True):
        """Post as a member, or as another bot if the member is one."""
        content = f"{channel.guild.me.mention} {text}".strip() if mention_bot else text
        message = Message(channel, member.name, content, author=member, reply_to=reply_to)
        allowed = {"parse": ["users", "roles", "everyone"], "replied_user": ping_reply}
        message.pings = limits.pings(message, allowed)
        return channel.publish(message)

    async def say_as_webhook(self, channel, username, text, application_id=OTHER_APPLICATION_ID):
        """Post through a webhook that is not the bot's, as PluralKit and Tupperbox do."""
        message = Message(channel, username, text, webhook_id=self._proxy_webhook_id)
        message.application_id = application_id
        message.pings = limits.pings(message, None, by_webhook=True)
        return channel.publish(message)

    async def system_message(self, member, channel, text="", kind=7):
        """Post a system message of a Discord message type: 7 is a join, 18 a new thread."""
        return channel.publish(Message(channel, member.name, text, author=member, type=kind))

    async def redeliver(self, message):
        self.gateway.send_message(message)

    async def edit(self, message, text):
        message.content, message.edited = text, True
        self.gateway.send_message(message, "MESSAGE_UPDATE")

    async def delete(self, *messages):
        self.remove(*messages)

    def remove(self, *messages):
        """Delete one message, or several of a channel in bulk."""
        channel, ids = messages[0].channel, [str(message.id) for message in messages]
        channel.messages = [message for message in channel.messages if message not in messages]
        event, data = ("MESSAGE_DELETE_BULK", {"ids": ids}) if ids[1:] else ("MESSAGE_DELETE", {"id": ids[0]})
        self.gateway.send_about_messages(
            channel, event, data | {"channel_id": str(channel.id)} | channel.guild_id()
        )

    async def command(self, member, channel, name, /, **options):
        """Run a slash command. Raises ValueError for one that Discord's client would not send."""
        return self._start(Interaction(member, channel, name, options))

    async def autocomplete(self, member, channel, name, option, typed, /, **others):
        """Return the choices, as dicts of name and value, offered for a partly typed option."""
        interaction = self._start(Interaction(member, channel, name, others | {option: typed}, option))
        await self.wait_for(lambda: interaction.answered, ANSWER_SECONDS, f"choices for /{name}")
        return interaction.choices

    async def press(self, member, message, label):
        """Press one of a message's buttons."""
        return self._start(Press(member, message.channel, message, label))

    async def menu(self, member, message, label):
        """Choose an entry of a message's Apps menu."""
        return self._start(Menu(member, message, label))

    async def submit(self, press, /, **typed):
        """Wait for the dialog that a press opens, fill it in and send it."""
        await self.wait_for(lambda: press.dialog, ANSWER_SECONDS, f"the dialog of {press.name}")
        return self._start(Submission(press, typed))

    def _start(self, interaction):
        self.interactions[interaction.token] = interaction
        interaction.channel.guild.announce("INTERACTION_CREATE", interaction.json())
        return interaction

    def fail_next(self, method, path_regex, status, times=1, code=0):
        """Answer the next matching requests with an error, without carrying them out."""
        self._transport.faults.append(fault := Fault(method.upper(), path_regex, status, times, code))
        return fault

    def hang_after_next(self, method, path_regex):
        """Carry out the next matching request and never answer. The result's `hits` then becomes 1."""
        return self.fail_next(method, path_regex, None)
