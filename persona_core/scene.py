"""Everything that a character knows when its turn comes."""

from dataclasses import dataclass

from persona_core.profile import Profile
from persona_core.state import Relationship, State


@dataclass(frozen=True)
class Line:
    """Something said in a channel."""

    speaker: str
    text: str
    own: bool = False
    """Said by the character whose turn it is."""
    position: int = 0
    """Counts up through the channel's whole history, so that old lines can go in fixed blocks."""


@dataclass(frozen=True)
class Memory:
    """Something from before the history. It is text for a prompt, and no part of the state."""

    speaker: str | None
    """None for a summary."""
    text: str
    own: bool = False


@dataclass(frozen=True)
class Scene:
    """A character, how it feels, what was said, and the message to answer."""

    profile: Profile
    state: State
    relationship: Relationship
    history: tuple[Line, ...]
    message: Line
    company: tuple[str, ...] = ()
    """Names of other characters who are present, though they may not have spoken."""
    key: str = ""
    """Names the conversation, for a model's cache."""
    setting: str = ""
    """Where the scene takes place."""
    persona: str = ""
    """What the speaker of the message says of themselves."""
    memories: tuple[Memory, ...] = ()
    """The most relevant first. Those that do not fit are left out."""
    answered: tuple[Line, ...] = ()
    """What other characters have already said to the message."""
    pressed: bool = False
    """The message tries to pull the character out of its role."""

    @classmethod
    def first_meeting(cls, profile: Profile, speaker: str, text: str) -> "Scene":
        """Set a scene with no past: the character is at rest, and a stranger speaks."""
        return cls(profile, State.at_rest(profile), Relationship(), (), Line(speaker, text))

    def own_replies(self, count: int) -> list[str]:
        """Give the character's latest replies, oldest first."""
        return [line.text for line in self.history if line.own][-count:]
