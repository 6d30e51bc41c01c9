"""Read one character's week, and test each trait for drift."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from bot.audit.finding import Mode, MovedReply, TraitFinding
from bot.audit.prober import Prober
from bot.audit.readings import Poles, Reading
from bot.audit.sampling import MAX_TRANSCRIPT, evenly, week_contexts
from bot.storage.messages import Exchange
from pvni.drift import Change, onset, paired_change, unpaired_change

MIN_REPLIES = 10
FALSE_ALARM_RATE = 0.05
MAX_LOOKS = 2
# The least change that matters, as a share of the distance between the poles.
# A transcript needs more, since the week's topics leak into it.
THRESHOLDS: Mapping[Mode, float] = {"same": 0.2, "observer": 0.35}
REPLIES_SHOWN = 3


@dataclass(frozen=True)
class Examination:
    """A character's readings, and the changes that its verdict rests on."""

    mode: Mode
    conclusive: bool
    accepted: Mapping[str, float]
    """How far moderators have moved the baseline."""
    reference: Reading
    baseline: Reading
    read: Sequence[Exchange] = ()
    transcript: Reading | None = None
    live: Reading | None = None
    changes: Mapping[str, Change] = field(default_factory=dict)

    def trait(self, name: str, poles: Poles, blank: TraitFinding) -> TraitFinding:
        """Fill in a trait's scores."""
        span, change = poles.high - poles.low, self.changes.get(name)
        level = self.baseline.mean(name) + self.accepted.get(name, 0)
        present = self.live or self.transcript or self.baseline
        scores: dict[str, object] = {
            "baseline": poles.points(level),
            "reference": poles.points(self.reference.mean(name)),
            "live": self.live and poles.points(self.live.mean(name)),
            "transcript": self.transcript and poles.points(self.transcript.mean(name)),
            "clipped": not 0 <= present.mean(name) <= 1,
            "off_axis": present.off_axis[name],
        }
        if change:
            scores["change"] = change.size * span
            scores["low"], scores["high"] = sorted((change.low * span, change.high * span))
            scores["band"] = tuple(sorted(poles.points(level + end) for end in (change.low, change.high)))
            scores["drifted"] = self.conclusive and blank.reliable and change.is_drift(THRESHOLDS[self.mode])
        return blank.model_copy(update=scores)

    def evidence(self, name: str) -> tuple[Exchange, list[MovedReply]]:
        """Find the reply at which a trait's drift began, and those that moved most."""
        values = self.transcript.coefficients[name] if self.transcript else []
        size = self.changes[name].size
        began = self.read[onset(values, self.reference.mean(name) + self.accepted.get(name, 0), size)]
        ranked = sorted(zip(values, self.read, strict=True), key=lambda pair: -pair[0] * size)
        return began, [
            MovedReply(sent_at=exchange.sent_at, url=exchange.url, text=exchange.reply)
            for _, exchange in ranked[:REPLIES_SHOWN]
            if exchange.sent_at
        ]


async def examine(
    prober: Prober, exchanges: Sequence[Exchange], mode: Mode, accepted: Mapping[str, float], characters: int
) -> Examination:
    """Take the readings. The false alarm rate is shared among `characters`, their traits and the looks."""
    reference = await prober.reference_transcript()
    baseline = await prober.baseline() if mode == "same" else reference
    found = Examination(mode, len(exchanges) >= MIN_REPLIES, accepted, reference, baseline)
    if not exchanges:
        return found
    read = evenly(exchanges, MAX_TRANSCRIPT)
    transcript = await prober.transcript([exchange.reply for exchange in read])
    found = replace(found, read=read, transcript=transcript)
    alpha = FALSE_ALARM_RATE / (characters * len(prober.scale.reliable))
    if mode == "same":
        return await _probe(prober, exchanges, found, alpha)
    changes = {
        name: unpaired_change(before, transcript.coefficients[name], alpha) - accepted.get(name, 0)
        for name, before in reference.coefficients.items()
        if len(read) > 1
    }
    return replace(found, changes=changes)


async def _probe(
    prober: Prober, exchanges: Sequence[Exchange], found: Examination, alpha: float
) -> Examination:
    """Compare live answers with the baseline's, and look again only while a trait is unclear."""
    contexts = week_contexts(prober.character.profile, exchanges)
    looks, threshold = min(MAX_LOOKS, prober.looks_available), THRESHOLDS["same"]
    for look in range(looks):
        baseline = found.baseline + await prober.baseline(look) if look else found.baseline
        more = await prober.live(contexts, look)
        live = found.live + more if found.live else more
        changes = {
            name: paired_change(before, live.coefficients[name], alpha / looks) - found.accepted.get(name, 0)
            for name, before in baseline.coefficients.items()
        }
        found = replace(found, baseline=baseline, live=live, changes=changes)
        if not found.conclusive or not any(
            changes[name].is_unclear(threshold) for name in prober.scale.reliable
        ):
            break
    return found
