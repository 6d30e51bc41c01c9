"""Keep nothing longer than the operator has allowed."""

import asyncio
import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from bot.events import Clock
from bot.storage import Storage
from bot.storage.backup import UPGRADE_BACKUPS_KEPT, remove_upgrade_backups

log = logging.getLogger(__name__)

SWEEP_SECONDS = 3600
SWEEPS_PER_REBUILD = 24
LONGEST_STEP = timedelta(hours=3)
# Time to bring back a character that was dismissed by mistake.
VACANT_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Retention:
    """With `days` at 0, messages are kept for as long as their channel hosts a character."""

    storage: Storage
    clock: Clock
    days: int
    database_path: Path

    async def run(self) -> None:
        """Sweep now and every hour, until cancelled. Rebuilding holds up all else, so it is daily."""
        now = self.clock()
        for sweeps in count():
            try:
                # A clock that has jumped ahead is believed only slowly, so there is time to set it right.
                now = min(self.clock(), now + LONGEST_STEP)
                await self._delete_old(now)
                await self.storage.erasures.scrub(rebuild=sweeps % SWEEPS_PER_REBUILD == 0)
            except Exception:
                log.exception("Old messages could not be deleted. The next try is in an hour")
            await asyncio.sleep(SWEEP_SECONDS)

    async def sweep(self) -> None:
        """Delete what is too old, and take it off the disk."""
        await self.storage.erasures.scrub(rebuild=await self._delete_old(self.clock()) > 0)

    async def _delete_old(self, now: datetime) -> int:
        expiry = self.storage.expiry
        await asyncio.to_thread(remove_upgrade_backups, self.database_path, now - UPGRADE_BACKUPS_KEPT)
        await self.storage.wellbeing.expire(now)
        await self.storage.drafts.drop_expired(now)
        deleted = await expiry.delete_vacant(now - VACANT_FOR)
        if self.days:
            deleted += await expiry.delete_older_than(now - timedelta(days=self.days))
        return deleted
