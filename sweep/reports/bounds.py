"""The figure of a bound: each measurement against its limit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from sweep.analysis import wording
from sweep.analysis.bounds import FALSE_ALARM, BoundCheck
from sweep.reports import captions
from sweep.reports.canvas import (
    GREY,
    MAX_MARKS,
    MAX_POINTS,
    Drawing,
    Palette,
    canvas,
    log_axis,
    typeset,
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
