"""What a message's words give away. A sentence vector knows its topic better than its tone."""

from persona_core.words import Words, lexicon

LISTS = ("praise", "insult", "playful", "emotion", "addressee", "negation", "question")
EXCLAMATIONS = ("what a", "what an")


def clues(text: str) -> list[bool]:
    """Tell which word lists a message draws on, and whether it praises or insults in so many words."""
    words = Words(text)
    has = {name: words.has_any(lexicon(name)) for name in LISTS}
    has["question"] &= not words.has_any(EXCLAMATIONS)
    asks = "?" in text or "？" in text
    plain = not (asks or has["question"] or has["negation"] or has["playful"])
    praises = plain and has["praise"] and not has["insult"]
    insults = plain and has["insult"] and not has["praise"]
    return [*has.values(), asks, praises, insults, praises and has["addressee"], insults and has["addressee"]]
