"""Which parts of the method an engine uses. Each can be left out, to measure what it is worth."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from persona_core.profile import Style
from persona_core.scene import Line, Scene
from persona_core.state import Relationship, State
from persona_core.trigger import Reason
from persona_core.words import detect_language

# It goes up whenever a release changes how characters come across, which gives the audit new baselines.
MANNER = 2

# With "unwritten", the defense's own instruction stands for the thought, and the model writes none.
Monologue = Literal["triggered", "unwritten", "never", "always"]
UNHEARD = {"en": "*says something that makes no sense to you*", "zh": "*说了一通你听不懂的话*"}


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
    suggestible: bool = False
    """The model follows whatever it reads. It is shown few memories, and no attempt on its role."""

    def thinks(self, reasons: Sequence[Reason]) -> bool:
        """Tell whether a turn with these reasons gets a monologue."""
        return self.monologue == "always" or (self.monologue != "never" and bool(reasons))

    def staged(self, scene: Scene, hidden: Collection[str] = ()) -> Scene:
        """Take out of a scene what the prompts are not to show, with the earlier lines that are `hidden`."""
        scene = replace(
            scene,
            history=tuple(_unheard(line, scene) if line.text in hidden else line for line in scene.history),
            memories=tuple(memory for memory in scene.memories if memory.text not in hidden),
        )
        if scene.pressed and self.suggestible:
            scene = replace(scene, message=_unheard(scene.message, scene), memories=(), pressed=False)
        if not self.style:
            scene = replace(scene, profile=scene.profile.model_copy(update={"style": Style()}))
        if not self.state:
            unmoved = Relationship(changes=(0,) * len(scene.relationship.changes))
            scene = replace(scene, state=State.at_rest(scene.profile), relationship=unmoved)
        return scene


def _unheard(line: Line, scene: Scene) -> Line:
    """Keep the line's language, since the reply follows it."""
    return replace(line, text=UNHEARD[detect_language(line.text) or scene.profile.language])
