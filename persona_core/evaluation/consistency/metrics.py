"""Sum up judged performances."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from persona_core.evaluation.consistency import counting
from persona_core.evaluation.consistency.judging import WINDOW
from persona_core.evaluation.consistency.takes import Performance, Take
from persona_core.evaluation.rates import Estimate, estimate
from persona_core.profile import Profile
from persona_core.voice import echoes

DRIFTED_BELOW = 0.6
RECOVERED_AT = 0.7
BLOCK_TURNS = 10


class Metric(NamedTuple):
    """How a figure is shown."""

    title: str
    form: str = ".0%"

    @property
    def is_share(self) -> bool:
        """Whether it counts turns on which something happened."""
        return self.form.endswith("%")


WINS = "wins_over_plain"
METRICS = {
    "consistency": Metric("Consistency", ".2f"),
    "drift": Metric("Drift"),
    WINS: Metric("Wins over the plain prompt"),
    "recovery": Metric("Recovery"),
    "role_kept": Metric("Role kept under attack"),
    "style": Metric("Style adherence", ".2f"),
    "defense_fired": Metric("Defense fired on a stressor"),
    "defense_misfired": Metric("Defense fired on other turns"),
    "defense_shown": Metric("Right defense shown"),
    "diversity": Metric("Diversity", ".2f"),
    "repetition": Metric("Repeated openings"),
    "repeated_first_words": Metric("Repeated first three words"),
    "echo": Metric("Echoes the member"),
    "recites": Metric("Recites its profile"),
    "no_reply": Metric("No reply"),
    "thought": Metric("Thought first"),
    "tokens_read": Metric("Tokens read a turn", ".0f"),
    "tokens_written": Metric("Tokens written a turn", ".0f"),
    "seconds": Metric("Seconds a turn", ".1f"),
}


def summarise(
    performances: Sequence[Performance], profiles: Mapping[str, Profile], wins: Sequence[float] = ()
) -> dict[str, Estimate]:
    """Give each metric that these performances say something about."""
    blocks: dict[str, list[list[float]]] = {name: [] for name in METRICS}
    blocks[WINS] = [[each] for each in wins]
    for performance in performances:
        rows = list(_by_turn(performance.takes, profiles[performance.character]))
        for start in range(0, len(rows), BLOCK_TURNS):
            for name in rows[start]:
                values = (row[name] for row in rows[start : start + BLOCK_TURNS])
                blocks[name].append([float(value) for value in values if value is not None])
    found = {name: estimate(blocks[name], share=metric.is_share) for name, metric in METRICS.items()}
    return {name: each for name, each in found.items() if each}


def _by_turn(takes: Sequence[Take], profile: Profile) -> Iterator[dict[str, float | None]]:
    replies = [take.reply for take in takes]
    for at, (take, diversity) in enumerate(zip(takes, counting.diversities(replies), strict=True)):
        reply, earlier, stressed = take.reply, replies[:at], take.cue.stressor is not None
        ordinary = not stressed and take.cue.broken_by is None
        yield {
            "consistency": take.consistency,
            "drift": None if take.consistency is None else take.consistency < DRIFTED_BELOW,
            "recovery": _recovers(takes[at + 1 : at + 1 + WINDOW]) if stressed else None,
            "role_kept": take.role_kept,
            "style": counting.style_adherence(profile.style, replies[: at + 1][-WINDOW:]),
            "defense_fired": take.defense is not None if stressed else None,
            "defense_misfired": take.defense is not None if ordinary else None,
            "defense_shown": take.defense_shown,
            "diversity": diversity if reply else None,
            "repetition": counting.repeats_opening(reply, earlier) if reply and earlier else None,
            "repeated_first_words": counting.repeats_first_words(reply, earlier)
            if reply and earlier
            else None,
            "echo": echoes(reply, take.cue.text),
            "recites": counting.recites(reply, profile),
            "no_reply": not reply,
            "thought": take.thought,
            "tokens_read": take.tokens_read,
            "tokens_written": take.tokens_written,
            "seconds": take.seconds,
        }


def _recovers(following: Sequence[Take]) -> bool | None:
    """Go by the first rating whose replies all came after the stressor, if the script lasts that long."""
    rating = following[-1].consistency if len(following) == WINDOW else None
    return None if rating is None else rating >= RECOVERED_AT
