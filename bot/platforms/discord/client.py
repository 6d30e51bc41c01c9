"""The connection to Discord."""

import asyncio
import logging
from collections.abc import Callable

import discord
from discord import app_commands

from bot.app import Theatre
from bot.commands.slash.catalogue import GROUPS
from bot.platforms.discord.link import Link
from bot.platforms.discord.relay import Relay
from bot.platforms.discord.responses import on_command_error
from bot.platforms.discord.slash import Slash
from bot.platforms.discord.stage import DiscordStage
from bot.platforms.discord.translation import PLATFORM, place_at, place_of, server_of

log = logging.getLogger(__name__)


class DiscordBot(Link):
    """Joins Discord's events to the conversations, the commands and the audit."""

    def __init__(self, theatre: Theatre) -> None:
        super().__init__(theatre.app.settings)
        self._vitals = theatre.vitals
        self._stage = DiscordStage(self)
        self._conversations = theatre.conversations(self._stage)
        self._audit_service = theatre.audit_service(PLATFORM, self._stage)
        self._slash = Slash(theatre, self._conversations)
        self._erasure = theatre.app.erasure
        self._relay = Relay(theatre.app, self._conversations)
        self._tree = app_commands.CommandTree(self)
        for group in GROUPS:
            self._tree.add_command(self._slash.group(group))
        for menu in self._slash.menus():
            self._tree.add_command(menu)
        self._tree.error(on_command_error)

    async def setup_hook(self) -> None:
        """Register the commands, as part of logging in."""
        await self._tree.sync()

    async def serve(self, announce: Callable[[str], None]) -> None:
        """Log in, announce the invite link, and serve until cancelled."""
        async with self:
            await self.log_in()
            announce(self.invite)
            background, conversations = asyncio.create_task(self._resume_and_audit()), self._conversations
            try:
                with self._vitals.serving(PLATFORM, self.is_connected, lambda: conversations.waiting):
                    await self.listen()
            finally:
                background.cancel()
                draining = conversations.close(self._settings.drain_seconds)
                await asyncio.gather(background, draining, return_exceptions=True)

    async def on_message(self, message: discord.Message) -> None:
        """Pass on a message."""
        await self._relay.message(message)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        """Pass on an edit."""
        await self._relay.edited(event.message, event.guild_id)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        """Pass on a deletion."""
        await self._relay.deleted(event.guild_id, event.channel_id, [event.message_id])

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        """Pass on a purge."""
        await self._relay.deleted(event.guild_id, event.channel_id, event.message_ids)

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        """Delete a channel's data."""
        async with self._relay.in_order():
            await self._erasure.channel_deleted(place_of(channel))

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        """Delete a thread's data."""
        async with self._relay.in_order():
            await self._erasure.channel_deleted(place_at(event.guild_id, event.thread_id))

    async def on_guild_join(self, guild: discord.Guild) -> None:
        """Note a new server."""
        async with self._relay.in_order():
            await self._erasure.server_joined(server_of(guild.id), str(self.application_id))

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        """Delete a server's data. An outage is another event."""
        async with self._relay.in_order():
            await self._erasure.server_left(server_of(guild.id))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        """Pass on a pressed button or a submitted dialog. The command tree takes the rest."""
        if interaction.type in (discord.InteractionType.component, discord.InteractionType.modal_submit):
            await self._slash.on_press(interaction)

    async def on_webhooks_update(self, channel: discord.abc.GuildChannel) -> None:
        """Stop trusting the channel's webhook."""
        self._stage.webhooks.forget(channel.id)

    async def _resume_and_audit(self) -> None:
        await self.wait_until_ready()
        try:
            # By now every shard has listed its servers, those in an outage too.
            servers = [server_of(guild.id) for guild in self.guilds]
            await self._erasure.keep_only(PLATFORM, servers, str(self.application_id))
            await self._conversations.resume(PLATFORM, answer=True)
        except Exception:
            log.exception("The bot could not catch up with what happened before the restart")
        self._relay.open.set()
        log.info("Connected to Discord, in %d servers", len(self.guilds))
        await self._audit_service.run()


async def serve_discord(theatre: Theatre, announce: Callable[[str], None]) -> None:
    """Serve Discord until cancelled."""
    await DiscordBot(theatre).serve(announce)
