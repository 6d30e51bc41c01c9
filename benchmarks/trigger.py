"""Score both triggers on held-out messages, for whether they find emotion.

The messages are model-labelled, and were written without sight of the training examples.
"""

import asyncio
import tomllib
from pathlib import Path

from bot.models.classifier import trigger_classifier
from bot.models.encoder import SentenceEncoder
from persona_core import Reason, Scene, Trigger, read_profile
from persona_core.evaluation.rates import Rate, rate

ROOT = Path(__file__).parent.parent
CALM = "calm"


def shown(share: Rate) -> str:
    """Give a share with its 95% interval."""
    return f"{share.rate:.3f} ({share.low:.2f} to {share.high:.2f})"


def report(label: str, outcomes: list[tuple[str, bool]]) -> None:
    """Print one line of scores."""
    precision = rate(kind != CALM for kind, fired in outcomes if fired)
    recall = rate(fired for kind, fired in outcomes if kind != CALM)
    implicit = rate(fired for kind, fired in outcomes if kind == "implicit")
    f1 = 2 * recall.count / (precision.of + recall.of)
    scores = f"F1 {f1:.3f}, precision {shown(precision)}, recall {shown(recall)}, implicit {shown(implicit)}"
    print(f"{label:<12}{len(outcomes)} messages: {scores}")


async def main() -> None:
    """Score each trigger, by language and in all."""
    classifier = trigger_classifier(SentenceEncoder())
    profile = read_profile(ROOT / "characters/queen-of-hearts.toml")
    tables = tomllib.loads((ROOT / "benchmarks/data/trigger_held_out.toml").read_text(encoding="utf-8"))
    for name, trigger in {"learned": Trigger(classifier), "rules": Trigger()}.items():
        everything = []
        for language, table in tables.items():
            outcomes = [
                (
                    kind,
                    Reason.EMOTION in (await trigger.read(Scene.first_meeting(profile, "Sam", text))).reasons,
                )
                for kind, lines in table.items()
                for text in lines.strip().splitlines()
            ]
            report(f"{name} {language}", outcomes)
            everything += outcomes
        report(name, everything)
    await classifier.close()


if __name__ == "__main__":
    asyncio.run(main())
