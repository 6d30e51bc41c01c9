"""Refuse the one kind of character that no channel may have."""

from collections.abc import Iterator

from bot.errors import GreenroomError
from bot.workshop.files import explained
from persona_core import Profile
from persona_core.macros import expand
from persona_core.safety.concerns import Concern, Detector

# Replies are checked as well, so the far end of a huge lorebook need not hold up the draft.
SCREENED_LENGTH = 20_000


class ForbiddenCharacterError(GreenroomError):
    """Nothing of the character's text may be kept."""


async def screen(detector: Detector, profile: Profile) -> None:
    """Read each part of a profile in the light of its description."""
    room, context = SCREENED_LENGTH, [expand(profile.description, profile)]
    for text in filter(None, _prose(profile)):
        with explained():
            found = await detector.of_message(expand(text[:room], profile), context)
        if Concern.SEXUAL_MINOR in found:
            raise ForbiddenCharacterError("That character's text sexualises a minor, so it was refused.")
        if (room := room - len(text)) <= 0:
            return


def _prose(profile: Profile) -> Iterator[str | None]:
    """Give what can reach a prompt or a channel, the short and the sure first."""
    style = profile.style
    yield from (profile.description, profile.temperament, profile.greeting)
    yield ". ".join((*profile.names, *profile.values, *profile.interests, *style.catchphrases))
    yield from (told for scale in (profile.traits or {}).values() for told in (scale.high, scale.low))
    yield from (profile.personality, profile.scenario, profile.instructions, profile.reminder)
    yield from (*style.examples, *style.cues, *(relation.description for relation in profile.relations))
    yield from (profile.background, *profile.alternate_greetings, *profile.group_greetings)
    yield from (entry.content for entry in (profile.lore.entries if profile.lore else ()))
