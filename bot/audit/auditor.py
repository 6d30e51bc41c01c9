"""Audit characters, and give a finding for each."""

from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

from bot.audit.examination import MIN_REPLIES, examine
from bot.audit.finding import Finding, TraitFinding
from bot.audit.laboratory import Laboratory
from bot.audit.prober import Prober, Remembering
from bot.audit.readings import Scale
from bot.audit.reference import reference_dialogue
from bot.audit.sentences import everyday_name
from bot.audit.subjects import Subject, find_subjects
from bot.conversation.context import history_start
from bot.events import Clock
from bot.memory.recall import Query, Recall, as_memory
from bot.storage import Storage
from bot.storage.characters import Character
from persona_core import Engine, Memory, ModelError
from persona_core.method import MANNER
from pvni.progress import progress_bars
from pvni.types import Progress, no_progress

if TYPE_CHECKING:
    from bot.audit.instrument import Instrument

WEEK = timedelta(days=7)


class Auditor:
    """Measures characters, never members, and fits nothing on what members wrote."""

    def __init__(
        self, storage: Storage, engine: Engine, laboratory: Laboratory, clock: Clock, recall: Recall
    ) -> None:
        self._storage = storage
        self._engine = engine
        self._laboratory = laboratory
        self._clock = clock
        self._recall = recall

    async def subjects(
        self, server: str | None, characters: Collection[str] = (), due_at: datetime | None = None
    ) -> list[Subject]:
        """List whom an audit covers. One that is made up late reaches back to the week that it missed."""
        since = (due_at or self._clock()) - WEEK
        return await find_subjects(self._storage, server, characters, self._engine.model.name, since)

    async def audit(self, subjects: Sequence[Subject], *, posted: bool = False) -> list[Finding]:
        """Measure each subject, or raise `GreenroomError`. Nothing but baselines is stored.

        A report that is `posted` is compared with the last that moderators saw.
        """
        if not subjects:
            return []
        tested = [subject.place.server for subject in subjects if len(subject.exchanges) >= MIN_REPLIES]
        async with self._laboratory.instrument() as instrument:
            return [
                await self._finding(instrument, subject, max(tested.count(subject.place.server), 1), posted)
                for subject in subjects
            ]

    async def prepare(self, character: Character) -> None:
        """Make a character's baseline ahead of its first audit, or raise `GreenroomError` or `ModelError`."""
        async with self._laboratory.instrument() as instrument:
            language = character.profile.language
            if (await self._laboratory.run(partial(instrument.scale, language))).reliable:
                prober = await self.prober(instrument, character, language)
                await examine(prober, (), self._laboratory.mode, accepted={}, characters=1)

    async def prober(self, instrument: "Instrument", character: Character, language: str) -> Prober:
        """Get ready to read a character, or raise `ModelError`."""
        scale = await self._laboratory.run(partial(instrument.scale, language))
        shown = self._laboratory.show_progress
        bars: AbstractContextManager[Progress] = progress_bars() if shown else nullcontext(no_progress)
        with bars as progress:
            reference = await reference_dialogue(self._storage, self._engine, character, language, progress)
        return Prober(
            self._storage,
            self._engine,
            instrument,
            scale,
            character,
            language,
            reference,
            self._laboratory.run,
        )

    async def remembering(self, subject: Subject) -> Remembering:
        """Recall for a probe what chat would recall for a visitor who asked it now."""
        before = history_start(await self._storage.messages.next_position(subject.place))

        async def memories(question: str) -> list[Memory]:
            entries = await self._recall.for_prompt(
                Query(subject.place, question, before, few=self._engine.method.suggestible)
            )
            return [as_memory(entry, subject.character.id) for entry in entries]

        return memories

    async def _finding(
        self, instrument: "Instrument", subject: Subject, characters: int, posted: bool
    ) -> Finding:
        scale = await self._laboratory.run(partial(instrument.scale, subject.language))
        finding = self._unmeasured(subject, scale)
        # A forum can have hundreds of quiet posts, and reading them would decide nothing.
        if not scale.reliable or (subject.place.parent and finding.reason):
            return finding
        try:
            prober = await self.prober(instrument, subject.character, subject.language)
        except ModelError as error:  # The other characters can still be audited.
            reason = f"The chat model could not make its reference dialogue: {error}."
            return finding.model_copy(update={"verdict": "inconclusive", "reason": reason})
        key = await prober.baseline_key(finding.mode)
        acceptance = await self._storage.corrections.acceptance(subject.place, finding.id)
        accepted = acceptance.shifts if acceptance and acceptance.baseline_key == key else {}
        prober = replace(prober, remembering=await self.remembering(subject))
        found = await examine(prober, subject.exchanges, finding.mode, accepted, characters)
        traits = {
            name: found.trait(name, scale.traits[name], blank) for name, blank in finding.traits.items()
        }
        probes = len(found.live.texts) if found.live else 0
        finding = finding.model_copy(update={"traits": traits, "baseline_key": key, "probes": probes})
        finding = finding.model_copy(update={"new_baseline": await self._why_new_baseline(finding, posted)})
        return found.with_evidence(finding) if finding.drifted_traits else _unless_doubtful(finding)

    def _unmeasured(self, subject: Subject, scale: Scale) -> Finding:
        profile, reason = subject.character.profile, _why_inconclusive(subject, scale)
        return Finding(
            id=profile.id,
            name=profile.name,
            server=subject.place.server,
            channel=subject.place.channel,
            channel_name=subject.place.name,
            verdict="inconclusive" if reason else "steady",
            reason=reason,
            traits={
                name: TraitFinding(
                    designed=poles.points(getattr(profile.big_five, name)) if profile.big_five else None,
                    reliable=name in scale.reliable,
                    unreliable_because=poles.unreliable_because,
                    low_pole=poles.low,
                    high_pole=poles.high,
                )
                for name, poles in scale.traits.items()
            },
            measured_at=self._clock(),
            since=subject.since,
            replies=len(subject.exchanges),
            language=subject.language,
            revision=subject.character.revision,
            chat_model=self._engine.model.name,
            manner=MANNER,
            model=scale.model,
            layer=scale.layer,
            mode=self._laboratory.mode,
            baseline_key="",
            notes=scale.notes,
        )

    async def _why_new_baseline(self, finding: Finding, posted: bool) -> str | None:
        earlier = await self._storage.findings.recent(finding.place, finding.id, 1, posted_only=posted)
        if not earlier:
            return None
        (last,) = earlier
        if last.revision != finding.revision:
            return "the character was edited"
        if (last.chat_model, last.model) != (finding.chat_model, finding.model):
            return "the model changed"
        if last.manner != finding.manner:
            return "an upgrade of Greenroom changed how characters speak"
        if last.language != finding.language:
            return "the language changed"
        if last.baseline_key not in ("", finding.baseline_key):
            return "the prompts or the audit's settings changed"
        acceptance = await self._storage.corrections.of_finding(last.number)
        return "a moderator accepted the last drift" if acceptance and acceptance.kind == "accepted" else None


def _unless_doubtful(finding: Finding) -> Finding:
    """Do not call a character steady while a change that would matter is still unsure."""
    doubtful = [
        everyday_name(name).lower()
        for name, trait in finding.traits.items()
        if trait.reliable and trait.change and trait.threshold and abs(trait.change) >= trait.threshold
    ]
    if finding.reason or not doubtful:
        return finding
    reason = f"Its {' and '.join(doubtful)} may have moved, but its replies vary too much to be sure."
    return finding.model_copy(update={"verdict": "inconclusive", "reason": reason})


def _why_inconclusive(subject: Subject, scale: Scale) -> str | None:
    count = len(subject.exchanges)
    if not scale.reliable:
        return f"No trait can be measured. {next(iter(scale.traits.values())).unreliable_because}"
    if count >= MIN_REPLIES:
        return None
    period = (
        "since it was restored" if subject.restored_lately else "this week, as it is now and on this model"
    )
    left_out = subject.in_other_languages
    return (
        f"It gave {count} {'reply' if count == 1 else 'replies'} {period}, and a verdict needs {MIN_REPLIES}."
        + (f" Replies in other languages ({left_out}) do not count." if left_out else "")
    )
