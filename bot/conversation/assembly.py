"""Put a platform's conversations together."""

from bot.conversation.apologies import Apologies
from bot.conversation.controls import Controls
from bot.conversation.conversations import Conversations
from bot.conversation.director import Director
from bot.conversation.intake import Intake
from bot.conversation.turn_taker import TurnTaker
from bot.conversation.writer import Writer
from bot.events import Stage
from bot.memory.assembly import LongMemory
from bot.models.loading import Models
from bot.operations.vitals import Vitals
from bot.safety.house import Houses
from bot.safety.screener import Screener


def assemble(
    houses: Houses, models: Models, memory: LongMemory, stage: Stage, vitals: Vitals
) -> Conversations:
    """Join the intake, the safeguards and the turns."""
    storage, clock, settings = houses.storage, houses.clock, houses.settings
    writer = Writer(storage, models, memory.recall, streams=settings.streaming and stage.streams)
    apologies = Apologies(stage)
    return Conversations(
        Intake(storage, Director(storage, clock), clock, settings.direct_messages),
        Screener(houses, models.detector, stage),
        TurnTaker(houses, models, writer, stage, apologies),
        Controls(houses, writer, models.detector, stage),
        memory,
        stage,
        apologies,
        vitals,
    )
