"""Check the database and the audits' schedules, and change neither."""

import asyncio
import os
import shutil
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from bot.audit.schedule import Schedule
from bot.errors import GreenroomError
from bot.events import TERMINAL, Place
from bot.operations.diagnosis import Diagnosis
from bot.settings import PREFIX, Settings
from bot.storage import Storage, open_storage
from bot.storage.backup import damage_in
from bot.storage.connection import SQL_ERRORS
from bot.storage.migration import refuse_if_unfit, scripts

DATABASE, SCHEDULE = "database", "schedule"
# A backup, an upgrade and the daily rebuild each need room for a copy.
SPARE_BYTES = 100 << 20
RESTORE = "Stop the bot, move the file away with its -wal and -shm files, and copy a backup to its name."
OVERDUE = timedelta(hours=13)


@dataclass
class Stock:
    """What was found, with the places where the bot has to post."""

    diagnoses: list[Diagnosis] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)


async def check_storage(settings: Settings, now: datetime) -> Stock:
    """Look at the disk, then the database, then what it holds."""
    path, key = settings.database_path, settings.database_key
    secret, stock = key.get_secret_value() if key else None, Stock(await asyncio.to_thread(_disk, settings))
    if key is None:
        advice = f"It is not encrypted. Set {PREFIX}DATABASE_KEY, and run `greenroom encrypt` if it exists."
        stock.diagnoses.append(Diagnosis.warning(DATABASE, advice))
    try:
        version = await refuse_if_unfit(path, secret) if await asyncio.to_thread(path.exists) else 0
        if version and (damage := await asyncio.to_thread(damage_in, path, secret)):
            raise GreenroomError(f"{path} is damaged ({damage}). {RESTORE}")
        if version < max(scripts()):
            upgrade = "is upgraded at the next start. Its schedules and channels can be checked only then."
            stock.diagnoses.append(
                Diagnosis.warning(DATABASE, f"{path} {upgrade}")
                if version
                else Diagnosis.ok(DATABASE, f"{path} will be made at the next start.")
            )
            return stock
        stock.diagnoses.append(Diagnosis.ok(DATABASE, f"{path} is sound, in format {version}."))
        async with open_storage(path, key) as storage:
            await _take_stock(storage, now, stock)
    except GreenroomError as error:
        stock.diagnoses.append(Diagnosis.failed(DATABASE, str(error)))
    except SQL_ERRORS as error:
        advice = f"Cannot read {path}: {error}. Check who owns it. If it is damaged: {RESTORE}"
        stock.diagnoses.append(Diagnosis.failed(DATABASE, advice))
    return stock


def _disk(settings: Settings) -> list[Diagnosis]:
    folder = next(each for each in (settings.data_dir, *settings.data_dir.parents) if each.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        return [
            Diagnosis.failed(
                DATABASE, f"{folder} cannot be written to. Set {PREFIX}DATA_DIR to a folder that can."
            )
        ]
    size = settings.database_path.stat().st_size if settings.database_path.exists() else 0
    if (free := shutil.disk_usage(folder).free) < size + SPARE_BYTES:
        return [
            Diagnosis.warning(
                DATABASE, f"Its disk has only {free >> 20:,} MB free. Make room for a second copy."
            )
        ]
    return []


async def _take_stock(storage: Storage, now: datetime, stock: Stock) -> None:
    hostings = await storage.hostings.of_server(None)
    stock.places += dict.fromkeys(each.place for each in hostings if not each.place.is_direct)
    servers = [
        server for server in dict.fromkeys(place.server for place in stock.places) if server != TERMINAL
    ]
    if not servers:
        advice = "No server hosts a character yet. Type /greenroom setup in a channel."
        stock.diagnoses.append(Diagnosis.warning(SCHEDULE, advice))
    for server in servers:
        schedule, run = await storage.schedules.get(server), await storage.runs.latest(server)
        stock.diagnoses.append(_schedule(server, schedule, run.error if run else None, now))
        if schedule and schedule.channel:
            stock.places.append(Place(server, schedule.channel))


def _schedule(server: str, schedule: Schedule | None, error: str | None, now: datetime) -> Diagnosis:
    if schedule is None or schedule.next_at is None:
        return Diagnosis.warning(SCHEDULE, f"{server} is never audited. Set a day with /audit schedule.")
    when = f"{schedule.next_at.astimezone(schedule.timezone):%Y-%m-%d %H:%M %Z}"
    if schedule.next_at < now - OVERDUE:
        return Diagnosis.warning(SCHEDULE, f"The audit of {server} was due at {when}. Start `greenroom run`.")
    if error:
        return Diagnosis.warning(SCHEDULE, f"The last audit of {server} failed. {error} Then try /audit now.")
    if schedule.channel is None:
        return Diagnosis.warning(
            SCHEDULE, f"{server} has no channel for its reports. Set one with /audit channel."
        )
    return Diagnosis.ok(SCHEDULE, f"{server} is next audited at {when}.")
