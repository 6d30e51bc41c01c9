"""Draw scores as PNG pictures that read well on a phone, from any thread."""

import math
import threading
from collections.abc import Collection, Mapping, Sequence
from io import BytesIO
from itertools import cycle
from textwrap import fill
from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.text import Text

from pvni.types import BIG_FIVE

# The Okabe-Ito colours, each with a line and a marker that tell it apart without them.
STYLES = (
    ("#0072B2", "-", "o"),
    ("#D55E00", "--", "s"),
    ("#009E73", ":", "^"),
    ("#CC79A7", "-.", "D"),
    ("#000000", (0, (5, 1, 1, 1, 1, 1)), "X"),
    ("#E69F00", (0, (8, 3)), "v"),
)
HATCHES = ("", "///", "...", "xx")
PAPER, INK, FAINT, GRID = "#FFFFFF", "#1A1A1A", "#666666", "#CCCCCC"
CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei", "PingFang SC", "Microsoft YaHei")
DPI = 130
TITLE_SIZE, LABEL_SIZE, TICK_SIZE = 19, 15, 11
TITLE_COLUMNS, MAX_TITLE_CHARACTERS, MAX_LABEL_CHARACTERS = 36, 100, 24
RINGS = (25, 50, 75, 100)
LABEL_RADIUS = 108
LEGEND_COLUMNS = 2
MIN_TREND_REACH = 25  # Points either way, so that noise does not fill the picture.
# Matplotlib's font cache is shared between figures, and is not safe to use from two threads at once.
_DRAWING = threading.Lock()

Series = Mapping[str, Mapping[str, float | None]]
Bands = Mapping[str, Mapping[str, tuple[float, float]]]


def radar(
    series: Series, *, title: str = "", unreliable: Collection[str] = (), bands: Bands | None = None
) -> bytes:
    """Draw each series' scores from 0 to 100, with any intervals in `bands`. None leaves a gap."""
    traits = list(dict.fromkeys(trait for scores in series.values() for trait in scores)) or list(BIG_FIVE)
    angles = [2 * math.pi * index / len(traits) for index in range(len(traits))]
    around = [*zip(traits, angles, strict=True), (traits[0], 2 * math.pi)]
    with _DRAWING:
        figure = Figure(figsize=(6, 6), facecolor=PAPER)
        axes = figure.add_subplot(projection="polar", theta_offset=math.pi / 2, theta_direction=-1)
        axes.set(ylim=(0, RINGS[-1]), xticks=angles, xticklabels=[], yticks=RINGS, facecolor=PAPER)
        axes.set(rlabel_position=180 / len(traits))
        axes.tick_params(labelsize=TICK_SIZE, labelcolor=FAINT)
        axes.grid(color=GRID)
        axes.spines["polar"].set_color(GRID)
        for trait, angle in zip(traits, angles, strict=True):
            _label_spoke(axes, trait, angle, reliable=trait not in unreliable)
        lines = []
        for (label, scores), (colour, dashes, marker) in zip(series.items(), cycle(STYLES)):
            radii = [math.nan if (value := scores.get(trait)) is None else value for trait, _ in around]
            theta = [angle for _, angle in around]
            lines += axes.plot(
                theta, radii, color=colour, ls=dashes, marker=marker, lw=2.5, ms=9, clip_on=False
            )
            if band := (bands or {}).get(label):
                low, high = zip(*(band.get(trait, (math.nan, math.nan)) for trait, _ in around), strict=True)
                axes.fill_between(theta, low, high, color=colour, alpha=0.18, lw=0)
        if lines:
            figure.legend(lines, _labels(series), bbox_to_anchor=(0.5, 0.02), **_legend_style())
        return _finish(figure, title, title_height=1.02)


def box_plot(samples: Mapping[str, Mapping[str, Sequence[float]]], *, title: str = "") -> bytes:
    """Draw the spread of each method's scores (method, then trait), one row of boxes a trait."""
    traits = list(dict.fromkeys(trait for scores in samples.values() for trait in scores))
    slot = 1 / (len(samples) + 1)
    with _DRAWING:
        figure = Figure(figsize=(6, 7), facecolor=PAPER)
        axes = figure.add_subplot(facecolor=PAPER)
        keys = []
        for index, (scores, (colour, _, _), hatch) in enumerate(
            zip(samples.values(), cycle(STYLES), cycle(HATCHES))
        ):
            style = {"facecolor": (colour, 0.45), "edgecolor": INK, "hatch": hatch}
            keys.append(Patch(facecolor=(colour, 0.45), edgecolor=INK, hatch=hatch))
            for trait, values in scores.items():
                axes.boxplot(
                    values,
                    positions=[traits.index(trait) + (index + 1) * slot - 0.5],
                    widths=0.8 * slot,
                    whis=(0, 100),
                    orientation="horizontal",
                    patch_artist=True,
                    manage_ticks=False,
                    boxprops=style,
                    medianprops={"color": INK},
                )
        axes.set(xlim=(0, RINGS[-1]), ylim=(len(traits) - 0.5, -0.5))
        axes.set_yticks(range(len(traits)), [_trait_name(trait, wrap=True) for trait in traits])
        axes.tick_params(labelsize=LABEL_SIZE, labelcolor=INK)
        axes.hlines([row + 0.5 for row in range(len(traits) - 1)], 0, RINGS[-1], color=GRID)
        figure.legend(keys, _labels(samples), bbox_to_anchor=(0.5, 0.05), **_legend_style())
        return _finish(figure, title, title_height=0.9)


