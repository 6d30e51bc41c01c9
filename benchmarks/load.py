"""Measure `greenroom run` with a remote model, and with safety, memory and durable storage on."""

import asyncio
import re
import sqlite3
from contextlib import closing
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import time
from typing import Literal

import typer
from rig import GREENROOM, RELAY, Rig, open_rig

from bot.storage.hostings import Answers

WARM_UP, TIMED = 10, 80
REST_SECONDS = 0.1
STORED = (10_000, 1_000_000)
HISTORY_CHANNELS = 100
CHATTER = 9


async def median_seconds(rig: Rig, channel: int, first: int = 0) -> float:
    """Time a run of turns in one channel, leaving the bot a moment after each for what follows a reply."""
    seconds = []
    for number in range(first, first + WARM_UP + TIMED):
        seconds.append(await rig.ask(rig.channels[channel], number))
        await asyncio.sleep(REST_SECONDS)
    return median(seconds[WARM_UP:])


async def latency(folder: Path) -> None:
    """Time message to post, on an instant model. Said again elsewhere, the texts are not read again."""
    async with open_rig(folder, channels=2) as rig:
        await rig.host()
        async with rig.running(RELAY):
            relay = await median_seconds(rig, 0)
        async with rig.running(GREENROOM):
            whole, known = await median_seconds(rig, 0), await median_seconds(rig, 1)
    print(f"The relay: {1000 * relay:.1f} ms")
    print(f"Greenroom: {1000 * whole:.1f} ms, {whole / relay:.1f} times")
    print(f"With the classifiers' time taken off: {1000 * known:.1f} ms, {known / relay:.1f} times")


async def throughput(folder: Path) -> None:
    """Send a message to each of 1,000 channels at once, twice, and time the second round."""
    rates = {}
    async with open_rig(folder, channels=1000) as rig:
        await rig.host()
        rig.latency = 1
        for name, command in {"The relay": RELAY, "Greenroom": GREENROOM}.items():
            async with rig.running(command):
                for first in (0, len(rig.channels)):
                    replies, seconds = await rig.ask_everywhere(count(first))
                    await asyncio.sleep(5)
            rates[name] = replies / seconds
            print(f"{name}: {replies} replies, {rates[name]:.1f} a second", flush=True)
    print(f"Ratio: {rates['Greenroom'] / rates['The relay']:.2f}")


def fill(rig: Rig, messages: int) -> None:
    """Share so many messages among the channels, by copying rows. benchmarks/memory.py grows the memories."""
    with closing(sqlite3.connect(rig.given["data_dir"] / "greenroom.db")) as database, database:
        for channel in rig.channels:
            place = rig.place(channel)
            database.execute(
                """WITH RECURSIVE lines (at) AS (
                       SELECT coalesce(max(position) + 1, 0) FROM messages WHERE server = ?1 AND channel = ?2
                       UNION ALL SELECT at + 1 FROM lines WHERE at + 1 < ?3)
                   INSERT INTO messages (server, channel, position, speaker, text, sent_at, member)
                   SELECT ?1, ?2, at, 'Guest', 'The garden party is at ' || at || ' past four.', ?4, at % 50
                   FROM lines""",
                (place.server, place.channel, messages // len(rig.channels), time()),
            )
        database.execute("DELETE FROM unremembered")


async def history(folder: Path) -> None:
    """Time a turn in a small database, and in a large one."""
    seconds = []
    async with open_rig(folder, HISTORY_CHANNELS) as rig:
        await rig.host()
        for channel, messages in enumerate(STORED):
            fill(rig, messages)
            async with rig.running(GREENROOM):
                seconds.append(await median_seconds(rig, channel))
            print(f"{messages:,} stored: {1000 * seconds[-1]:.1f} ms", flush=True)
    print(f"Ratio: {seconds[1] / seconds[0]:.2f}")


async def memory(folder: Path, messages: int) -> None:
    """Read the process's resident memory at each tenth of the messages. One message in ten is answered."""
    async with open_rig(folder, HISTORY_CHANNELS) as rig:
        await rig.host(Answers.ADDRESSED)
        numbers = count()
        async with rig.running(GREENROOM) as process:
            for done in range(0, messages, a_round := len(rig.channels) * (CHATTER + 1)):
                for channel in rig.channels * CHATTER:
                    await rig.discord.say(rig.members[channel], channel, rig.texts.message(next(numbers)))
                guests = [
                    channel.guild.add_member("Guest") if done % 5000 == 0 else rig.members[channel]
                    for channel in rig.channels
                ]
                rig.members = dict(zip(rig.channels, guests, strict=True))
                await rig.ask_everywhere(numbers, call="Queen, ")
                if (done + a_round) % (messages // 10) == 0:
                    status = await asyncio.to_thread(Path(f"/proc/{process}/status").read_text)
                    resident = int(re.search(r"VmRSS:\s*(\d+)", status)[1])
                    print(f"After {done + a_round:,} messages: {resident / 2**20:.3f} GB", flush=True)


def main(measure: Literal["latency", "throughput", "history", "memory"], messages: int = 100_000) -> None:
    """Take one measure."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        measures = {"latency": latency, "throughput": throughput, "history": history}
        asyncio.run(memory(folder, messages) if measure == "memory" else measures[measure](folder))


if __name__ == "__main__":
    typer.run(main)
