"""Give memory its vectors, from the encoder that the classifiers use."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from bot.errors import GreenroomError
from bot.models.gathering import Gatherer
from pvni.types import PvniError

if TYPE_CHECKING:
    from bot.memory.meanings import Vectors
    from bot.models.encoder import SentenceEncoder


class SharedEmbedder:
    """Asks for the encoder only when there is something to read, which a young channel's audit never has."""

    def __init__(self, encoder: Callable[[], "SentenceEncoder"]) -> None:
        self._encoder = encoder
        self._gatherer = Gatherer(self._embed, "embedder")

    async def close(self) -> None:
        """Wait for the thread to end."""
        await self._gatherer.close()

    async def embed(self, texts: Sequence[str]) -> "Vectors":
        """Give one row of unit length for each text."""
        try:
            return np.stack(await self._gatherer.rows(texts))
        except PvniError as error:
            raise GreenroomError(str(error)) from error

    def _embed(self, texts: Sequence[str]) -> list["Vectors"]:
        from bot.models.classifier import memory_vectors

        return list(memory_vectors(self._encoder(), texts).numpy())
