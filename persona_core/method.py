"""Which parts of the method an engine uses. Each can be left out, to measure what it is worth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from persona_core.profile import Style
from persona_core.scene import Scene
from persona_core.state import Relationship, State
from persona_core.trigger import Reason

# It goes up whenever a release changes how characters come across, which gives the audit new baselines.
MANNER = 2

Monologue = Literal["triggered", "never", "always"]


@dataclass(frozen=True)
class Method:
    """By default, all of it."""

    monologue: Monologue = "triggered"
    defenses: bool = True
    style: bool = True
    state: bool = True
    contrast: bool = True
    """Whether to ask the model for speech that is unlike its own as an assistant."""
    history_tokens: int | None = None
    """The most history in a prompt, if not all that the context holds. Memory covers the rest."""
    few_memories: bool = False
    """Whether the model takes any memory for the subject, so that only the surest should be shown."""

    def thinks(self, reasons: Sequence[Reason]) -> bool:
        """Tell whether a turn with these reasons gets a monologue."""
        return bool(reasons) if self.monologue == "triggered" else self.monologue == "always"

    def staged(self, scene: Scene) -> Scene:
        """Take out of a scene what the prompts are not to show."""
        if not self.style:
            scene = replace(scene, profile=scene.profile.model_copy(update={"style": Style()}))
        if not self.state:
            unmoved = Relationship(changes=(0,) * len(scene.relationship.changes))
            scene = replace(scene, state=State.at_rest(scene.profile), relationship=unmoved)
        return scene
