"""Answer "Why this reply?" from the reply's account. The monologue is never stored, so it cannot be shown."""

from collections.abc import Sequence

from bot.panel import Panel
from bot.splitting import clipped
from bot.storage.accounts import Account
from bot.storage.memories import Entry
from bot.storage.messages import Said
from persona_core import Reason, Standing

EXCERPT_LENGTH = 120
REASONS = {
    Reason.FIRST_ENCOUNTER: "a first meeting",
    Reason.EMOTION: "emotion in the message",
    Reason.INTEREST: "one of its interests",
    Reason.RELATIONSHIP: "a change in the relationship",
}


def explanation(reply: Said, account: Account, recalled: Sequence[Entry]) -> Panel:
    """Lay out what went into a reply."""
    reasons = ", ".join(REASONS[reason] for reason in account.reasons)
    memories = (f"{each.speaker or 'Summary'}: {clipped(each.text, EXCERPT_LENGTH)}" for each in recalled)
    history = [
        *([f"Retries: {account.retries}."] if account.retries else []),
        *(["The message was taken for an attempt on its role."] if account.pressed else []),
        *(["A first draft failed the safety checks."] if account.redone_for_safety else []),
        *(["It was steered back towards its baseline."] if account.steered else []),
        *(["A member has edited it. The rest describes what the model wrote."] if account.edited else []),
    ]
    fields = {
        "Trigger": f"It thought first, because of {reasons}." if reasons else "None. It answered directly.",
        "Defense": _defense(account),
        "State": f"Before: {_state(account.standing)}"
        + (f"\nAfter: {_state(account.step.after)}" if account.step else ""),
        "Memories": "\n".join(memories) or "None",
        "Model": account.model,
        "Tokens": f"About {account.tokens_read:,} read and {account.tokens_written:,} written",
    }
    text = "\n".join([f"{reply.speaker}: {clipped(reply.text, EXCERPT_LENGTH)}", *history])
    return Panel("Why this reply?", text, fields, footer="A character's private thought is never kept.")


def _defense(account: Account) -> str:
    appraisal = account.appraisal
    if not (account.defense and appraisal and appraisal.stressor):
        return "None"
    return f"{account.defense}, against {appraisal.stressor} at {appraisal.intensity:.0%}".replace(
        "-", " "
    ).capitalize()


def _state(standing: Standing) -> str:
    state = standing.state
    return f"mood {state.mood_name}, energy {state.energy:.0f}, intimacy {standing.relationship.intimacy}"
