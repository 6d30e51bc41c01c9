"""Act on a finding of drift: restore the character, accept the change, or undo either."""

from dataclasses import replace

from bot.audit.correction import Acceptance, Correction, Restoration
from bot.audit.finding import Finding
from bot.audit.reference import script
from bot.audit.sampling import as_context
from bot.errors import GreenroomError
from bot.events import Clock
from bot.storage import Storage
from bot.storage.characters import Character
from bot.storage.messages import Exchange


class Cure:
    """Each action takes effect from the next turn, and needs no model."""

    def __init__(self, storage: Storage, clock: Clock) -> None:
        self._storage = storage
        self._clock = clock

    async def restore(self, finding: Finding) -> None:
        """Re-anchor the character's context. A follow-up reading is owed afterwards."""
        async with self._storage.transaction():
            character = await self._correctable(finding)
            words = script(finding.language)
            replies = await self._storage.baselines.reference_replies(
                finding.revision, finding.chat_model, finding.manner
            )
            anchor = [
                Exchange(words.speaker, line, replies[line]) for line in words.anchor if line in replies
            ]
            position = await self._storage.messages.next_position(finding.place)
            lines = as_context(character.profile, anchor)
            restoration = Restoration(
                made_at=self._clock(),
                position=position,
                note_label=words.note,
                anchor=tuple(replace(line, position=position) for line in lines),
            )
            await self._storage.corrections.put(finding.number, restoration)

    async def accept(self, finding: Finding) -> None:
        """Move the baseline, in this channel only, to where the finding measured the character."""
        async with self._storage.transaction():
            await self._correctable(finding)
            earlier = await self._storage.corrections.acceptance(finding.place, finding.id)
            moved = earlier.shifts if earlier and earlier.baseline_key == finding.baseline_key else {}
            shifts = {
                name: moved.get(name, 0) + trait.shift + trait.share(trait.lately)
                for name, trait in finding.traits.items()
            }
            acceptance = Acceptance(made_at=self._clock(), baseline_key=finding.baseline_key, shifts=shifts)
            await self._storage.corrections.put(finding.number, acceptance)

    async def undo(self, finding: Finding) -> Correction:
        """Take back a finding's correction, and give it."""
        async with self._storage.transaction():
            correction = await self._storage.corrections.of_finding(finding.number)
            if correction is None:
                raise GreenroomError("Nothing was done about this finding, so there is nothing to undo.")
            await self._storage.corrections.remove(finding.number)
        return correction

    async def _correctable(self, finding: Finding) -> Character:
        if finding.verdict != "drifted":
            raise GreenroomError(f"This audit found no drift in {finding.name}.")
        if done := await self._storage.corrections.of_finding(finding.number):
            raise GreenroomError(f"This finding is settled already: it was {done.kind}. Undo that first.")
        character = await self._storage.characters.get(finding.server, finding.id)
        if character is None or character.revision != finding.revision:
            raise GreenroomError(f"{finding.name} was edited or removed after this audit. Audit again first.")
        if await self._storage.findings.is_superseded(finding.number):
            raise GreenroomError(f"{finding.name} has been audited again since. Act on the latest report.")
        return character
