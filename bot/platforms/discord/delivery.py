"""Bound a request to Discord, and name the cause of its failure."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp
import discord

from bot.events import DeliveryError

SEND_SECONDS = 60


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
