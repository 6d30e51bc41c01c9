"""Store a message with the work that it is owed, before any of that work begins."""

from dataclasses import dataclass, replace

from bot.conversation.director import Director
from bot.events import Clock, Incoming, Place
from bot.storage import Storage
from bot.storage.messages import Said
from bot.storage.screenings import Screening
from bot.storage.turns import OpenTurn

# A message that is too long to answer is still read for a crisis, this far in from each end.
READ_FROM_EACH_END = 6000


@dataclass(frozen=True)
class Intake:
    """It waits for the database alone, so a platform can wait for it."""

    storage: Storage
    director: Director
    clock: Clock
    direct_messages: bool

    async def admit(self, incoming: Incoming) -> Screening | Incoming | None:
        """Store a message. If it may not be stored, give it back only where it speaks to the bot."""
        storage, place = self.storage, incoming.place
        mentions_bot = incoming.mentions_bot or place.is_direct
        incoming = replace(incoming, text=_bounded(incoming.text), mentions_bot=mentions_bot)
        present = await storage.hostings.present(place)
        if not present or (place.is_direct and not self.direct_messages):
            return incoming if mentions_bot else None
        if await storage.messages.posted_as(place, incoming.id):
            return None
        chosen = await self.director.who_answers(incoming, present)
        alias = incoming.alias or (await storage.personas.get(place.server, incoming.member)).name or None
        async with storage.transaction():
            if await self._is_left_out(place, incoming.member):
                return incoming if chosen else None
            await storage.hostings.remember(place)
            message = await storage.messages.add_incoming(
                replace(incoming, text="", alias=alias), self.clock()
            )
            for character in chosen:
                await storage.turns.open(OpenTurn(place, message, character))
            return await storage.screenings.open(place, replace(message, text=incoming.text))

    async def is_addressed(self, incoming: Incoming) -> bool:
        """Tell whether a character would answer a message, and store nothing."""
        present = await self.storage.hostings.present(incoming.place)
        return bool(present and await self.director.who_answers(incoming, present))

    async def admit_edit(self, place: Place, said: Said, text: str) -> Screening | None:
        """Store a message's new text, to be checked. Where that may not be stored, the old text goes."""
        storage = self.storage
        async with storage.transaction():
            left_out = await self._is_left_out(place, said.member or "")
            if text.strip() and not left_out and await storage.messages.get(said.id):
                return await storage.screenings.open(place, replace(said, text=_bounded(text)), is_edit=True)
            await storage.messages.remove(said.id)
            return None

    async def _is_left_out(self, place: Place, member: str) -> bool:
        storage, server = self.storage, place.server
        return await storage.optouts.has(server, member) or await storage.house_rules.is_blocked(
            server, member
        )


def _bounded(text: str) -> str:
    if len(text) <= 2 * READ_FROM_EACH_END:
        return text
    return f"{text[:READ_FROM_EACH_END]}\n{text[-READ_FROM_EACH_END:]}"
