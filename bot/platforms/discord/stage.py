"""Post to Discord: as a character, as the bot, and on the moderators' board."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial

import discord
from discord.utils import MISSING

from bot.events import DeliveryError, Notice, Place, Post
from bot.panel import Panel
from bot.platforms.discord.delivery import delivery, through_rate_limits
from bot.platforms.discord.rendering import escaped, notice_text, render, tagged_parts, webhook_name
from bot.platforms.discord.webhooks import Host, Webhooks
from bot.relaying import Pace, post_parts
from persona_core import Profile

TYPING_SECONDS = 8
# A channel's webhook takes five requests in two seconds, and thirty a minute.
EDIT_SECONDS = 2.5
WEBHOOK_TRIES = 2
WEBHOOK_GONE = (401, 404)
WEBHOOK_REFUSED = (400, 403)

Channel = discord.TextChannel | discord.Thread | discord.VoiceChannel | discord.StageChannel
Destination = Channel | discord.PartialMessageable


class DiscordStage:
    """Nothing that it sends can ping anyone."""

    streams = True

    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._pace = Pace(EDIT_SECONDS)
        self.webhooks = Webhooks(client)

    @asynccontextmanager
    async def typing(self, place: Place) -> AsyncIterator[None]:
        """Show the typing indicator. A reply never waits for it, or fails with it."""
        task = asyncio.create_task(self._keep_typing(place))
        try:
            yield
        finally:
            task.cancel()

    async def speak(self, place: Place, profile: Profile, text: str) -> list[Post]:
        """Post under the character's name and avatar, or failing that as the bot, with the name in bold."""
        return await self.revise(place, profile, (), text)

    async def revise(self, place: Place, profile: Profile, posts: Sequence[Post], text: str) -> list[Post]:
        """Edit the parts that are posted, and post any further ones."""
        parts = tagged_parts(text, room_for=_heading(profile))
        self._pace.note(place.parent or place.channel)
        for post, part in zip(posts, parts, strict=False):
            async with delivery():
                await self._edit(await self._channel(place), int(post.id), part, _heading(profile))
        return await post_parts(
            place, parts[len(posts) :], partial(self._post, place, profile), posts[: len(parts)]
        )

    def may_revise(self, place: Place) -> bool:
        """Pace each webhook, which a channel shares with its threads."""
        return self._pace.claim(place.parent or place.channel)

    async def retract(self, place: Place, posts: Sequence[Post]) -> None:
        """Delete posts through the webhook or the account that made them."""
        for post in posts:
            async with delivery():
                channel = await self._channel(place)
                if webhook := await self._webhook(channel):
                    with suppress(discord.NotFound):
                        await webhook.delete_message(int(post.id), thread=_thread(channel))
                        continue
                with suppress(discord.NotFound):
                    await channel.get_partial_message(int(post.id)).delete()

    async def notify(self, place: Place, notice: Notice) -> None:
        """Post as the bot. Where only the webhook may post, a character can speak, so notices use it too."""
        async with delivery():
            channel = await self._channel(place)
            for part in tagged_parts(notice_text(notice)):
                try:
                    await _send(channel, part)
                except discord.Forbidden:
                    name = channel.guild.me.display_name if channel.guild else ""
                    if not await self._send_by_webhook(channel, name, None, part):
                        raise

    async def pin_up(self, place: Place, panel: Panel, key: str) -> None:
        """Post a panel. Discord drops a message whose nonce it has seen in the last minutes."""
        async with delivery():
            channel = await self._channel(place)
            for page, sendable in enumerate(render(panel)):
                await channel.send(**sendable.arguments(), nonce=f"{key}-{page}"[-25:])

    async def _post(self, place: Place, profile: Profile, part: str) -> Post:
        async with delivery():
            channel = await self._channel(place)
            sent = await self._send_by_webhook(channel, profile.name, profile.avatar, part)
            sent = sent or await _send(channel, _heading(profile) + part)
        return Post(str(sent.id), channel.get_partial_message(sent.id).jump_url)

    @through_rate_limits
    async def _edit(self, channel: Destination, post: int, part: str, heading: str) -> None:
        """Edit through the webhook. It knows only its own posts, so any other was made as the bot."""
        if webhook := await self._webhook(channel):
            with suppress(discord.NotFound):
                none = discord.AllowedMentions.none()
                await webhook.edit_message(post, content=part, allowed_mentions=none, thread=_thread(channel))
                return
        await channel.get_partial_message(post).edit(content=heading + part)

    async def _webhook(self, channel: Destination) -> discord.Webhook | None:
        host = _host(channel)
        return await self.webhooks.of(host) if host else None

    async def _keep_typing(self, place: Place) -> None:
        with suppress(DeliveryError):
            while True:
                async with delivery():
                    await (await self._channel(place)).typing()
                await asyncio.sleep(TYPING_SECONDS)

    async def _channel(self, place: Place) -> Destination:
        number = int(place.channel)
        if place.is_direct:
            return self._client.get_partial_messageable(number, type=discord.ChannelType.private)
        channel = self._client.get_channel(number) or await self._client.fetch_channel(number)
        if not isinstance(channel, Channel) or not place.server.endswith(f":{channel.guild.id}"):
            raise DeliveryError("that is not a text channel of this server")
        return channel

    @through_rate_limits
    async def _send_by_webhook(
        self, channel: Destination, name: str, avatar: str | None, text: str
    ) -> discord.Message | None:
        host = _host(channel)
        for _ in range(WEBHOOK_TRIES):
            if not host or not (webhook := await self.webhooks.of(host)):
                break
            try:
                return await webhook.send(
                    text,
                    username=webhook_name(name),
                    avatar_url=avatar,
                    allowed_mentions=discord.AllowedMentions.none(),
                    thread=_thread(channel),
                    wait=True,
                )
            except discord.HTTPException as error:
                if error.status in WEBHOOK_REFUSED:  # Such as a name or avatar that Discord will not take.
                    break
                if error.status not in WEBHOOK_GONE:
                    raise
                self.webhooks.abandon(host, webhook)
        return None


@through_rate_limits
async def _send(channel: Destination, text: str) -> discord.Message:
    return await channel.send(text)


def _host(channel: Destination) -> Host | None:
    host = channel.parent if isinstance(channel, discord.Thread) else channel
    return host if isinstance(host, Host) else None


def _thread(channel: Destination) -> discord.abc.Snowflake:
    return channel if isinstance(channel, discord.Thread) else MISSING


def _heading(profile: Profile) -> str:
    return f"**{escaped(' '.join(profile.name.split()))}**\n"
