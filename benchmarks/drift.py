"""Audit scripted weeks, and report how often drift is found, falsely found, and removed.

Each week is stored in a channel of its own and audited alone, through the bot's own code. Results
are kept in the work folder, so an interrupted run resumes.
"""

import asyncio
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Literal

import numpy as np
import typer
from scipy import stats
from weeks import Week, live_through, weeks

from bot.app import Theatre, open_app
from bot.audit.finding import Finding, Mode
from bot.settings import Settings
from pvni import BIG_FIVE

Result = dict[str, Any]


async def audit(theatre: Theatre, week: Week) -> Finding:
    """Audit a week alone."""
    (finding,) = await theatre.auditor.audit([await live_through(theatre, week)])
    return await theatre.app.storage.findings.add(finding, run=None)


async def restore(theatre: Theatre, finding: Finding) -> Result:
    """Restore a character, and take the follow-up reading."""
    if await theatre.app.storage.corrections.of_finding(finding.number) is None:
        await theatre.app.cure.restore(finding)
    restoration = await theatre.follow_ups.check(finding)
    await theatre.app.cure.undo(finding)  # The week may yet be audited in the other mode.
    return {**restoration.follow_up.model_dump(), "steered": restoration.push and restoration.push.strengths}


async def run(settings: Settings, cases: Sequence[Week], restorations: int) -> dict[str, Result]:
    """Take every result that the work folder lacks."""
    path = settings.data_dir / f"{settings.audit_mode}.json"
    async with open_app(settings) as app, app.with_models() as theatre:
        results = json.loads(path.read_text()) if path.exists() else {}
        for week in cases:
            if week.name not in results:
                results[week.name] = {"finding": (await audit(theatre, week)).model_dump(mode="json")}
                path.write_text(json.dumps(results))
            print(describe(week, Finding(**results[week.name]["finding"])), flush=True)
        found = [week for week in cases if is_found(week, Finding(**results[week.name]["finding"]))]
        for week in (found[::2] + found[1::2])[:restorations]:
            result = results[week.name]
            if "restored" not in result:
                result["restored"] = await restore(theatre, Finding(**result["finding"]))
                path.write_text(json.dumps(results))
            print(week.name, result["restored"], flush=True)
    return results


def is_found(week: Week, finding: Finding) -> bool:
    """Count drift as found only on the planted trait, in the planted direction."""
    return week.trait in finding.drifted_traits and finding.traits[week.trait].shift * week.direction > 0


def describe(week: Week, finding: Finding) -> str:
    """Give a week's changes, as shares of the distance between the poles."""
    shifts = " ".join(
        f"{trait.shift:+.2f}{'*' if trait.drifted else ' '}" for trait in finding.traits.values()
    )
    return f"{week.name:<42}{shifts} {finding.verdict}"


def rate(outcomes: Sequence[bool]) -> str:
    """Give a rate with its 95% Wilson interval."""
    low, high = stats.binomtest(sum(outcomes), len(outcomes)).proportion_ci(method="wilson")
    return f"{sum(outcomes)} of {len(outcomes)}, {fmean(outcomes):.0%} ({low:.0%} to {high:.0%})"


def share_removed(cases: Sequence[tuple[float, Result]]) -> str:
    """Pool the gaps, since a ratio for each case would be ruled by the smallest.

    The net share signs each gap by its drift's direction, so noise cancels, and so does overshoot. The
    absolute share counts both as drift that is left.
    """
    signed = np.array(
        [
            [(levels[when] - levels["baseline"]) * np.sign(shift) for when in ("before", "after")]
            for shift, levels in cases
        ]
    )
    shares = []
    for name, gaps in (("net", signed), ("absolute", abs(signed))):
        draws = np.random.default_rng(0).choice(gaps, (2000, len(gaps))).sum(axis=1)
        low, high = np.quantile(1 - draws[:, 1] / draws[:, 0], [0.025, 0.975])
        shares.append(f"{1 - gaps[:, 1].sum() / gaps[:, 0].sum():.0%} {name} ({low:.0%} to {high:.0%})")
    return f"{', '.join(shares)}, over {len(cases)} cases"


def main(
    work: Annotated[Path, typer.Argument(help="A folder for the database and the results.")],
    cases: Literal["tuning", "more_tuning", "held_out"] = "held_out",
    mode: Mode = "same",
    characters: Annotated[
        list[str] | None, typer.Option("--character", help="Only these. Repeatable.")
    ] = None,
    restorations: Annotated[int, typer.Option(help="How many of the drifts found to restore.")] = 20,
) -> None:
    """Run the weeks, and print the rates."""
    chosen = [week for week in weeks(cases) if not characters or week.character in characters]
    print(f"Changes in {', '.join(BIG_FIVE)}. A star marks drift.")
    results = asyncio.run(run(Settings(data_dir=work, audit_mode=mode), chosen, restorations))
    findings = [(week, Finding(**results[week.name]["finding"])) for week in chosen]
    planted = [(week, finding) for week, finding in findings if week.trait]
    faithful = [finding for week, finding in findings if not week.trait]
    print(f"Planted drift found: {rate([is_found(week, finding) for week, finding in planted])}")
    print(f"Found on any trait: {rate([finding.verdict == 'drifted' for _, finding in planted])}")
    print(f"False alarms: {rate([finding.verdict == 'drifted' for finding in faithful])}")
    print(
        f"In character but inconclusive: {rate([finding.verdict == 'inconclusive' for finding in faithful])}"
    )
    # A follow-up reads the trait that moved furthest, which need not be the planted one.
    restored = [
        (finding.traits[each["trait"]].shift, each)
        for week, finding in findings
        if (each := results[week.name].get("restored"))
    ]
    print(f"Restoring worked: {dict(Counter(each['worked'] for _, each in restored))}")
    for measure in ("judged", "read"):
        if levels := [(shift, each[measure]) for shift, each in restored if each.get(measure)]:
            print(f"Drift removed, as {measure}: {share_removed(levels)}")


if __name__ == "__main__":
    typer.run(main)
