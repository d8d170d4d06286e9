"""The figure of competing laws: how far the measurements lie from each."""

from typing import Any

import numpy as np
from matplotlib import colormaps

from sweep.analysis import wording
from sweep.analysis.contest import Contest
from sweep.reports import captions
from sweep.reports.canvas import GREY, MAX_POINTS, PALE, Drawing, canvas, log_axis, tick, typeset

MAX_LAWS = 4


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


def _dot(colour: Any) -> dict[str, Any]:
    return {"color": colour, "marker": "o", "linestyle": ""}
