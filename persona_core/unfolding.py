"""A reply while the model is still writing it."""

from collections.abc import Callable
from dataclasses import dataclass

from persona_core.model import Completion
from persona_core.reply import is_stale, own_words, quotes
from persona_core.scene import Scene
from persona_core.sentences import split_sentences
from persona_core.voice import is_off_voice


@dataclass
class _Draft:
    scene: Scene
    thought: str | None
    text: str = ""


class Unfolding:
    """Follows the latest draft. A later one takes an earlier one's place."""

    def __init__(self) -> None:
        self._draft: _Draft | None = None

    def begin(self, scene: Scene, thought: str | None) -> Callable[[str], None]:
        """Start a draft, and give what takes its text as it grows."""
        self._draft = draft = _Draft(scene, thought)

        def hear(text: str) -> None:
            draft.text = text

        return hear

    @property
    def has_text(self) -> bool:
        """Tell whether the model has written any of the latest draft."""
        return bool(self._draft and self._draft.text)

    def sentences(self) -> str:
        """Give the whole sentences so far, or nothing if the draft is one that will be thrown away."""
        draft = self._draft
        # A sentence is known to have ended only once the next has begun.
        if draft is None or not (finished := split_sentences(draft.text)[:-1]):
            return ""
        speech = own_words(Completion("".join(finished)), draft.scene)
        indiscreet = draft.thought and quotes(speech, draft.thought)
        doomed = indiscreet or is_stale(speech, draft.scene) or is_off_voice(speech, draft.scene)
        return "" if doomed else speech
