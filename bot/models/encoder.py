"""Turn short texts of any language into vectors."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

import torch
from transformers import AutoModel, AutoTokenizer

from bot.models.unpadded import join_projections, layer_states
from pvni.loading import explained_failure
from pvni.packing import pack

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_TOKENS = 128
BATCH_TEXTS = 32
REMEMBERED_TEXTS = 4096
# The last layer knows a text's topic. Earlier ones keep more of who says what about whom.
LAYERS = (3, 6, 9, 12)


class _HalfTable(torch.nn.Module):
    """The vocabulary's vectors in 16 bits. They are four fifths of the model."""

    def __init__(self, table: torch.nn.Embedding) -> None:
        super().__init__()
        self.weight = table.weight.detach().half()

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.weight[tokens].float()


class SentenceEncoder:
    """A small sentence-transformers model on the CPU. Classifiers share it, and what it last read."""

    def __init__(self, name: str = ENCODER) -> None:
        self.name = name
        with explained_failure(name):
            self._tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self._model = AutoModel.from_pretrained(name, dtype=torch.float32, trust_remote_code=False).eval()
        self._model.set_input_embeddings(_HalfTable(self._model.get_input_embeddings()))
        join_projections(self._model)
        pack(self._model)
        # In one block, since small tensors that outlive a batch keep its memory from being given back.
        self._recent = torch.zeros(REMEMBERED_TEXTS, len(LAYERS), self._model.config.hidden_size)
        self._slots: OrderedDict[str, int] = OrderedDict()
        self._lock = threading.Lock()

    def encode(self, texts: Sequence[str]) -> torch.Tensor:
        """Give one row of unit length for each text."""
        return torch.nn.functional.normalize(self.read(texts)[:, -1])

    def read(self, texts: Sequence[str]) -> torch.Tensor:
        """Give each text the mean of its tokens at each of `LAYERS`."""
        # The vocabulary is cased, and breaks shouted words into letters.
        plain = [text.lower().encode(errors="replace").decode() for text in texts]
        with self._lock:
            known = {text: self._recall(text) for text in set(plain) if text in self._slots}
            new = sorted(set(plain) - known.keys())
            for start in range(0, len(new), BATCH_TEXTS):
                known |= self._read_batch(new[start : start + BATCH_TEXTS])
            # Copy first, since remembering may overwrite a row that was recalled.
            read = torch.stack([known[text] for text in plain])
            for text in new:
                self._remember(text, known[text])
        return read

    def _recall(self, text: str) -> torch.Tensor:
        self._slots.move_to_end(text)
        return self._recent[self._slots[text]]

    def _remember(self, text: str, rows: torch.Tensor) -> None:
        slot = (
            self._slots.popitem(last=False)[1] if len(self._slots) == len(self._recent) else len(self._slots)
        )
        self._slots[text], self._recent[slot] = slot, rows

    @torch.inference_mode()
    def _read_batch(self, texts: list[str]) -> dict[str, torch.Tensor]:
        tokens = self._tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
        layers = enumerate(layer_states(self._model, tokens), start=1)
        states = torch.stack([state for layer, state in layers if layer in LAYERS], dim=1)
        means = [text.mean(dim=0) for text in states.split_with_sizes([len(each) for each in tokens])]
        return dict(zip(texts, means, strict=True))