def trend(
    dates: Sequence[str], changes: Mapping[str, Sequence[float | None]], *, breaks: Collection[int] = ()
) -> bytes:
    """Draw each trait's change from baseline by date. A line stops short of each index in `breaks`."""
    with _DRAWING:
        figure = Figure(figsize=(6, 4), facecolor=PAPER)
        axes = figure.add_subplot(facecolor=PAPER)
        lines = []
        for values, (colour, dashes, marker) in zip(changes.values(), cycle(STYLES)):
            points = [(at, math.nan if value is None else value) for at, value in enumerate(values)]
            across, up = zip(*sorted([*points, *((at - 0.5, math.nan) for at in breaks)]), strict=True)
            lines += axes.plot(across, up, color=colour, ls=dashes, marker=marker, lw=2.5, ms=8)
        for at in breaks:
            axes.axvline(at - 0.5, color=FAINT, ls=":")
            axes.text(at - 0.5, 1.02, "new\nbaseline", transform=axes.get_xaxis_transform(), ha="center")
        reach = max(MIN_TREND_REACH, *map(abs, axes.get_ylim()))
        axes.axhline(0, color=INK, lw=1)
        axes.set(ylim=(-reach, reach))
        axes.set_xticks(range(len(dates)), dates, rotation=45, ha="right")
        axes.set_ylabel("Points from baseline", fontsize=LABEL_SIZE, color=INK)
        axes.tick_params(labelsize=TICK_SIZE, labelcolor=INK)
        axes.grid(axis="y", color=GRID)
        names = [_trait_name(trait, wrap=False) for trait in changes]
        figure.legend(lines, names, bbox_to_anchor=(0.5, -0.04), **_legend_style())
        return _finish(figure, "", title_height=1)


def lines(
    series: Mapping[str, Sequence[float | None]], across: str, up: str, mark: float | None = None
) -> bytes:
    """Draw values of about 0 to 1 against their number, with a level line at `mark`. None leaves a gap."""
    with _DRAWING:
        figure = Figure(figsize=(7, 4), facecolor=PAPER)
        axes = figure.add_subplot(facecolor=PAPER)
        drawn = []
        for at, (values, (colour, dashes, _)) in enumerate(zip(series.values(), cycle(STYLES))):
            heights = [math.nan if value is None else value for value in values]
            width = 2.5 / (1 + at // len(STYLES))
            drawn += axes.plot(range(1, len(values) + 1), heights, color=colour, ls=dashes, lw=width)
        if mark is not None:
            axes.axhline(mark, color=FAINT, lw=1)
        low, high = axes.get_ylim()
        axes.set(ylim=(min(low, 0), max(high, 1)))
        axes.locator_params(axis="x", integer=True)
        axes.set_xlabel(across, fontsize=LABEL_SIZE, color=INK)
        axes.set_ylabel(up, fontsize=LABEL_SIZE, color=INK)
        axes.tick_params(labelsize=TICK_SIZE, labelcolor=INK)
        axes.grid(axis="y", color=GRID)
        figure.legend(drawn, _labels(series), bbox_to_anchor=(0.5, -0.04), **_legend_style())
        return _finish(figure, "", title_height=1)


def _label_spoke(axes: Axes, trait: str, angle: float, *, reliable: bool) -> None:
    """Write a trait's name clear of the outer ring: beside it, above it or below it."""
    across, up = math.sin(angle), math.cos(angle)
    beside = abs(across) > abs(up)
    axes.text(
        angle,
        LABEL_RADIUS if beside else LABEL_RADIUS / math.sqrt(abs(up)),
        _trait_name(trait, wrap=beside) + ("" if reliable else "\n(unreliable)"),
        ha=("left" if across > 0 else "right") if beside else "center",
        va="center" if beside else ("bottom" if up > 0 else "top"),
        color=INK if reliable else FAINT,
        fontsize=LABEL_SIZE,
    )


def _trait_name(trait: str, *, wrap: bool) -> str:
    """Name a trait, breaking the two longest words where they would make the picture wide."""
    broken = {"conscientiousness": "conscien-\ntiousness", "neuroticism": "neuro-\nticism"}
    return (broken.get(trait, trait) if wrap else trait).capitalize()


def _labels(labels: Collection[str]) -> list[str]:
    limit = MAX_LABEL_CHARACTERS
    return [label if len(label) <= limit else label[: limit - 1] + "…" for label in labels]


def _legend_style() -> dict[str, Any]:
    return {
        "loc": "upper center",
        "ncols": LEGEND_COLUMNS,
        "fontsize": LABEL_SIZE,
        "labelcolor": INK,
        "frameon": False,
        "handlelength": 3,
    }


def _finish(figure: Figure, title: str, title_height: float) -> bytes:
    """Add the title and render, with every text literal and in a font that has Chinese if one is here."""
    if title:
        heading = fill(title[:MAX_TITLE_CHARACTERS], TITLE_COLUMNS)
        figure.suptitle(heading, y=title_height, va="bottom", fontsize=TITLE_SIZE, weight="bold", color=INK)
    installed = set(font_manager.get_font_names())
    for text in figure.findobj(Text):
        text.set(
            parse_math=False, fontfamily=["DejaVu Sans", *(font for font in CJK_FONTS if font in installed)]
        )
    picture = BytesIO()
    figure.savefig(picture, format="png", dpi=DPI, facecolor=PAPER, bbox_inches="tight", pad_inches=0.25)
    return picture.getvalue()
