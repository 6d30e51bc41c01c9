"""Why each reply is as it is."""

from datetime import datetime

from pydantic import BaseModel

from bot.storage.database import Database
from bot.storage.turns import OpenTurn
from persona_core import Appraisal, Defense, Reason, Standing
from persona_core.state import Step


class Account(BaseModel, frozen=True):
    """What went into a reply, and what its turn did to the state."""

    reasons: tuple[Reason, ...]
    defense: Defense | None
    appraisal: Appraisal | None
    standing: Standing
    model: str
    tokens_read: int
    tokens_written: int
    redone_for_safety: bool = False
    steered: bool = False
    pressed: bool = False
    retries: int = 0
    edited: bool = False
    locked: bool = False
    """A moderator edited it, so a member may only undo it."""
    step: Step | None = None
    stepped_at: datetime | None = None


class Accounts:
    """An account goes with its reply."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, reply: int) -> Account | None:
        """Give a reply's account. A greeting has none."""
        row = await self._database.first("SELECT account FROM accounts WHERE reply = ?", reply)
        return Account.model_validate_json(row[0]) if row else None

    async def put(self, reply: int, account: Account) -> None:
        """Store a reply's account."""
        await self._database.run("REPLACE INTO accounts VALUES (?, ?)", reply, account.model_dump_json())

    async def add_step(self, turn: OpenTurn, step: Step, now: datetime) -> None:
        """Record what a turn did to the state, so that it can be undone."""
        row = await self._database.first(
            "SELECT id FROM messages WHERE answers = ? AND character = ?", turn.message.id, turn.character
        )
        if row and (account := await self.get(row[0])):
            await self.put(row[0], account.model_copy(update={"step": step, "stepped_at": now}))
