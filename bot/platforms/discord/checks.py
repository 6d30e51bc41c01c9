"""Check the token, the intent and each channel's permissions, by connecting as the bot does."""

import asyncio
from collections.abc import Sequence

import discord

from bot.errors import GreenroomError
from bot.events import Place
from bot.operations.diagnosis import Diagnosis
from bot.platforms.discord.link import LOGIN_SECONDS, PERMISSIONS, Link
from bot.platforms.discord.translation import PLATFORM
from bot.settings import Settings

# Without these a character is not heard, or cannot speak.
VITAL = {"view_channel", "send_messages"}


async def check_discord(settings: Settings, places: Sequence[Place]) -> list[Diagnosis]:
    """Post nothing, and register no command."""
    try:
        async with Link(settings) as link:
            await link.log_in()
            await _until_ready(link)
            found = [Diagnosis.ok(PLATFORM, "The token works, and Message Content Intent is on.")]
            if not link.guilds:
                found.append(
                    Diagnosis.warning(PLATFORM, f"The bot is in no server. Invite it: {link.invite}")
                )
            ours = [place for place in places if place.server.startswith(f"{PLATFORM}:")]
            faults = [fault for place in ours if (fault := _fault_in(link, place))]
            if ours and not faults:
                found.append(
                    Diagnosis.ok(PLATFORM, "The bot has its permissions in every channel that it uses.")
                )
            return found + faults
    except GreenroomError as error:
        return [Diagnosis.failed(PLATFORM, str(error))]


async def _until_ready(link: Link) -> None:
    listening, ready = asyncio.create_task(link.listen()), asyncio.create_task(link.wait_until_ready())
    done, waiting = await asyncio.wait(
        [listening, ready], timeout=LOGIN_SECONDS, return_when="FIRST_COMPLETED"
    )
    for task in waiting:
        task.cancel()
    if listening in done:
        listening.result()
    if ready not in done:
        raise GreenroomError("Discord's gateway did not answer, so check that websockets can get out.")


def _fault_in(link: Link, place: Place) -> Diagnosis | None:
    where = f"{place.label} of {place.server}"
    number = (
        place.parent or place.channel
    )  # An archived thread is not listed, and has its channel's permissions.
    channel = link.get_channel(int(number)) if number.isdecimal() else None
    if not isinstance(channel, discord.abc.GuildChannel | discord.Thread):
        advice = f"The bot cannot find {where}. Invite it to that server, or dismiss the characters there."
        return Diagnosis.failed(PLATFORM, advice)
    held = channel.permissions_for(channel.guild.me)
    if not (missing := [name for name in PERMISSIONS if not getattr(held, name)]):
        return None
    names = ", ".join(name.replace("_", " ").title() for name in missing)
    advice = f"In {where} the bot lacks {names}. Allow that under Edit Channel, Permissions."
    return (Diagnosis.failed if VITAL.intersection(missing) else Diagnosis.warning)(PLATFORM, advice)
