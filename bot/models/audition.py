"""Let the chat model appraise only once it has shown that it can."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from persona_core import Appraisal, Appraiser, ModelAppraiser, ModelError, Scene

START_UP_SECONDS = 60
RETRY_SECONDS = 60
MAX_RETRIES = 30

log = logging.getLogger(__name__)


class AuditionedAppraiser:
    """The chat model where it passed its audition and gives an answer, and otherwise the classifier."""

    def __init__(self, model: ModelAppraiser, classifier: Appraiser) -> None:
        self.passed: bool | None = None
        self._model = model
        self._classifier = classifier

    async def appraise(self, scene: Scene) -> Appraisal:
        """Appraise the message. A failure of the chat model is not passed on."""
        if self.passed:
            try:
                return await self._model.appraise(scene)
            except ModelError as error:
                log.warning("The classifier appraised a message, because %s.", error)
        return await self._classifier.appraise(scene)

    @asynccontextmanager
    async def auditioning(self) -> AsyncIterator[None]:
        """Hold the audition now, and again in the background if the model could not be heard."""
        try:
            await asyncio.wait_for(self._audition(), START_UP_SECONDS)
        except (ModelError, TimeoutError) as error:
            log.warning("The classifier appraises for now, because %s.", str(error) or "the model is slow")
        retries = asyncio.create_task(self._retry())
        try:
            yield
        finally:
            retries.cancel()
            await asyncio.wait([retries])

    async def _audition(self) -> None:
        self.passed = await self._model.passes_audition()
        verdict = "passed its audition, and" if self.passed else "failed its audition, so the classifier"
        log.info("The chat model %s appraises messages.", verdict)

    async def _retry(self) -> None:
        for _ in range(MAX_RETRIES):
            if self.passed is not None:
                return
            await asyncio.sleep(RETRY_SECONDS)
            try:
                await self._audition()
            except ModelError as error:
                log.debug("The audition is put off again, because %s.", error)
