"""Log in to Discord, and name the cause when that fails."""

import asyncio

import aiohttp
import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from bot.errors import GreenroomError, OutageError
from bot.settings import Settings

LOGIN_SECONDS = 60
AUTHENTICATION_FAILED = 4004
PERMISSIONS = (
    "view_channel",
    "send_messages",
    "send_messages_in_threads",
    "read_message_history",
    "embed_links",
    "attach_files",
    "manage_webhooks",
)
BAD_TOKEN = (
    "Discord refused the token, so reset it on your application's Bot page in the Developer Portal "  # noqa: S105
    "and put the new one in GREENROOM_DISCORD_TOKEN."
)
MISSING_INTENT = (
    "Turn on Message Content Intent on your application's Bot page in the Discord Developer Portal, "
    "and then start Greenroom again."
)


class Link(discord.AutoShardedClient):
    """A client with the intents that the bot needs."""

    GUILDS_SECONDS = 2.0
    """How long to wait for one more server to be listed, before the bot counts as ready."""

    def __init__(self, settings: Settings) -> None:
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        super().__init__(
            intents=discord.Intents(
                guilds=True,
                guild_messages=True,
                dm_messages=settings.direct_messages,
                message_content=True,
                webhooks=True,
            ),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            guild_ready_timeout=self.GUILDS_SECONDS,
        )
        self._settings = settings

    @property
    def invite(self) -> str:
        """The link that adds the bot to a server, with its permissions."""
        permissions = discord.Permissions(**dict.fromkeys(PERMISSIONS, True))
        return discord.utils.oauth_url(self.application_id or 0, permissions=permissions)

    def is_connected(self) -> bool:
        """Tell whether every shard's socket is open."""
        return self.is_ready() and not any(shard.is_closed() for shard in self.shards.values())

    async def log_in(self) -> None:
        """Log in, and find the gateway."""
        settings = self._settings
        # discord.py keeps its two addresses in its classes, with no other way to set them.
        if settings.discord_api_url:
            Route.BASE = str(settings.discord_api_url).rstrip("/")
        try:
            async with asyncio.timeout(LOGIN_SECONDS):
                await self.login(_token(settings))
                # Left to count the shards itself, discord.py would ignore a gateway that was set.
                self.shard_count, gateway, _ = await self.http.get_bot_gateway()
                DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(str(settings.discord_gateway_url or gateway))
        except (discord.LoginFailure, ValueError) as error:
            raise GreenroomError(BAD_TOKEN) from error
        except discord.HTTPException as error:
            raise OutageError(f"Discord refused the login (HTTP {error.status}). Try again later.") from error
        except (OSError, aiohttp.ClientError, discord.GatewayNotFound) as error:
            raise OutageError(f"Discord cannot be reached at {Route.BASE}, so check the network.") from error

    async def listen(self) -> None:
        """Take in events until cancelled, reconnecting as needed."""
        try:
            await self.connect()
        except discord.PrivilegedIntentsRequired as error:
            raise GreenroomError(MISSING_INTENT) from error
        except discord.ConnectionClosed as error:
            closed = f"Discord closed the connection with code {error.code}."
            raise GreenroomError(BAD_TOKEN if error.code == AUTHENTICATION_FAILED else closed) from error


def _token(settings: Settings) -> str:
    """Give the token, without the prefix that is often pasted with it."""
    token = settings.discord_token.get_secret_value() if settings.discord_token else ""
    return token.removeprefix("Bot ").strip()
