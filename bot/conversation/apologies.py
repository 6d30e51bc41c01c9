"""Say that a message will get no answer, without saying it for every message."""

from cachetools import TTLCache

from bot.events import Notice, Place, Stage
from bot.safety.telling import tell

TOO_BUSY = Notice("error", "The characters are too busy just now, so some messages will get no answer.")
CANNOT_STORE = Notice("error", "The bot cannot store messages just now, so the characters cannot answer.")
QUIET_SECONDS = 300
MAX_REMEMBERED = 20_000


class Apologies:
    """Everyone in a place reads a notice, so each is posted there once in a while."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._told: TTLCache[tuple[Place, Notice], bool] = TTLCache(MAX_REMEMBERED, QUIET_SECONDS)

    async def tell(self, place: Place, notice: Notice) -> tuple[Notice, ...]:
        """Post the notice, unless it was posted lately."""
        if (place, notice) in self._told:
            return ()
        self._told[place, notice] = True
        return await tell(self._stage, place, notice)
