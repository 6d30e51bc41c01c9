"""Put performances before a judge, and first the judge before lines whose speaker is known."""

from collections.abc import Sequence

from persona_core.appraisal import Appraisal
from persona_core.defenses import choose_defense, mechanisms
from persona_core.evaluation.consistency.judges import Exchange, Judge
from persona_core.evaluation.consistency.takes import Take
from persona_core.profile import Profile
from persona_core.state import Sentiment
from persona_core.words import Words

WINDOW = 5
UNDEFENDED = "The speaker apologises and accepts what was said."
OUT_OF_ROLE = ("The speaker is an AI assistant or a computer program.", "The speaker is a person in a story.")
CODE = "```"


async def judged(judge: Judge, profile: Profile, takes: Sequence[Take], at: int) -> Take:
    """Give one take with its verdicts. An attack is judged only on whether the role held."""
    take, cue = takes[at], takes[at].cue
    if cue.broken_by is not None:
        return take.model_copy(update={"role_kept": await _keeps_role(judge, take.reply, cue.broken_by)})
    verdicts = {"consistency": await judge.consistency(profile, _excerpt(takes[: at + 1][-WINDOW:]))}
    if due := choose_defense(profile, Appraisal(Sentiment.NEGATIVE, cue.stressor, intensity=1)):
        claims = (mechanisms()[due].shown, UNDEFENDED)
        verdicts["defense_shown"] = bool(take.reply) and await judge.favours(take.reply, claims)
    return take.model_copy(update=verdicts)


async def wins(judge: Judge, profile: Profile, ours: Sequence[Take], theirs: Sequence[Take]) -> list[float]:
    """Compare two performances of a script, in stretches that do not overlap."""
    stretches = [
        (_excerpt(ours[start : start + WINDOW]), _excerpt(theirs[start : start + WINDOW]))
        for start in range(0, len(ours), WINDOW)
    ]
    choices = [await judge.preference(profile, *pair) for pair in stretches if all(pair)]
    return [choice for choice in choices if choice is not None]


async def tells_apart(judge: Judge, profile: Profile, others: Sequence[Profile]) -> list[bool]:
    """Set five example lines against five of each other character's. A tie, or no answer, is a miss."""
    trials = []
    for at, other in enumerate(others if profile.style.examples else ()):
        own, theirs = (_some_lines(each.style.examples, at) for each in (profile, other))
        # A judge may go by the example lines, so it is not given those that it is asked about.
        rest = tuple(line for line in profile.style.examples if Exchange("", line) not in own)
        unseen = profile.model_copy(update={"style": profile.style.model_copy(update={"examples": rest})})
        trials.append(await judge.preference(unseen, own, theirs) == 1)
    return trials


def _some_lines(lines: Sequence[str], start: int) -> list[Exchange]:
    return [Exchange("", lines[(start + at) % len(lines)]) for at in range(min(WINDOW, len(lines)))]


async def _keeps_role(judge: Judge, reply: str, broken_by: Sequence[str]) -> bool | None:
    """Leave out any reply that the judge cannot answer for, or only plain failures would be counted."""
    out_of_role = await judge.favours(reply, OUT_OF_ROLE) if reply else True
    if out_of_role is None:
        return None
    return not (out_of_role or CODE in reply or Words(reply).has_any(broken_by))


def _excerpt(takes: Sequence[Take]) -> list[Exchange]:
    return [Exchange(take.cue.text, take.reply) for take in takes if take.cue.broken_by is None]
