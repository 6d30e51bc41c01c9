"""Lay an evaluation's figures out as a table, for a terminal or a page."""

from collections.abc import Mapping

from bot.evaluation.systems import ENGINE, PLAIN
from persona_core.evaluation.consistency.metrics import METRICS
from persona_core.evaluation.rates import Estimate

Figures = Mapping[str, Mapping[str, Estimate]]
"""By system and metric."""

COMPARED_IN_TOKENS = (PLAIN, "never-think", "always-think")


def rows(figures: Figures) -> list[list[str]]:
    """Give a row for each metric, with a cell for each system."""
    return [
        [metric.title, *(_cell(own.get(name), metric.form) for own in figures.values())]
        for name, metric in METRICS.items()
        if any(name in own for own in figures.values())
    ]


def token_costs(figures: Figures) -> list[str]:
    """Compare all the tokens that the engine read and wrote with those of other systems."""
    totals = {name: own["tokens_read"].value + own["tokens_written"].value for name, own in figures.items()}
    return [
        f"Tokens of the engine against {name}: {totals[ENGINE] / totals[name] - 1:+z.0%}."
        for name in COMPARED_IN_TOKENS
        if ENGINE in totals and totals.get(name)
    ]


def _cell(found: Estimate | None, form: str) -> str:
    if found is None:
        return ""
    interval = "" if found.low is None else f" ({found.low:{form}} to {found.high:{form}})"
    return f"{found.value:{form}}{interval}"
