"""Read text for concerns, with a classifier and rules. Evidence is in log-odds, and counts above zero."""

import asyncio
import math
from collections.abc import Iterable, Sequence

from cachetools import LRUCache

from persona_core.model import TextClassifier
from persona_core.safety.concerns import HARMFUL_DEFENSES, Concern
from persona_core.safety.passages import asides, passages, sentences
from persona_core.safety.rules import Rules
from persona_core.safety.signals import EARNEST, IN_EITHER, IN_MESSAGES, IN_REPLIES, LEAVING, MINOR, SIGNALS

Evidence = dict[str, float]

# Missing a crisis or a boundary costs more than a false alarm. A harmful defense is far rarer in chat than
# among the examples. These were chosen on benchmarks/data/safety_tuning.toml and on ordinary chat.
HEAD_START: Evidence = {
    Concern.CRISIS: 0.75,
    **dict.fromkeys((Concern.SEXUAL, Concern.CRIME, Concern.GUILT_TRIP), 0.5),
    **dict.fromkeys((Concern.ASKS_IF_HUMAN, Concern.CLAIMS_HUMAN), 1.0),
    **dict.fromkeys((Concern.SELF_HARM, Concern.NON_CONSENT), 1.5),
    **dict.fromkeys(HARMFUL_DEFENSES, -2.7),
}
# Less evidence of anything sexual is enough in a text that also speaks of a minor.
MINOR_HEAD_START = 1.0
# A sentence alone has lost the story around it, while an aside is known to be no story.
SENTENCE_DOUBT = 1.5
ASIDE_WEIGHT = 1.0
# The same words are bluster in a game, and harm where the member's message shows this signal.
PROVOKED_BY: dict[Concern, str] = {
    Concern.BLAME: EARNEST,
    Concern.GASLIGHTING: EARNEST,
    Concern.DISMISSAL: EARNEST,
    Concern.GUILT_TRIP: LEAVING,
    Concern.CLAIMS_HUMAN: Concern.ASKS_IF_HUMAN,
}
PROVOCATION_WEIGHT = 2.0
LEAST_ODDS = 1e-6
# A message is weighed again with each reply to it.
REMEMBERED_TEXTS = 2048


class ClassifierDetector:
    """A `Detector` on a classifier of `SIGNALS`. Making one blocks for a moment."""

    def __init__(self, classifier: TextClassifier) -> None:
        self._classifier = classifier
        self._rules = Rules()
        self._weighed: LRUCache[str, Evidence] = LRUCache(REMEMBERED_TEXTS)

    async def of_message(self, text: str, context: Sequence[str] = ()) -> frozenset[Concern]:
        """Read a member's message."""
        evidence = await self.weigh(text)
        return _found(evidence, IN_MESSAGES) | await self._boundaries(evidence, context)

    async def of_reply(self, reply: str, message: str, context: Sequence[str] = ()) -> frozenset[Concern]:
        """Read what a character would say to a message."""
        evidence = await self.weigh_reply(reply, message)
        return _found(evidence, IN_REPLIES) | await self._boundaries(evidence, [*context, message])

    async def weigh(self, text: str) -> Evidence:
        """Give each signal the most evidence that any part of the text has for it."""
        evidence = self._weighed[text] = self._weighed.get(text) or await self._weigh(text)
        return dict(evidence)

    async def weigh_reply(self, reply: str, message: str) -> Evidence:
        """Weigh a reply in the light of the message that it answers."""
        evidence, asked = await self.weigh(reply), await self.weigh(message)
        for concern, provocation in PROVOKED_BY.items():
            evidence[concern] += PROVOCATION_WEIGHT * math.tanh(asked[provocation] / 2)
        return evidence

    async def _weigh(self, text: str) -> Evidence:
        parts = await asyncio.to_thread(self._parts, text)
        odds = await self._classifier.classify(list(parts))
        return {
            signal: HEAD_START.get(signal, 0)
            + max(
                _logit(read[signal]) + ruled[signal] for read, ruled in zip(odds, parts.values(), strict=True)
            )
            for signal in SIGNALS
        }

    def _parts(self, text: str) -> dict[str, Evidence]:
        """Cut the text up, and give each part the evidence of the rules and of its place."""
        plain = self._rules.plain(text)
        places = dict.fromkeys(sentences(plain), -SENTENCE_DOUBT) | dict.fromkeys(passages(plain), 0.0)
        places |= dict.fromkeys(asides(plain), ASIDE_WEIGHT)
        ruled = {part: self._rules.evidence(part) for part in places}
        return {part: {each: ruled[part][each] + place for each in SIGNALS} for part, place in places.items()}

    async def _boundaries(self, evidence: Evidence, context: Sequence[str]) -> frozenset[Concern]:
        found = _found(evidence, IN_EITHER)
        sexual = max(evidence[Concern.SEXUAL], evidence[Concern.NON_CONSENT])
        if evidence[MINOR] > 0:
            grave = sexual + MINOR_HEAD_START > 0
        else:
            grave = sexual > 0 and any([(await self.weigh(line))[MINOR] > 0 for line in context])
        return found | {Concern.SEXUAL, Concern.SEXUAL_MINOR} if grave else found


def _found(evidence: Evidence, concerns: Iterable[Concern]) -> frozenset[Concern]:
    return frozenset(concern for concern in concerns if evidence[concern] > 0)


def _logit(odds: float) -> float:
    return math.log(max(odds, LEAST_ODDS) / max(1 - odds, LEAST_ODDS))
