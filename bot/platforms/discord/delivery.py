"""Bound a request to Discord, and name the cause of its failure."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

import aiohttp
import discord
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from bot.events import DeliveryError

SEND_SECONDS = 60


def _is_rate_limit(error: BaseException) -> bool:
    return isinstance(error, discord.HTTPException) and error.status == HTTPStatus.TOO_MANY_REQUESTS


# discord.py waits out five 429s in a row and then gives up. Each had no effect, so it is safe to go on.
through_rate_limits = retry(
    retry=retry_if_exception(_is_rate_limit),
    wait=wait_exponential(),
    stop=stop_after_attempt(4),
    reraise=True,
)


@asynccontextmanager
async def delivery() -> AsyncIterator[None]:
    """Raise `DeliveryError` unchained, since the library's own error may quote an address with a token."""
    try:
        async with asyncio.timeout(SEND_SECONDS):
            yield
    except discord.Forbidden:
        raise DeliveryError("the bot lacks a permission in that channel") from None
    except discord.HTTPException as error:
        raise DeliveryError(f"Discord refused the message (HTTP {error.status}, code {error.code})") from None
    except (OSError, aiohttp.ClientError) as error:
        raise DeliveryError(f"Discord did not answer ({type(error).__name__})") from None
