"""Find the statements of a profile that cannot both be true."""

from itertools import combinations

from persona_core.acquisition.entailment import Entailment
from persona_core.acquisition.prose import clipped, sentences, tidy
from persona_core.acquisition.reader import MIDDLE
from persona_core.acquisition.signs import signs_in
from persona_core.acquisition.terms import data, tokens
from persona_core.profile import Profile
from persona_core.words import lexicon

MARKED = 0.15
CERTAIN = 0.95
MAX_SENTENCES = 8
MAX_STATEMENT_LENGTH = 300


async def find_contradictions(profile: Profile, entailment: Entailment) -> tuple[tuple[str, str], ...]:
    """Judge the pairs of statements that speak of the same thing. The model reads only English."""
    if profile.language != "en":
        return ()
    told = [*sentences(tidy(profile.description))[:MAX_SENTENCES], *filter(None, [profile.temperament])]
    statements = [clipped(text, MAX_STATEMENT_LENGTH) for text in told]
    statements += [f"{profile.name} values {value}." for value in profile.values]
    topics = {statement: _topics(statement, profile) for statement in statements}
    for trait, value in profile.big_five or ():
        if abs(value - MIDDLE) >= MARKED:
            pole = "high" if value > MIDDLE else "low"
            topics[f"{profile.name} is {data('traits')[trait][pole]['claim']}."] = {trait}
    # An NLI model takes two unrelated facts about one person for a contradiction.
    pairs = [(first, second) for first, second in combinations(topics, 2) if topics[first] & topics[second]]
    forward = await entailment.judge(pairs)
    suspect = [pair for pair, verdict in zip(pairs, forward, strict=True) if verdict.contradiction >= CERTAIN]
    backward = await entailment.judge([(second, first) for first, second in suspect])
    return tuple(
        pair for pair, verdict in zip(suspect, backward, strict=True) if verdict.contradiction >= MIDDLE
    )


def _topics(statement: str, profile: Profile) -> set[str]:
    """Give the traits that a statement touches, and its longer words."""
    traits = {sign.trait for sign in signs_in(statement)}
    slight = {*tokens(" ".join(profile.names)), *lexicon("common"), "values"}
    return traits | {
        word.removesuffix("s") for word in tokens(statement) if len(word) > len("the") and word not in slight
    }
