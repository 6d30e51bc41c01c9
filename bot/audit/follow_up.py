"""Check a restoration, and on the embedded model steer away what re-anchoring left."""

import asyncio
import logging
import math
from collections.abc import Mapping, Sequence
from functools import partial
from operator import add

from bot.audit.auditor import Auditor
from bot.audit.correction import FollowUp, Push, Restoration
from bot.audit.finding import Finding
from bot.audit.laboratory import Laboratory
from bot.audit.prober import Prober
from bot.audit.readings import Reading
from bot.audit.recovery import NOTICEABLE, Ratings, conclude
from bot.audit.reference import script, visit
from bot.audit.sampling import CONTEXT_EXCHANGES, Context, as_context
from bot.audit.subjects import MAX_EXCHANGES
from bot.errors import GreenroomError
from bot.storage import Storage
from persona_core import ModelError

log = logging.getLogger(__name__)

# In lengths of the persona vector, over all traits together. Stronger pushes cost coherence.
MAX_STRENGTH = 1.0


class FollowUps:
    """Reads the latest context with and without the restoration, and has the judge rate both."""

    def __init__(self, storage: Storage, auditor: Auditor, laboratory: Laboratory) -> None:
        self._storage = storage
        self._auditor = auditor
        self._laboratory = laboratory

    async def check(self, finding: Finding) -> Restoration | None:
        """Store and give the checked restoration, or None if it has been undone."""
        corrections = self._storage.corrections
        restoration = await corrections.of_finding(finding.number)
        if not isinstance(restoration, Restoration):
            return None
        try:
            push, follow_up = await self._measure(finding, restoration)
        except (GreenroomError, ModelError) as error:
            push, follow_up = None, FollowUp(trait=finding.drifted_traits[0], error=str(error))
        except Exception:
            log.exception("The follow-up of finding %d failed", finding.number)
            push, follow_up = None, FollowUp(trait=finding.drifted_traits[0], error="an internal error")
        checked = restoration.model_copy(update={"push": push, "follow_up": follow_up})
        async with self._storage.transaction():
            if await corrections.of_finding(finding.number) != restoration:
                return None
            await corrections.put(finding.number, checked)
        return checked

    async def _measure(self, finding: Finding, restoration: Restoration) -> tuple[Push | None, FollowUp]:
        character = await self._storage.characters.get(finding.server, finding.id)
        if character is None or character.revision != finding.revision:
            raise GreenroomError("the character was edited or removed first")
        said = await self._storage.messages.exchanges(
            finding.place, character, finding.chat_model, finding.since, MAX_EXCHANGES, finding.manner
        )
        latest = [exchange for exchange in said if exchange.position < restoration.position][
            -CONTEXT_EXCHANGES:
        ]
        context, push = as_context(character.profile, latest), None
        anchored = restoration.reanchored(context)
        async with self._laboratory.instrument() as instrument:
            prober = await self._auditor.prober(instrument, character, finding.language)
            if await prober.baseline_key(self._laboratory.mode) != finding.baseline_key:
                raise GreenroomError("the model or the audit's settings changed first")
            if finding.mode == "same":
                readings = await _probe(prober, context, anchored)
            else:
                before = await prober.transcript([exchange.reply for exchange in latest])
                readings = [await prober.reference_transcript(), before, await _replies_in(prober, anchored)]
            strengths = _strengths(finding, readings[0], readings[2])
            if strengths and self._laboratory.can_steer:
                steered = await prober.live([anchored], strengths=strengths)
                if _distance(finding, readings[0], steered) < _distance(finding, readings[0], readings[2]):
                    push, readings[2] = await _push(prober, strengths), steered
            ratings = await self._rate(prober, finding, readings)
            follow_up = conclude(finding, readings, ratings)
            if follow_up.unclear and finding.mode == "same" and prober.looks_available > 1:
                more = await _probe(prober, context, anchored, look=1, push=push)
                more_ratings = await self._rate(prober, finding, more)
                follow_up = conclude(finding, [*map(add, readings, more)], [*map(add, ratings, more_ratings)])
        return push, follow_up

    async def _rate(self, prober: Prober, finding: Finding, readings: Sequence[Reading]) -> Sequence[Ratings]:
        texts, trait = [reading.texts for reading in readings], finding.drifted_traits[0]
        return await self._laboratory.run(partial(prober.instrument.judge, finding.language, trait, texts))


async def _probe(
    prober: Prober, context: Context, anchored: Context, look: int = 0, push: Push | None = None
) -> list[Reading]:
    """Put one batch of questions at baseline, before restoring and after."""
    return [
        await prober.baseline(look),
        await prober.live([context], look),
        await prober.live([anchored], look, push.strengths if push else None),
    ]


async def _replies_in(prober: Prober, context: Context) -> Reading:
    """Have the chat model itself answer the reference lines, since an observer cannot stand in for it."""
    replies = [
        await prober.engine.speak(visit(prober.character.profile, prober.language, context, line, number))
        for number, line in enumerate(script(prober.language).lines)
    ]
    return await prober.transcript(replies)


def _strengths(finding: Finding, baseline: Reading, anchored: Reading) -> dict[str, float]:
    """Push each drifted trait back by what is left of its drift, within the bound, and never along it."""
    left = {trait: baseline.mean(trait) - anchored.mean(trait) for trait in finding.drifted_traits}
    left = {
        trait: gap
        for trait, gap in left.items()
        if abs(gap) >= NOTICEABLE and gap * finding.traits[trait].shift < 0
    }
    excess = max(sum(map(abs, left.values())) / MAX_STRENGTH, 1)
    return {trait: gap / excess for trait, gap in left.items()}


def _distance(finding: Finding, baseline: Reading, reading: Reading) -> float:
    """Measure over every reliable trait, since a push on one can move another."""
    reliable = (name for name, trait in finding.traits.items() if trait.reliable)
    return math.hypot(*(reading.mean(name) - baseline.mean(name) for name in reliable))


async def _push(prober: Prober, strengths: Mapping[str, float]) -> Push:
    return Push(
        revision=prober.character.revision,
        model=prober.scale.model,
        layer=prober.scale.layer,
        strengths=dict(strengths),
        vector=await asyncio.to_thread(prober.instrument.direction, prober.language, strengths),
    )
