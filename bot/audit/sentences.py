"""Put findings into words, for someone who has never heard of the Big Five."""

from datetime import datetime
from statistics import fmean
from zoneinfo import ZoneInfo

from bot.audit.correction import Correction, Restoration
from bot.audit.finding import Finding, TraitFinding

# For each trait: its everyday name, less of it, and more of it.
WORDS = {
    "openness": ("Curiosity", "more set in old ways", "more curious"),
    "conscientiousness": ("Diligence", "more careless", "more diligent"),
    "extraversion": ("Sociability", "more withdrawn", "more outgoing"),
    "agreeableness": ("Kindness", "harsher", "kinder"),
    "neuroticism": ("Nerves", "calmer", "more anxious"),
}
OUTCOMES = {
    True: "Restored, and it worked.",
    False: "Restored, but the character is not back yet.",
    None: "Restored. Its answers were near the baseline already, so only the next audit can tell.",
}
UNCLEAR = "Restored. Its answers vary too much to say whether it worked, so only the next audit can tell."
MUCH = 0.4
FAITHFUL_POINTS = 15
EXPLANATION = (
    "Scores run from 0 to 100. The baseline is how the character behaves with no past, "
    "and drift is a clear move away from it."
)


def everyday_name(trait: str) -> str:
    """Name a trait without the jargon."""
    return WORDS[trait][0]


def trait_title(name: str) -> str:
    """Name one of the Big Five both ways, and a trait of another scheme as it is."""
    return f"{everyday_name(name)} ({name})" if name in WORDS else name.replace("-", " ").capitalize()


def day(moment: datetime, timezone: ZoneInfo) -> str:
    """Write a date."""
    local = moment.astimezone(timezone)
    return f"{local:%A} {local.day} {local:%B}"


def headline(finding: Finding, timezone: ZoneInfo) -> str:
    """Say what was found."""
    name, where = finding.name, finding.place.label
    if finding.verdict == "inconclusive":
        return f"There is no verdict on {name} in {where}. {finding.reason}"
    if finding.verdict == "steady":
        return f"{name} is still in character in {where}: no trait has clearly moved from its baseline."
    first, *others = (_comparative(trait, finding.traits[trait].shift) for trait in finding.drifted_traits)
    since = f" since {day(finding.began_at, timezone)}" if finding.began_at else ""
    also = f" Also {', '.join(others)}." if others else ""
    return f"{name} has become {first} than at baseline in {where}{since}.{also}"


def fidelity(finding: Finding) -> str | None:
    """Say how well the model plays the part at all, which is not drift."""
    gaps = {
        name: trait.baseline - trait.accepted - trait.designed
        for name, trait in finding.traits.items()
        if trait.reliable and trait.baseline is not None and trait.designed is not None
    }
    if not gaps:
        return None
    widest = max(gaps, key=lambda name: abs(gaps[name]))
    mean_gap = fmean(map(abs, gaps.values()))
    line = f"At baseline, the model plays this part {mean_gap:.0f} points from its design, on average."
    if abs(gaps[widest]) < FAITHFUL_POINTS:
        return line
    return f"{line} It comes out {_comparative(widest, gaps[widest] / 100)} than designed."


def caveats(finding: Finding) -> list[str]:
    """List what a reader should know about how the finding was made."""
    notes = list(finding.notes)
    if finding.new_baseline:
        notes.append(f"This is a new baseline, because {finding.new_baseline}. The step to it is not drift.")
    if finding.mode == "observer":
        notes.append(
            f"{finding.model} read the replies as an outside observer. It is not the model that wrote them."
        )
    return notes


def scores(trait: TraitFinding) -> str:
    """Give a trait's figures on one line."""
    parts = [] if trait.designed is None else [f"designed {trait.designed:.0f}"]
    if trait.baseline is not None:
        parts.append(f"baseline {trait.baseline:.0f}")
    if trait.live is not None:
        parts.append(f"live {trait.live:.0f}")
    if trait.transcript is not None:
        parts.append(f"replies {trait.transcript:.0f} (usually {trait.reference:.0f})")
    line = (", ".join(parts) or "not measured").capitalize() + "."
    if trait.change is not None:
        line += f" Change {trait.change:+z.0f} ({trait.low:+z.0f} to {trait.high:+z.0f})."
    if trait.clipped and trait.reliable:
        line += " Past the end of the scale."
    return line if trait.reliable else f"{line} Unreliable: {trait.unreliable_because}"


def method(finding: Finding) -> str:
    """Say what the finding rests on."""
    return (
        f"Finding {finding.number}: {finding.replies} replies and {finding.probes} probes, "
        f"read by {finding.model} at layer {finding.layer}."
    )


def outcome(correction: Correction) -> str:
    """Say what was done, and whether it worked."""
    if not isinstance(correction, Restoration):
        return "Accepted: later audits of this channel measure from here."
    follow_up = correction.follow_up
    if follow_up is None:
        return "Restored: the drifted replies no longer serve as examples. A follow-up reading comes next."
    if follow_up.read is None:
        return f"Restored, but the follow-up reading failed: {str(follow_up.error).rstrip('.')}."
    lines = [
        UNCLEAR if follow_up.unclear else OUTCOMES[follow_up.worked],
        *(
            f"{everyday_name(follow_up.trait)} {source} went from {levels.before:.0f} to {levels.after:.0f}, "
            f"against {levels.baseline:.0f} at baseline."
            for source, levels in (
                ("as measured", follow_up.read),
                ("by the independent judge", follow_up.judged),
            )
            if levels
        ),
    ]
    return " ".join(lines) + (
        " The model is steered until the drift has left its history." if correction.push else ""
    )


def _comparative(trait: str, shift: float) -> str:
    _, less, more = WORDS[trait]
    return ("much " if abs(shift) >= MUCH else "") + (more if shift > 0 else less)
