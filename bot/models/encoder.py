"""Turn short texts of any language into vectors."""

from collections.abc import Sequence

import torch
from transformers import AutoModel, AutoTokenizer

from pvni.loading import explained_failure

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_TOKENS = 128
BATCH_TEXTS = 64


class SentenceEncoder:
    """A sentence-transformers model with mean pooling. It is small, and stays on the CPU."""

    def __init__(self, name: str = ENCODER) -> None:
        self.name = name
        with explained_failure(name):
            self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self._model = AutoModel.from_pretrained(name, dtype=torch.float32, trust_remote_code=False).eval()

    @torch.no_grad()
    def encode(self, texts: Sequence[str]) -> torch.Tensor:
        """Give one row of unit length for each text."""
        # Texts of like length share a batch, which saves padding.
        order = torch.tensor([len(text.encode(errors="replace")) for text in texts]).argsort()
        rows = [self._encode_batch([texts[index] for index in batch]) for batch in order.split(BATCH_TEXTS)]
        return torch.cat(rows)[order.argsort()]

    def _encode_batch(self, texts: list[str]) -> torch.Tensor:
        # The vocabulary is cased, and breaks shouted words into letters.
        plain = [text.lower().encode(errors="replace").decode() for text in texts]
        inputs = self._tokenizer(
            plain, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        )
        hidden = self._model(**inputs).last_hidden_state
        return torch.nn.functional.normalize((hidden * inputs["attention_mask"][..., None]).sum(dim=1))
