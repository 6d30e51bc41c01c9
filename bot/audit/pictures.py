"""Draw a finding. Names stay out of the pictures, so no font is needed for them."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from bot.audit.examination import MIN_REPLIES
from bot.audit.finding import Finding
from bot.audit.sentences import everyday_name

MIN_TREND = 2


def draw(finding: Finding, history: Sequence[Finding], timezone: ZoneInfo) -> dict[str, bytes]:
    """Draw the radar, and the trend once there are two audits to compare. It blocks."""
    from pvni import plots  # Matplotlib is slow to import, and most commands draw nothing.

    traits = {everyday_name(name): trait for name, trait in finding.traits.items()}
    series: dict[str, dict[str, float | None]] = {
        "Baseline": {name: trait.baseline for name, trait in traits.items()},
        "This week": {name: trait.now for name, trait in traits.items()},
        "Designed": {name: trait.designed for name, trait in traits.items()},
    }
    pictures = {
        "radar.png": plots.radar(
            {label: scores for label, scores in series.items() if set(scores.values()) != {None}},
            unreliable=[name for name, trait in traits.items() if not trait.reliable],
            bands={"This week": {name: trait.band for name, trait in traits.items() if trait.band}},
        )
    }
    if sum(past.replies >= MIN_REPLIES for past in history) >= MIN_TREND:
        pictures["trend.png"] = plots.trend(
            [f"{past.measured_at.astimezone(timezone):%d %b}" for past in history],
            {everyday_name(name): [_sound_change(past, name) for past in history] for name in finding.traits},
            breaks=[at for at, past in enumerate(history) if at and past.new_baseline],
        )
    return pictures


def _sound_change(finding: Finding, name: str) -> float | None:
    trait = finding.traits[name]
    return trait.change if trait.reliable and finding.replies >= MIN_REPLIES else None
