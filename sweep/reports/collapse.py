"""Figures for laws and bounds: how far the measurements lie from a formula."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from sweep.analysis import wording
from sweep.analysis.bounds import FALSE_ALARM, BoundCheck
from sweep.analysis.contest import Contest
from sweep.reports import captions
from sweep.reports.canvas import (
    GREY,
    MAX_MARKS,
    PALE,
    Drawing,
    Palette,
    canvas,
    log_axis,
    tick,
    typeset,
)

MAX_LAWS = 4
MAX_POINTS = 2000


def collapse(found: Contest, factor: float) -> Drawing:
    """Measured over predicted under each law. The right law brings every cell to one level."""
    laws, cells = found.laws[:MAX_LAWS], found.cells
    (along, x), *others = found.axes.items()
    shade, by = others[0] if others else ("", np.zeros(len(x)))
    levels = np.unique(by)
    colours = colormaps["viridis"](np.linspace(0, 0.9, len(levels)))
    keyed = sorted({round(i * (len(levels) - 1) / 3) for i in range(4)}) if others else []
    legend = [(f"{shade} = {tick(levels[i])}", _dot(colours[i])) for i in keyed]
    figure, panels = canvas([1.1] * len(laws), legend, gap=0.26)
    extent = np.concatenate([[1 / factor, factor], *(law.ratio.clip(1e-4, 1e4) for law in laws)])
    rest = np.column_stack([by, *(values for _, values in others)])
    lines = np.unique(rest, axis=0, return_inverse=True)[1].ravel()
    order = np.lexsort((x, lines))
    breaks = np.flatnonzero(np.diff(lines[order])) + 1
    for panel, law in zip(panels, laws, strict=True):
        panel.axhspan(1 / factor, factor, color=PALE, linewidth=0, zorder=0)
        panel.axhline(1, color=GREY, linewidth=0.5)
        joined = (np.insert(values[order], breaks, np.nan) for values in (x, law.ratio))
        panel.plot(*joined, color="#aaaaaa", linewidth=0.4)
        for part, style in ((~found.held, "facecolors"), (found.held, "edgecolors")):
            drawn = np.flatnonzero(part)[:: 1 + len(x) // MAX_POINTS]
            paint: dict[str, Any] = {"facecolors": "white", "edgecolors": "none"}
            paint[style] = colours[np.searchsorted(levels, by[drawn])]
            panel.scatter(x[drawn], law.ratio[drawn], s=11, linewidths=0.8, zorder=3, **paint)
        won = " (wins)" if law is found.winner and len(laws) > 1 else ""
        panel.set_title(typeset(law.text, 40) + won)
        log_axis(panel, "x", x, along if panel is panels[-1] else None)
        log_axis(panel, "y", extent, "measured / law")
    return Drawing(
        figure,
        f"{cells.name}: {cells.selection.quantity} over each law's prediction, in "
        f"{wording.count(len(x), 'cell')} with {along} = {wording.span(x.tolist())}. The band is a "
        f"factor of {factor:g} either way. Constants are fitted on relative error; a law is judged "
        f"on how it forecasts the hollow points ({found.held_out}) from the rest. "
        f"{captions.worst_case(cells.cells)} {captions.replicates(cells.cells)}"
        + captions.first_of(len(laws), len(found.laws), "laws"),
    )


def against_bounds(sides: Sequence[BoundCheck], palette: Palette) -> Drawing:
    """Each comparison as a point, with the diagonal that it must not cross."""
    quantity = sides[0].quantity
    names = sorted({name for side in sides for name in side.checks["opponent"]})
    shown = names[:MAX_MARKS] if len(names) <= MAX_MARKS else []
    marks = dict(zip(shown, palette.marks(shown), strict=True))
    legend = [(name, {"linestyle": "", **mark}) for name, mark in marks.items()]
    figure, panels = canvas([2.0 if len(sides) == 1 else 1.5] * len(sides), legend, gap=0.58)
    for panel, side in zip(panels, sides, strict=True):
        _comparisons(panel, side, marks)
    every = sides[0].checks
    cells = wording.count(every["cell"].n_unique(), "cell")
    return Drawing(
        figure,
        f"Measured {quantity} against the bound, in {cells} with T = "
        f"{wording.span(every['T'].to_list())}; the shaded side breaks it. A deterministic "
        f"learner's upper bound is compared with its worst game. {captions.replicates(every)} "
        f"Bars are the sampling error allowed: one-sided Student limits at {FALSE_ALARM:.1%} over "
        "all cells together."
        + captions.first_of(min(every.height, MAX_POINTS), every.height, "points"),
    )


def _comparisons(panel: Axes, side: BoundCheck, marks: dict[str, dict[str, Any]]) -> None:
    """Against the bound itself, or against an axis if the bound is one number."""
    checks = side.checks.sort("excess", descending=True).head(MAX_POINTS)
    flat = checks["limit"].n_unique() == 1
    x = max(("T", "k", "n"), key=lambda axis: checks[axis].n_unique()) if flat else "limit"
    for (name,), part in checks.group_by("opponent", maintain_order=True):
        mark = marks.get(name, {"color": GREY, "marker": "o"})
        noisy = part.filter(~part["certain"] & part["allowance"].is_finite())
        ends = (noisy["measured"] - noisy["allowance"], noisy["measured"] + noisy["allowance"])
        panel.vlines(noisy[x], *ends, color=mark["color"], linewidth=0.5, alpha=0.5)
        panel.plot(part[x], part["measured"], linestyle="", ms=3, mfc="none", **mark)
    both = np.concatenate([checks["limit"], checks["measured"]])
    bound = side.formula or f"proven {side.side} bound"
    log_axis(panel, "x", checks[x] if flat else both, x if flat else bound)
    log_axis(panel, "y", both, side.quantity)
    span, (bottom, top) = panel.get_xlim(), panel.get_ylim()
    edge = [checks["limit"][0]] * 2 if flat else span
    beyond = top if side.side == "upper" else bottom
    panel.fill_between(span, edge, beyond, color="#000000", alpha=0.06, linewidth=0)
    panel.plot(span, edge, color=GREY, linewidth=0.7)
    word = "at most" if side.side == "upper" else "at least"
    panel.set_title(
        typeset(f"claimed: {word} {side.formula or 'the proven bound'}", 46), color=GREY
    )


def _dot(colour: Any) -> dict[str, Any]:
    return {"color": colour, "marker": "o", "linestyle": ""}
