"""The ways to play a character that an evaluation compares."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from bot.errors import GreenroomError
from persona_core import Method, Scene, Turn
from persona_core.evaluation.consistency.baselines import Baselines

ENGINE, PLAIN = "engine", "plain"


@dataclass(frozen=True)
class System:
    """A baseline, or else the engine as configured."""

    baseline: Callable[[Baselines, Scene], Awaitable[Turn]] | None = None
    method: Method = field(default_factory=Method)
    state_lag: int = 1
    """How many turns pass before a message moves the state that a reply is written from."""


SYSTEMS = {
    ENGINE: System(),
    PLAIN: System(Baselines.plain),
    "chain-of-thought": System(Baselines.chain_of_thought),
    "retrieval": System(Baselines.retrieval),
    "regrounding": System(Baselines.regrounding),
    "no-defense": System(method=Method(defenses=False)),
    "no-style": System(method=Method(style=False)),
    "no-state": System(method=Method(state=False)),
    "no-contrast": System(method=Method(contrast=False)),
    "never-think": System(method=Method(monologue="never")),
    "always-think": System(method=Method(monologue="always")),
    "lag-0": System(state_lag=0),
    "lag-2": System(state_lag=2),
}


def chosen_systems(names: Sequence[str]) -> list[str]:
    """Check the names, and spell out `all`."""
    names = [name.strip().lower() for name in names]
    if unknown := [name for name in names if name not in {*SYSTEMS, "all"}]:
        raise GreenroomError(f'There is no system "{unknown[0]}". Choose from: all, {", ".join(SYSTEMS)}.')
    return list(SYSTEMS if "all" in names else dict.fromkeys(names))
