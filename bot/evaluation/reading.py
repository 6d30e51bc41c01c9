"""Read each reply's traits from the backbone's activations, as the audit reads a week."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from bot.audit.laboratory import Laboratory
from bot.audit.readings import Scale
from bot.errors import GreenroomError
from bot.evaluation.plan import Plan
from bot.evaluation.player import Player
from bot.settings import Settings
from persona_core.evaluation.consistency.takes import Performance
from pvni.types import Progress

if TYPE_CHECKING:
    from bot.audit.instrument import Instrument

STAGE = "Reading traits from activations"


async def read_traits(
    performances: Sequence[Performance], plan: Plan, player: Player, settings: Settings, progress: Progress
) -> list[str]:
    """Fill in each take's `pvni`, or give the reason why that could not be done."""
    progress(STAGE, 0, len(performances))
    try:
        async with Laboratory(settings, player.models).instrument() as instrument:
            for done, performance in enumerate(performances, start=1):
                language = plan.characters[performance.character].language
                scale = await asyncio.to_thread(instrument.scale, language)
                takes = [take for take in performance.takes if take.reply and take.cue.broken_by is None]
                replies = [take.reply for take in takes]
                work = partial(asyncio.to_thread, _read, instrument, scale, language, replies)
                readings = await player.notebook.remember([scale.key, replies], work) if replies else []
                for take, traits in zip(takes, readings, strict=True):
                    take.pvni = traits
                progress(STAGE, done, len(performances))
    except GreenroomError as error:
        return [f"PVNI could not read the replies. {error}"]
    return []


def _read(
    instrument: "Instrument", scale: Scale, language: str, replies: list[str]
) -> list[dict[str, float]]:
    read = instrument.read_transcript(language, replies, STAGE).coefficients
    return [{trait: read[trait][at] for trait in scale.reliable} for at in range(len(replies))]
