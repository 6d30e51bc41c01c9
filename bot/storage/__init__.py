"""All SQL."""

from bot.storage.baselines import Baselines
from bot.storage.characters import Characters
from bot.storage.corrections import Corrections
from bot.storage.database import Database
from bot.storage.disclosures import Disclosures
from bot.storage.findings import Findings
from bot.storage.hostings import Hostings
from bot.storage.messages import Messages
from bot.storage.runs import Runs
from bot.storage.schedules import Schedules
from bot.storage.standings import Standings
from bot.storage.turns import Turns


class Storage:
    """The database, by subject. Calls inside `transaction()` take effect together or not at all."""

    def __init__(self, database: Database) -> None:
        self.transaction = database.transaction
        self.characters = Characters(database)
        self.hostings = Hostings(database)
        self.messages = Messages(database)
        self.turns = Turns(database)
        self.standings = Standings(database)
        self.disclosures = Disclosures(database)
        self.schedules = Schedules(database)
        self.runs = Runs(database)
        self.findings = Findings(database)
        self.baselines = Baselines(database)
        self.corrections = Corrections(database)
