"""Build the object graph from the settings."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from bot.audit.cure import Cure
from bot.audit.laboratory import Laboratory
from bot.audit.report import Reporter
from bot.cast import load_cast
from bot.commands.actor import Permissions
from bot.commands.audits import AuditCommands
from bot.commands.characters import CharacterCommands
from bot.commands.privacy import PrivacyCommands
from bot.commands.safety import SafetyCommands
from bot.conversation.assembly import assemble
from bot.conversation.conversations import Conversations
from bot.events import Clock, Stage, wall_clock
from bot.models.loading import Models, open_models
from bot.operations.vitals import Vitals
from bot.panel import Noticeboard
from bot.privacy.erasure import Erasure
from bot.privacy.retention import Retention
from bot.safety.house import Houses
from bot.settings import Settings
from bot.storage import Storage, open_storage
from bot.workshop.assembly import Workshop

# These bring in SciPy, which takes a second that a command without a model need not spend.
if TYPE_CHECKING:
    from bot.audit.auditor import Auditor
    from bot.audit.follow_up import FollowUps
    from bot.audit.service import AuditService
    from bot.commands.making import MakingCommands
    from bot.memory.assembly import LongMemory


@dataclass(frozen=True)
class App:
    """Everything that needs no model, so that most commands start at once."""

    settings: Settings
    clock: Clock
    storage: Storage
    houses: Houses
    permissions: Permissions
    reporter: Reporter
    cure: Cure
    characters: CharacterCommands
    workshop: Workshop
    audits: AuditCommands
    safety: SafetyCommands
    erasure: Erasure
    privacy: PrivacyCommands
    retention: Retention

    @asynccontextmanager
    async def with_models(
        self, *, chat: bool = True, show_progress: bool = False
    ) -> AsyncIterator["Theatre"]:
        """Load the models. Without chat nothing is appraised or checked, so no classifier is loaded."""
        from bot.audit.auditor import Auditor
        from bot.audit.follow_up import FollowUps
        from bot.memory.assembly import open_memory

        async with (
            open_models(self.settings, chat=chat) as models,
            self.workshop.with_models(models) as making,
            open_memory(self.storage, models, chat=chat) as memory,
        ):
            laboratory = Laboratory(self.settings, models, show_progress=show_progress)
            auditor = Auditor(self.storage, models.engine, laboratory, self.clock, memory.recall)
            follow_ups = FollowUps(self.storage, auditor, laboratory)
            yield Theatre(self, models, laboratory, auditor, follow_ups, making, memory)


@dataclass(frozen=True)
class Theatre:
    """Everything that needs a model. Platforms share it."""

    app: App
    models: Models
    laboratory: Laboratory
    auditor: "Auditor"
    follow_ups: "FollowUps"
    making: "MakingCommands"
    memory: "LongMemory"
    vitals: Vitals = field(default_factory=Vitals)

    def conversations(self, stage: Stage) -> Conversations:
        """Hold conversations on a platform."""
        return assemble(self.app.houses, self.models, self.memory, stage, self.vitals)

    def audit_service(self, platform: str, board: Noticeboard) -> "AuditService":
        """Audit a platform's servers."""
        from bot.audit.service import AuditService

        app = self.app
        return AuditService(
            platform, board, app.storage, self.auditor, app.reporter, app.cure, self.follow_ups, app.clock
        )


@asynccontextmanager
async def open_app(settings: Settings, clock: Clock = wall_clock) -> AsyncIterator[App]:
    """Open the database and load the cast."""
    async with open_storage(settings.database_path, settings.database_key) as storage:
        zone = settings.timezone
        await load_cast(storage, settings.own_characters_dir, clock())
        permissions = Permissions(settings.moderator_roles)
        erasure, houses = Erasure(storage), Houses(storage, settings, clock)
        reporter, cure = Reporter(storage, houses, zone), Cure(storage, clock)
        characters = CharacterCommands(storage, permissions, clock, zone)
        yield App(
            settings,
            clock,
            storage,
            houses,
            permissions,
            reporter,
            cure,
            characters,
            workshop=Workshop(settings, characters),
            audits=AuditCommands(storage, permissions, reporter, cure, clock, zone),
            safety=SafetyCommands(houses, permissions),
            erasure=erasure,
            privacy=PrivacyCommands(storage, erasure, settings),
            retention=Retention(storage, clock, settings.retention_days, settings.database_path),
        )
