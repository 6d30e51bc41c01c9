"""All SQL."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from pydantic import SecretStr

from bot.storage.accounts import Accounts
from bot.storage.baseline_queue import BaselineQueue
from bot.storage.baselines import Baselines
from bot.storage.characters import Characters
from bot.storage.corrections import Corrections
from bot.storage.database import Database, open_database
from bot.storage.disclosures import Disclosures
from bot.storage.dossiers import Dossiers
from bot.storage.drafts import Drafts
from bot.storage.erasures import Erasures
from bot.storage.expiry import Expiry
from bot.storage.findings import Findings
from bot.storage.hostings import Hostings
from bot.storage.house_rules import HouseRules
from bot.storage.memories import Memories
from bot.storage.messages import Messages
from bot.storage.optouts import Optouts
from bot.storage.overheard import Overheard
from bot.storage.personas import Personas
from bot.storage.presences import Presences
from bot.storage.replies import Replies
from bot.storage.reviews import Reviews
from bot.storage.runs import Runs
from bot.storage.scenes import Scenes
from bot.storage.schedules import Schedules
from bot.storage.screenings import Screenings
from bot.storage.standings import Standings
from bot.storage.tallies import Tallies
from bot.storage.turns import Turns
from bot.storage.versions import Versions
from bot.storage.wellbeing import Wellbeing


class Storage:
    """The database, by subject. Calls inside `transaction()` take effect together or not at all."""

    def __init__(self, database: Database) -> None:
        self.transaction = database.transaction
        self.characters = Characters(database)
        self.hostings = Hostings(database)
        self.messages = Messages(database)
        self.replies = Replies(database)
        self.accounts = Accounts(database)
        self.memories = Memories(database)
        self.scenes = Scenes(database)
        self.personas = Personas(database)
        self.turns = Turns(database)
        self.standings = Standings(database)
        self.disclosures = Disclosures(database)
        self.schedules = Schedules(database)
        self.runs = Runs(database)
        self.findings = Findings(database)
        self.baselines = Baselines(database)
        self.corrections = Corrections(database)
        self.versions = Versions(database)
        self.drafts = Drafts(database)
        self.baseline_queue = BaselineQueue(database)
        self.erasures = Erasures(database)
        self.optouts = Optouts(database)
        self.overheard = Overheard(database)
        self.presences = Presences(database)
        self.house_rules = HouseRules(database)
        self.reviews = Reviews(database)
        self.screenings = Screenings(database)
        self.tallies = Tallies(database)
        self.wellbeing = Wellbeing(database)
        self.expiry = Expiry(database)
        self.dossiers = Dossiers(database)


@asynccontextmanager
async def open_storage(path: Path, key: SecretStr | None = None) -> AsyncIterator[Storage]:
    """Open the database, creating or upgrading it."""
    async with open_database(path, key) as database:
        yield Storage(database)
