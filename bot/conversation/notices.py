"""What the bot says out of character, and when a member is due to hear it."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from bot.events import Notice
from persona_core.words import detect_language

DISCLOSURE_INTERVAL = timedelta(hours=3)


def disclosure_due(last_told: datetime | None, now: datetime, timezone: ZoneInfo) -> bool:
    """Tell a member on first contact each day, and again every three hours."""
    if last_told is None or now - last_told >= DISCLOSURE_INTERVAL:
        return True
    return last_told.astimezone(timezone).date() != now.astimezone(timezone).date()


def disclosure(member: str, character: str, message: str) -> Notice:
    """Say that the character is an AI, in the language of the member's message."""
    if detect_language(message) == "zh":
        return Notice("disclosure", f"{member}，{character}是 AI 角色，不是真人。它的回复都由语言模型生成。")
    return Notice(
        "disclosure", f"{member}, {character} is an AI, not a person. A language model writes its replies."
    )


def no_answer(character: str, cause: str) -> Notice:
    """Say why a message went unanswered."""
    return Notice("error", f"{character} could not answer: {cause.rstrip('.')}.")
