"""The gateway: one websocket a shard, in plain text. An absent shard's events are lost unless it resumes."""

import asyncio
import contextlib
import itertools
import json
import secrets
from collections import deque

from aiohttp import WSMsgType, web
from discord import Intents

from .limits import Refusal

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 9, 10, 11
PRIVILEGED = Intents(members=True, presences=True).value
MESSAGE_CONTENT = Intents(message_content=True).value
GUILD_MESSAGES, DIRECT_MESSAGES = Intents(guild_messages=True).value, Intents(dm_messages=True).value


class Connection:
    """A websocket with an outbox, so that plain functions can send events and their order is kept."""

    def __init__(self, socket):
        self.socket = socket
        self.intents = 0
        self.session = secrets.token_hex()
        self.resumable = False
        self._outbox = asyncio.Queue()
        self._events = deque(maxlen=1000)
        self._sequence = itertools.count(1)

    def send(self, op, data=None, event=None):
        sequence = next(self._sequence) if event else None
        self._outbox.put_nowait(frame := json.dumps({"op": op, "d": data, "t": event, "s": sequence}))
        if event:
            self._events.append((sequence, frame))

    def take_over(self, lost, last_seen):
        """Go on with a lost connection's session, replaying what the client missed."""
        self.session, self.intents, self._sequence = lost.session, lost.intents, lost._sequence
        for sequence, frame in lost._events:
            if sequence > last_seen:
                self._outbox.put_nowait(frame)
        self.send(DISPATCH, {}, "RESUMED")

    async def write(self):
        with contextlib.suppress(ConnectionError):
            while True:
                await self.socket.send_str(await self._outbox.get())


class Gateway:
    def __init__(self, discord):
        self.discord = discord
        self.shards: dict[int, Connection] = {}
        self.resumes = 0

    def send(self, guild, event, data):
        if connection := self.shards.get(guild.shard):
            connection.send(DISPATCH, data, event)

    def send_message(self, message, event="MESSAGE_CREATE"):
        channel, data = message.channel, message.event()
        me, connection = channel.guild.me, self.shards.get(channel.guild.shard)
        readable = channel.recipient or message.author is me or me.id in message.pings
        if connection and not (readable or connection.intents & MESSAGE_CONTENT):
            data |= {"content": "", "embeds": [], "attachments": []}
        self.send_about_messages(channel, event, data)

    def send_about_messages(self, channel, event, data):
        connection = self.shards.get(channel.guild.shard)
        intent = DIRECT_MESSAGES if channel.recipient else GUILD_MESSAGES
        if connection and connection.intents & intent and channel.bot_may("view_channel"):
            connection.send(DISPATCH, data, event)

    async def serve(self, request):
        socket = web.WebSocketResponse(timeout=1)
        await socket.prepare(request)
        connection = Connection(socket)
        writer = asyncio.create_task(connection.write())
        connection.send(HELLO, {"heartbeat_interval": 41250})
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    self._receive(connection, json.loads(frame.data))
        except Refusal as refusal:
            refusal.request = "IDENTIFY"
            self.discord.refusals.append(refusal)
            await socket.close(code=refusal.code, message=refusal.message.encode())
        finally:
            writer.cancel()
            if not connection.resumable:
                self.shards = {shard: each for shard, each in self.shards.items() if each is not connection}
        return socket

    def _receive(self, connection, frame):
        if frame["op"] == HEARTBEAT:
            connection.send(HEARTBEAT_ACK)
        elif frame["op"] == IDENTIFY:
            self._identify(connection, frame["d"])
        elif frame["op"] == RESUME:
            self._resume(connection, frame["d"])

    async def interrupt(self, shard=0):
        """Close a shard's socket, and keep its events for a resume."""
        self.shards[shard].resumable = True
        await self.shards[shard].socket.close(code=4000)

    def _resume(self, connection, data):
        for shard, lost in self.shards.items():
            if lost.resumable and lost.session == data["session_id"]:
                self.shards[shard] = connection
                self.resumes += 1
                return connection.take_over(lost, data["seq"])
        return connection.send(INVALID_SESSION, False)

    def _identify(self, connection, data):
        discord = self.discord
        shard, count = data.get("shard", (0, 1))
        if data["token"] != discord.token:
            raise Refusal(None, 4004, "Authentication failed.")
        if count != discord.shard_count or not 0 <= shard < count:
            raise Refusal(None, 4010, "Invalid shard.")
        if data["intents"] & (PRIVILEGED | (0 if discord.message_content_allowed else MESSAGE_CONTENT)):
            raise Refusal(None, 4014, "Disallowed intent(s).")
        connection.intents = data["intents"]
        self.shards[shard] = connection
        guilds = [guild for guild in discord.guilds if guild.shard == shard]
        ready = {
            "v": 10,
            "user": discord.user_json(),
            "guilds": [{"id": str(guild.id), "unavailable": True} for guild in guilds],
            "session_id": connection.session,
            "resume_gateway_url": discord.gateway_url,
            "shard": [shard, count],
            "application": {"id": str(discord.application_id), "flags": 0},
        }
        connection.send(DISPATCH, ready, "READY")
        for guild in guilds:
            if not guild.unavailable:
                connection.send(DISPATCH, guild.json() | {"unavailable": False}, "GUILD_CREATE")
