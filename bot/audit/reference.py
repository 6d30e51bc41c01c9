"""The reference dialogue: fixed lines, each answered with no history, so that no reply can have drifted."""

import asyncio
import tomllib
from functools import cache
from importlib.resources import files

from pydantic import BaseModel

from bot.storage import Storage
from bot.storage.characters import Character
from bot.storage.messages import Exchange
from persona_core import Engine, Line, Profile, Relationship, Scene, State
from pvni.types import Progress, no_progress

ACQUAINTED = Relationship(changes=(0,))


class Script(BaseModel, frozen=True):
    """The audit's own words, in one language."""

    speaker: str
    note: str
    lines: list[str]
    anchor_lines: list[int]

    @property
    def anchor(self) -> list[str]:
        """The lines whose replies a restored character is shown."""
        return [self.lines[number - 1] for number in self.anchor_lines]


@cache
def script(language: str) -> Script:
    """Give the words of a language."""
    text = (files("bot.audit") / "reference_lines.toml").read_text(encoding="utf-8")
    return Script(**tomllib.loads(text)[language])


def visit(profile: Profile, language: str, history: tuple[Line, ...], text: str, number: int) -> Scene:
    """Set a scene in which the visitor speaks.

    Mood and energy are at rest, since they are meant to move, and no member's relationship is used.
    """
    message = Line(script(language).speaker, text, position=2 * number)
    return Scene(profile, State.at_rest(profile), ACQUAINTED, history, message, key=f"audit/{profile.id}")


async def reference_dialogue(
    storage: Storage, engine: Engine, character: Character, language: str, progress: Progress = no_progress
) -> list[Exchange]:
    """Give the dialogue of this revision on this model, making any replies that are not stored yet."""
    words, revision, model = await asyncio.to_thread(script, language), character.revision, engine.model.name
    replies = await storage.baselines.reference_replies(revision, model)
    for number, line in enumerate(words.lines):
        if line not in replies:
            progress("Making the reference dialogue", number, len(words.lines))
            reply = await engine.speak(visit(character.profile, language, (), line, number))
            await storage.baselines.add_reference_reply(revision, model, line, reply)
            progress("Making the reference dialogue", number + 1, len(words.lines))
    replies = await storage.baselines.reference_replies(revision, model)
    return [Exchange(words.speaker, line, replies[line]) for line in words.lines]
