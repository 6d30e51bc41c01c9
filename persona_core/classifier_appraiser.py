"""Appraisal by a text classifier, for chat models too small to do it by JSON."""

from persona_core.appraisal import Appraisal, Stressor
from persona_core.model import TextClassifier
from persona_core.scene import Scene
from persona_core.state import Sentiment
from persona_core.words import Words, lexicon

WARM, NEUTRAL, TEASING, SORROW, GRUMBLE = "warm", "neutral", "teasing", "sorrow", "grumble"
LABELS = (WARM, NEUTRAL, TEASING, SORROW, GRUMBLE, *Stressor)
EARLIER_MESSAGES = 2
SURE = 0.5
LIKELY_WARM = 0.35
# These press on a character without being unkind.
_TENDER = {Stressor.OVERWHELMING_EMOTION, Stressor.LONGING, Stressor.UNWANTED_FEELING}


class ClassifierAppraiser:
    """Turns a classifier's probabilities for `LABELS` into an appraisal."""

    def __init__(self, classifier: TextClassifier) -> None:
        self._classifier = classifier

    async def appraise(self, scene: Scene) -> Appraisal:
        """Appraise the message. A playful jab is banter, unless the member was just being hostile."""
        member = scene.message.speaker
        earlier = [line.text for line in scene.history if line.speaker == member and not line.own]
        *before, odds = await self._classifier.classify([*earlier[-EARLIER_MESSAGES:], scene.message.text])
        stress = _stress(odds)
        if any(_stress(previous) > SURE for previous in before):
            stress += odds[TEASING]
        elif stress > SURE and Words(scene.message.text).has_any(lexicon("playful")):
            return Appraisal(Sentiment.NEUTRAL)

        stressor = max(Stressor, key=lambda kind: odds[kind])
        if stress + odds[SORROW] + odds[GRUMBLE] <= SURE:
            return Appraisal(Sentiment.POSITIVE if odds[WARM] > LIKELY_WARM else Sentiment.NEUTRAL)
        if stress <= SURE:
            return Appraisal(Sentiment.NEGATIVE, grave=odds[SORROW] > max(stress, odds[GRUMBLE]))
        return Appraisal(Sentiment.NEUTRAL if stressor in _TENDER else Sentiment.NEGATIVE, stressor, stress)


def _stress(odds: dict[str, float]) -> float:
    return sum(odds[kind] for kind in Stressor)
