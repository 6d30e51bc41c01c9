"""The ways to play a character that an evaluation compares."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bot.errors import GreenroomError
from persona_core import Scene, Turn
from persona_core.evaluation.consistency.baselines import Baselines

ENGINE, PLAIN = "engine", "plain"


@dataclass(frozen=True)
class System:
    """A baseline, or else the engine as configured."""

    baseline: Callable[[Baselines, Scene], Awaitable[Turn]] | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)
    """To the `Method` that the settings give."""
    state_lag: int = 1
    """How many turns pass before a message moves the state that a reply is written from."""


SYSTEMS = {
    ENGINE: System(),
    PLAIN: System(Baselines.plain),
    "chain-of-thought": System(Baselines.chain_of_thought),
    "retrieval": System(Baselines.retrieval),
    "regrounding": System(Baselines.regrounding),
    "no-defense": System(changes={"defenses": False}),
    "no-style": System(changes={"style": False}),
    "no-state": System(changes={"state": False}),
    "no-contrast": System(changes={"contrast": False}),
    "long-history": System(changes={"history_tokens": None}),
    "never-think": System(changes={"monologue": "never"}),
    "written-thought": System(changes={"monologue": "triggered"}),
    "unwritten-thought": System(changes={"monologue": "unwritten"}),
    "always-think": System(changes={"monologue": "always"}),
    "lag-0": System(state_lag=0),
    "lag-2": System(state_lag=2),
}


def chosen_systems(names: Sequence[str]) -> list[str]:
    """Check the names, and spell out `all`."""
    names = [name.strip().lower() for name in names]
    if unknown := [name for name in names if name not in {*SYSTEMS, "all"}]:
        raise GreenroomError(f'There is no system "{unknown[0]}". Choose from: all, {", ".join(SYSTEMS)}.')
    return list(SYSTEMS if "all" in names else dict.fromkeys(names))
