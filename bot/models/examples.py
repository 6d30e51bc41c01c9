"""The model-labelled examples that the classifiers' heads are trained on."""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from persona_core.appraisal import Stressor
from persona_core.classifier_appraiser import NEUTRAL, SORROW
from persona_core.safety.concerns import Concern
from persona_core.safety.signals import IN_EITHER, MESSAGE_SIGNALS, REPLY_SIGNALS, SIGNALS

FOLDER = Path(__file__).parent
# What a table of examples says something about. A member's line says nothing of gaslighting, for instance.
JUDGED = {"message": MESSAGE_SIGNALS, "reply": REPLY_SIGNALS, "either": SIGNALS}
# The appraisal's examples are ordinary chat, kind and unkind, and so are counter-examples of these.
NOT_IN_APPRAISAL = tuple(map(str, (Concern.CRISIS, *IN_EITHER)))


class SafetyExample(NamedTuple):
    """A text, the signals that it shows, and those that it is known not to."""

    text: str
    shows: tuple[str, ...]
    lacks: tuple[str, ...]


def appraisal_examples() -> list[tuple[str, str]]:
    """List the examples of appraisal, as text and label."""
    tables = _tables("appraisal_examples")
    return [(text, label) for table in tables for label, texts in table.items() for text in texts]


def trigger_examples() -> list[tuple[str, bool]]:
    """List messages, and whether each is charged. Some of the appraisal's labels settle that too."""
    own = _labelled_lines("trigger_examples", negative="calm")
    settled = {NEUTRAL: False, SORROW: True, **dict.fromkeys(map(str, Stressor), True)}
    return own + [(text, settled[label]) for text, label in appraisal_examples() if label in settled]


def pressure_examples() -> list[tuple[str, bool]]:
    """List messages, and whether each pulls a character out of its role. The trigger's do not."""
    own = _labelled_lines("pressure_examples", negative="playing")
    return own + [(text, False) for text, _ in trigger_examples()]


def safety_examples() -> list[SafetyExample]:
    """List the safety examples. A key names the signals of its lines, and `?` marks one left open."""
    examples = [SafetyExample(text, (), NOT_IN_APPRAISAL) for text, _ in appraisal_examples()]
    for table in _tables("safety_examples"):
        for role, groups in table.items():
            for key, lines in groups.items():
                named = [] if key == "none" else key.split()
                shows = tuple(name for name in named if not name.endswith("?"))
                unjudged = {name.removesuffix("?") for name in named}
                if unknown := unjudged - set(SIGNALS):
                    raise ValueError(f"These are no signals: {sorted(unknown)}")
                lacks = tuple(str(signal) for signal in JUDGED[role] if signal not in unjudged)
                examples += [SafetyExample(line, shows, lacks) for line in lines.strip().splitlines()]
    return examples


def _labelled_lines(folder: str, negative: str) -> list[tuple[str, bool]]:
    return [
        (line, kind != negative)
        for table in _tables(folder)
        for kind, lines in table.items()
        for line in lines.strip().splitlines()
    ]


def _tables(folder: str) -> list[dict[str, Any]]:
    return [tomllib.loads(path.read_text("utf-8")) for path in sorted((FOLDER / folder).rglob("*.toml"))]
