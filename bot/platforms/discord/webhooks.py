"""One webhook for each channel, which all its characters and threads share."""

import asyncio
import logging
from collections import OrderedDict
from weakref import WeakValueDictionary

import discord

log = logging.getLogger(__name__)

NAME = "Greenroom"
MAX_KEPT = 5000

Host = discord.TextChannel | discord.ForumChannel | discord.VoiceChannel | discord.StageChannel


class Webhooks:
    """Tokens are kept in memory only. After a restart the webhook is found again."""

    def __init__(self, client: discord.Client) -> None:
        self._client = client
        self._kept: OrderedDict[int, discord.Webhook] = OrderedDict()
        self._locks: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()

    async def of(self, channel: Host) -> discord.Webhook | None:
        """Find or make the channel's webhook. Give None where the bot cannot have one."""
        lock = self._locks.setdefault(channel.id, asyncio.Lock())
        async with lock:
            webhook = self._kept.pop(channel.id, None) or await self._find_or_make(channel)
            if webhook:
                self._kept[channel.id] = webhook
                if len(self._kept) > MAX_KEPT:
                    self._kept.popitem(last=False)
        return webhook

    def abandon(self, channel: Host, webhook: discord.Webhook) -> None:
        """Forget a webhook that Discord no longer knows."""
        if self._kept.get(channel.id) == webhook:
            del self._kept[channel.id]

    def forget(self, channel_id: int) -> None:
        """Look again next time, since a moderator may have moved the webhook to another channel."""
        self._kept.pop(channel_id, None)

    async def _find_or_make(self, channel: Host) -> discord.Webhook | None:
        # Asking without permission would count towards Discord's ban on refused requests.
        if not channel.permissions_for(channel.guild.me).manage_webhooks:
            return None
        try:
            ours = (
                hook for hook in await channel.webhooks() if hook.token and hook.user == self._client.user
            )
            return next(ours, None) or await channel.create_webhook(name=NAME)
        except discord.HTTPException as error:
            log.warning("Channel %d has no webhook (HTTP %d, code %d)", channel.id, error.status, error.code)
            return None
