"""Sign in to Slack, and keep its socket open."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from time import monotonic

from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient

from bot.errors import GreenroomError, OutageError
from bot.events import DeliveryError
from bot.platforms.slack.web import RefusalError, delivery

log = logging.getLogger(__name__)

LOGIN_SECONDS = 30
PING_SECONDS = 5.0
PINGS_BEFORE_RENEWAL = 4
LONGEST_WAIT_SECONDS = 120
REFUSED = (
    "invalid_auth",
    "not_authed",
    "account_inactive",
    "token_revoked",
    "token_expired",
    "not_allowed_token_type",
    "missing_scope",
)
BOT_TOKEN = "GREENROOM_SLACK_BOT_TOKEN to the Bot User OAuth Token (xoxb-…) from the app's Install App page"  # noqa: S105
APP_TOKEN = (
    "GREENROOM_SLACK_APP_TOKEN to an app-level token (xapp-…) with the scope connections:write, "  # noqa: S105
    "from the app's Basic Information page"
)


@asynccontextmanager
async def signing_in(web: AsyncWebClient, token: str) -> AsyncIterator[None]:
    """Tell a refused token, which only the operator can mend, from an outage."""
    try:
        async with delivery(LOGIN_SECONDS):
            yield
    except DeliveryError as error:
        if isinstance(error, RefusalError) and error.code in REFUSED:
            raise GreenroomError(f"Slack refused a token ({error.code}). Set {token}.") from None
        raise OutageError(f"Slack cannot be reached at {web.base_url}: {error}.") from None


class Link:
    """The SDK reconnects by itself, but can retry a spent address or a revoked token for ever."""

    def __init__(self, bolt: AsyncApp, web: AsyncWebClient, app_token: str) -> None:
        self._bolt = bolt
        self._web = web
        self._app_token = app_token
        self.is_open = False
        self._sdk_log = logging.getLogger("slack_sdk.socket_mode")
        self._sdk_log.addFilter(_holds_no_ticket)

    async def keep_open(self, on_first_open: Callable[[], None]) -> None:
        """Listen until cancelled. An outage is raised only if the socket never opened."""
        async with self._opened() as socket:
            on_first_open()
            await _until_lost(socket)
        wait = PING_SECONDS
        while True:
            try:
                async with self._opened() as socket:
                    log.info("Connected to Slack again")
                    wait = PING_SECONDS
                    await _until_lost(socket)
            except OutageError as error:
                log.warning("%s Trying again in %d seconds.", error, wait)
                await asyncio.sleep(wait)
                wait = min(2 * wait, LONGEST_WAIT_SECONDS)

    @asynccontextmanager
    async def _opened(self) -> AsyncIterator[AsyncSocketModeHandler]:
        socket = AsyncSocketModeHandler(
            self._bolt, self._app_token, self._sdk_log, self._web, ping_interval=PING_SECONDS
        )
        socket.client.proxy = self._web.proxy
        try:
            async with signing_in(self._web, APP_TOKEN):
                opened = await self._web.apps_connections_open(app_token=self._app_token)
                socket.client.wss_uri = opened["url"]
                await socket.connect_async()  # type: ignore[no-untyped-call]
            self.is_open = True
            yield socket
        finally:
            self.is_open = False
            await socket.close_async()  # type: ignore[no-untyped-call]


def _holds_no_ticket(record: logging.LogRecord) -> bool:
    """Drop the SDK's report of an address that failed, since whoever has it can hear the workspace."""
    return "ticket=" not in record.getMessage()


async def _until_lost(socket: AsyncSocketModeHandler) -> None:
    last_open = monotonic()
    while monotonic() - last_open < PINGS_BEFORE_RENEWAL * PING_SECONDS:
        await asyncio.sleep(PING_SECONDS)
        if await socket.client.is_connected():
            last_open = monotonic()
