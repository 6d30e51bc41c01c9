"""Pass on messages, edits and deletions in the order that Discord sent them."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection, Coroutine
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

import discord

from bot.app import App
from bot.conversation.conversations import Conversations
from bot.events import Incoming, Place, Post
from bot.platforms.discord.rendering import TAG_LINE
from bot.platforms.discord.reposts import Reposts
from bot.platforms.discord.translation import PLATFORM, incoming_of, is_members, place_at, words_of

# A server whose messages come faster than they can be stored loses the excess, and delays no other for long.
MAX_WAITING_MESSAGES = 500

Work = Callable[[asyncio.Event], Coroutine[None, None, object]]


class Relay:
    """discord.py gives each event a task, so a deletion could otherwise overtake its own message."""

    def __init__(self, app: App, conversations: Conversations) -> None:
        self._app = app
        self._conversations = conversations
        self._reposts = Reposts()
        self._waiting: Counter[int | None] = Counter()
        self._order = asyncio.Lock()
        self.open = asyncio.Event()
        """Set it once the turns from before a restart are in line."""

    @asynccontextmanager
    async def in_order(self) -> AsyncIterator[None]:
        """Wait until every earlier event is stored."""
        async with self._order:
            await self.open.wait()
            yield

    async def message(self, message: discord.Message) -> None:
        """Pass on a member's message. Bots and webhooks are not answered, so that no two talk for ever."""
        guild = message.guild.id if message.guild else None
        if self._waiting[guild] >= MAX_WAITING_MESSAGES:
            return
        if is_members(message):
            if incoming := incoming_of(message):
                self._reposts.note(incoming)
                await self._pass_on(partial(self._conversations.receive, incoming), guild)
        elif (
            message.webhook_id and not message.content.endswith(TAG_LINE) and (repost := incoming_of(message))
        ):
            await self._pass_on(partial(self._reposted, repost), guild)

    async def edited(self, message: discord.Message, guild: int | None) -> None:
        """Pass on a message's new words."""

        async def edit(stored: asyncio.Event) -> None:
            if place := await self._place(guild, message.channel.id):
                await self._conversations.edited(place, str(message.id), words_of(message)[0], stored)

        # Discord also sends an update when it adds a link's preview, or a message is pinned.
        if message.edited_at or not (message.embeds or message.pinned):
            await self._pass_on(edit, guild)

    async def deleted(self, guild: int | None, channel: int, ids: Collection[int]) -> None:
        """Delete messages, except one that lives on as a proxy's repost."""
        async with self.in_order():
            if place := await self._place(guild, channel):
                for post in map(str, ids):
                    await self._follow_repost(place, post)
                await self._app.erasure.messages_deleted(place, map(str, ids))

    async def _pass_on(self, work: Work, guild: int | None) -> None:
        """Hold up later events until this one is stored, but not until it is answered."""
        stored = asyncio.Event()
        self._waiting[guild] += 1
        try:
            async with self.in_order():
                task = asyncio.create_task(work(stored))
                task.add_done_callback(lambda _: stored.set())
                await stored.wait()
        finally:
            self._waiting[guild] -= 1
        await task

    async def _place(self, guild: int | None, channel: int) -> Place | None:
        if guild:
            return place_at(guild, channel)
        return await self._app.storage.hostings.direct_place(PLATFORM, str(channel))

    async def _reposted(self, repost: Incoming, stored: asyncio.Event) -> None:
        """Answer a repost in its original's place, unless that answer has begun."""
        if not (original := self._reposts.original_of(repost.place, repost.text)):
            return
        original.repost, place, storage = repost.id, repost.place, self._app.storage
        said = await storage.messages.posted_as(place, original.incoming.id)
        if said and not await storage.turns.is_owed(said):
            await storage.messages.add_posts(place, said.id, [Post(str(repost.id))])
            await storage.messages.rename(said.id, repost.speaker)
        elif said or original.lost:
            await self._app.erasure.taken_back(place, [said] if said else [])
            incoming = replace(original.incoming, id=repost.id, text=repost.text, alias=repost.speaker)
            await self._conversations.receive(incoming, stored)

    async def _follow_repost(self, place: Place, post: str) -> None:
        storage, original = self._app.storage, self._reposts.with_id(post)
        if not (original and (said := await storage.messages.posted_as(place, post))):
            return
        if original.repost:
            await storage.replies.drop_posts(said.id, [Post(post)])
        else:
            original.lost = not await storage.messages.is_answered(said.id)
