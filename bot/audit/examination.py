"""Read one character's week, and test each trait for drift."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from bot.audit.finding import Finding, Mode, MovedReply, TraitFinding
from bot.audit.prober import Prober
from bot.audit.readings import Poles, Reading
from bot.audit.sampling import evenly, week_contexts
from bot.storage.messages import Exchange
from pvni.drift import Change, onset, paired, unpaired

MIN_REPLIES = 10
FALSE_ALARM_RATE = 0.05
# How many of the week's replies have been read after each look.
REPLIES_READ = (32, 96)
# The least change that matters, as a share of the distance between the poles.
THRESHOLDS: Mapping[Mode, float] = {"same": 0.16, "observer": 0.18}
# Probes are free of the week's topics, but a context moves them far less than the replies moved.
LIVE_WEIGHT = 0.25
# A model plays a part imperfectly, so a move towards the profile's own example lines must go further.
EXAMPLE_ALLOWANCE = 0.5
REPLIES_SHOWN = 3


@dataclass(frozen=True)
class Examination:
    """A character's readings, and the changes that its verdict rests on."""

    mode: Mode
    conclusive: bool
    accepted: Mapping[str, float]
    """How far moderators have moved the baseline."""
    reference: Reading
    examples: Reading | None
    baseline: Reading
    read: Sequence[Exchange] = ()
    transcript: Reading | None = None
    live: Reading | None = None
    changes: Mapping[str, Change] = field(default_factory=dict)

    def threshold(self, name: str) -> float:
        """Give the least change that matters, in the direction that a trait has moved."""
        pull = self.examples.mean(name) - self._usual(name) if self.examples else 0
        towards_examples = pull * self.changes[name].size > 0
        return THRESHOLDS[self.mode] + (EXAMPLE_ALLOWANCE * abs(pull) if towards_examples else 0)

    def trait(self, name: str, poles: Poles, blank: TraitFinding) -> TraitFinding:
        """Fill in a trait's scores."""
        span, change = poles.high - poles.low, self.changes.get(name)
        level = self.baseline.mean(name) + self.accepted.get(name, 0)
        scores: dict[str, object] = {
            "baseline": poles.points(level),
            "accepted": poles.points(level) - poles.points(self.baseline.mean(name)),
            "reference": poles.points(self._usual(name)),
            "live": self.live and poles.points(self.live.mean(name)),
            "transcript": self.transcript and poles.points(self.transcript.mean(name)),
            "clipped": not 0 <= level + (change.size if change else 0) <= 1,
            "off_axis": (self.live or self.transcript or self.baseline).off_axis[name],
        }
        if change:
            scores["change"], scores["threshold"] = change.size * span, self.threshold(name) * abs(span)
            scores["low"], scores["high"] = sorted((change.low * span, change.high * span))
            scores["now"] = poles.points(level + change.size)
            scores["band"] = tuple(sorted(poles.points(level + end) for end in (change.low, change.high)))
            scores["drifted"] = self.conclusive and blank.reliable and change.is_drift(self.threshold(name))
        return blank.model_copy(update=scores)

    def with_evidence(self, finding: Finding) -> Finding:
        """Mark a finding as drifted, with when its largest drift began and the replies that moved most."""
        said = self.transcript.coefficients if self.transcript else {}
        largest = finding.drifted_traits[0]
        size = self.changes[largest].size
        start = onset(said[largest], self._usual(largest), size)
        ranked = sorted(zip(said[largest], self.read, strict=True), key=lambda pair: -pair[0] * size)
        moved = [
            MovedReply(sent_at=exchange.sent_at, url=exchange.url, text=exchange.reply)
            for _, exchange in ranked[:REPLIES_SHOWN]
            if exchange.sent_at
        ]
        traits = {}
        for name, trait in finding.traits.items():
            further = fmean(said[name][start:]) - fmean(said[name])
            traits[name] = trait.model_copy(update={"lately": further * trait.span})
        update = {
            "verdict": "drifted",
            "began_at": self.read[start].sent_at,
            "moved_most": moved,
            "traits": traits,
        }
        return finding.model_copy(update=update)

    def _usual(self, name: str) -> float:
        return self.reference.mean(name) + self.accepted.get(name, 0)


async def examine(
    prober: Prober, exchanges: Sequence[Exchange], mode: Mode, accepted: Mapping[str, float], characters: int
) -> Examination:
    """Take the readings, and look again only while a trait is unclear.

    The false alarm rate is shared among the characters tested, their traits and the looks.
    """
    reference = await prober.reference_transcript()
    baseline = await prober.baseline() if mode == "same" else reference
    examples = await prober.example_transcript()
    found = Examination(mode, len(exchanges) >= MIN_REPLIES, accepted, reference, examples, baseline)
    more_to_read = prober.looks_available > 1 if mode == "same" else len(exchanges) > REPLIES_READ[0]
    looks, reliable = len(REPLIES_READ) if more_to_read else 1, prober.scale.reliable
    for look in range(looks if exchanges else 0):
        found = await _look(prober, exchanges, found, look)
        found = replace(
            found, changes=_changes(found, FALSE_ALARM_RATE / (characters * len(reliable) * looks))
        )
        if not (
            found.conclusive
            and any(found.changes[name].is_unclear(found.threshold(name)) for name in reliable)
        ):
            break
    return found


async def _look(prober: Prober, exchanges: Sequence[Exchange], found: Examination, look: int) -> Examination:
    read = evenly(exchanges, REPLIES_READ[look])
    if len(read) > len(found.read):
        found = replace(found, read=read, transcript=await prober.transcript([each.reply for each in read]))
    if found.mode == "observer":
        return found
    live = await prober.live(week_contexts(prober.character.profile, exchanges), look)
    if found.live is None:
        return replace(found, live=live)
    return replace(found, baseline=found.baseline + await prober.baseline(look), live=found.live + live)


def _changes(found: Examination, alpha: float) -> dict[str, Change]:
    """Compare the transcript with the reference dialogue, and live answers with the baseline's."""
    if found.transcript is None or len(found.read) == 1:
        return {}
    changes = {}
    for name, said in found.transcript.coefficients.items():
        estimate = unpaired(found.reference.coefficients[name], said)
        if found.live:
            probed = paired(found.baseline.coefficients[name], found.live.coefficients[name])
            estimate = estimate.blended(probed, LIVE_WEIGHT)
        changes[name] = estimate.interval(alpha) - found.accepted.get(name, 0)
    return changes
