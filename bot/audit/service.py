"""Run each server's audits when they are due, and post each report once."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta

from bot.audit.auditor import Auditor
from bot.audit.cure import Cure
from bot.audit.follow_up import FollowUps
from bot.audit.report import Reporter, correction_panel
from bot.errors import GreenroomError
from bot.events import Clock, DeliveryError, Place
from bot.panel import Noticeboard, Panel
from bot.storage import Storage
from bot.storage.runs import Run, RunStage
from persona_core import ModelError

log = logging.getLogger(__name__)

TICK_SECONDS = 5
# An audit that is further off was planned while the clock was wrong.
LONGEST_WAIT = timedelta(days=8)
MAX_STARTS = 3
MAX_DELIVERIES = 4
DELIVERY_RETRY_SECONDS = 20


@dataclass
class AuditService:
    """All that is owed is in the database, so a restart picks it up. It serves one platform."""

    platform: str
    board: Noticeboard
    storage: Storage
    auditor: Auditor
    reporter: Reporter
    cure: Cure
    follow_ups: FollowUps
    clock: Clock

    async def run(self) -> None:
        """Serve until cancelled."""
        while True:
            try:
                await self.catch_up()
            except Exception:
                log.exception("The audit service met a fault, and will try again")
            # A scheduler's interval would stall for as long as the wall clock was set back.
            await asyncio.sleep(TICK_SECONDS)

    async def catch_up(self) -> None:
        """Do everything that is owed."""
        await self._queue_due_runs()
        for run in await self.storage.runs.at_stage(self.platform, RunStage.MEASURED):
            await self._deliver(run)
        for run in await self.storage.runs.at_stage(self.platform, RunStage.WAITING):
            await self._deliver(await self._measure(run))
        for server, number in await self.storage.corrections.awaiting_follow_up(self.platform):
            await self._follow_up(server, number)
        # One at a time, so that an audit never waits for a long queue of them.
        for server, character in (await self.storage.baseline_queue.waiting(self.platform))[:1]:
            await self._prepare(server, character)

    async def _queue_due_runs(self) -> None:
        """However many audits a server missed, it gets one."""
        now = self.clock()
        async with self.storage.transaction():
            for stranded in await self.storage.schedules.due_after(self.platform, now + LONGEST_WAIT):
                await self.storage.schedules.put(stranded.planned_from(now))
        for due in await self.storage.schedules.due(self.platform, now):
            async with self.storage.transaction():
                schedule = await self.storage.schedules.get(due.server)
                if schedule and schedule.next_at and schedule.next_at <= now:
                    await self.storage.schedules.put(schedule.planned_from(now))
                    if await self.storage.hostings.of_server(schedule.server):
                        await self.storage.runs.request(schedule.server, schedule.next_at)

    async def _measure(self, run: Run) -> Run:
        findings, error = [], None
        try:
            if run.attempts >= MAX_STARTS:
                raise GreenroomError(f"The bot stopped {MAX_STARTS} times during it. It may lack memory.")
            run = await self.storage.runs.save(replace(run, attempts=run.attempts + 1))
            subjects = await self.auditor.subjects(run.server, due_at=run.due_at)
            findings = await self.auditor.audit(subjects, posted=True)
        except GreenroomError as failure:
            log.warning("The audit of %s failed: %s", run.server, failure)
            error = str(failure)
        except Exception as fault:
            log.exception("The audit of %s failed", run.server)
            error = f"The bot met an internal error ({type(fault).__name__}). Its log has the details."
        async with self.storage.transaction():
            schedule = await self.storage.schedules.get(run.server)
            for finding in findings:
                stored = await self.storage.findings.add(finding, run.id)
                if schedule and schedule.auto_restore and stored.verdict == "drifted":
                    with suppress(GreenroomError):  # It was edited meanwhile, so it starts afresh anyway.
                        await self.cure.restore(stored)
            return await self.storage.runs.save(replace(run, stage=RunStage.MEASURED, error=error))

    async def _deliver(self, run: Run) -> None:
        """Count each part before sending it: after a crash, `/audit latest` has it, and nothing repeats."""
        runs = self.storage.runs
        if place := await self._report_channel(run.server):
            panels = await self.reporter.of_run(run)
            for part in range(run.parts_posted, len(panels)):
                run = await runs.save(replace(run, parts_posted=part + 1))
                if not await self._pin_up(place, panels[part], f"audit-{run.id}-{part}"):
                    break
        await runs.save(replace(run, stage=RunStage.DONE))

    async def _follow_up(self, server: str, number: int) -> None:
        finding = await self.storage.findings.get(server, number)
        restoration = await self.follow_ups.check(finding) if finding else None
        if finding and restoration and (place := await self._report_channel(server)):
            key = f"check-{number}-{restoration.made_at:%H%M%S}"
            await self._pin_up(place, correction_panel(finding, restoration), key)

    async def _prepare(self, server: str, character: str) -> None:
        """Try once. Whatever is missing of a baseline, the first audit makes."""
        await self.storage.baseline_queue.remove(server, character)
        try:
            if found := await self.storage.characters.get(server, character):
                await self.auditor.prepare(found)
        except (GreenroomError, ModelError) as error:
            log.warning("The baseline of %s waits for its first audit: %s", character, error)

    async def _pin_up(self, place: Place, panel: Panel, key: str) -> bool:
        for attempt in range(MAX_DELIVERIES):
            await asyncio.sleep(DELIVERY_RETRY_SECONDS if attempt else 0)
            try:
                await self.board.pin_up(place, panel, key)
            except DeliveryError as error:
                log.warning("A report did not reach %s/%s: %s", place.server, place.channel, error)
            else:
                return True
        return False

    async def _report_channel(self, server: str) -> Place | None:
        schedule = await self.storage.schedules.get(server)
        return Place(server, schedule.channel) if schedule and schedule.channel else None
