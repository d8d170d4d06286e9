"""Maps of the grid: which learner wins each cell, and which adversary is worst in it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from sweep.analysis import wording
from sweep.analysis.envelope import CONTENDING, Envelope
from sweep.analysis.overview import winners
from sweep.analysis.variables import params
from sweep.reports import captions
from sweep.reports.canvas import GREY, Drawing, Palette, canvas, tick, typeset

MAX_PANELS = 3
MAX_NAMES = 16
MAX_SIDE = 64
"""A map with more values along a side than this shows evenly spaced ones."""


def winning_learners(whole: Envelope, palette: Palette) -> Drawing | None:
    best = winners(whole.cells)
    if best.is_empty():
        return None
    settings = sorted(best.partition_by("class", "class_params"), key=len, reverse=True)
    titles = [_class(part) for part in settings]
    drawing = _maps(settings, titles, "series", palette)
    return drawing._replace(
        caption=f"The learner with the fewest worst-case {whole.selection.quantity} in each cell. "
        f"A hollow mark leads by no more than {CONTENDING:g} standard errors, or ties. "
        f"{captions.replicates(whole.cells)}{drawing.caption}"
    )


def worst_adversaries(whole: Envelope, palette: Palette) -> Drawing | None:
    contested = whole.cells.filter(pl.col("adversaries") != pl.col("opponent"))
    if contested.is_empty():
        return None
    contested = contested.with_columns(tied=pl.col("contenders") > 1)
    series = sorted(contested.partition_by("series"), key=len, reverse=True)
    drawing = _maps(series, [part["series"][0] for part in series], "opponent", palette)
    return drawing._replace(
        caption=f"The adversary that forces the most {whole.selection.quantity} in each cell. "
        f"A hollow mark leads by no more than {CONTENDING:g} standard errors, or ties. "
        f"{captions.replicates(contested)}{drawing.caption}"
    )


def _class(cells: pl.DataFrame) -> str:
    name = cells["class"][0]
    return "" if name == "universal" else wording.player(name, params(cells["class_params"][0]))


def _maps(
    parts: Sequence[pl.DataFrame], titles: Sequence[str], column: str, palette: Palette
) -> Drawing:
    planes = [_plane(part) for part in parts[:MAX_PANELS]]
    names = pl.concat(cells[column] for cells, _, _ in planes).value_counts()
    frequent = names.sort("count", column, descending=[True, False])[column].head(MAX_NAMES)
    marks = dict(zip(frequent, palette.marks(frequent.to_list()), strict=True))
    legend = [(name, {"linestyle": "", "ms": 4.5, **mark}) for name, mark in marks.items()]
    heights = [min(1.9, 0.3 + 0.13 * cells[y].n_unique()) for cells, (_, y), _ in planes]
    figure, panels = canvas(heights, legend, gap=0.58)
    for panel, (cells, axes, fixed), title in zip(panels, planes, titles, strict=False):
        _map(panel, cells, axes, column, marks)
        panel.set_title(typeset(", ".join(filter(None, (title, fixed))), 46), color=GREY)
    return Drawing(figure, captions.first_of(len(planes), len(parts), "maps"))


def _plane(cells: pl.DataFrame) -> tuple[pl.DataFrame, tuple[str, str], str]:
    """The (T, k) plane, or n in place of one that is fixed, at the third axis's fullest value."""
    x, y, third = sorted(("T", "k", "n"), key=lambda axis: cells[axis].n_unique() == 1)
    if cells.select(x, y).is_duplicated().any():
        counts = cells.group_by(third).len().sort("len", third)
        cells = cells.filter(pl.col(third) == counts[third][-1])
    for axis in (x, y):
        values = cells[axis].unique().sort()
        kept = values.gather_every(math.ceil(len(values) / MAX_SIDE)).to_list()
        cells = cells.filter(pl.col(axis).is_in(kept))
    return cells, (x, y), f"{third} = {wording.span(cells[third].to_list())}"


def _map(
    panel: Axes, cells: pl.DataFrame, axes: tuple[str, str], column: str, marks: dict[str, Any]
) -> None:
    """Values are spaced evenly, whatever they are, so that k = 0 has a place."""
    sides = [cells[axis].unique().sort() for axis in axes]
    room = np.array(panel.get_window_extent().size) * 72 / panel.figure.dpi
    size = min(6.5, *(0.62 * points / len(side) for points, side in zip(room, sides, strict=True)))
    placed = cells.with_columns(x=pl.col(axes[0]).rank("dense"), y=pl.col(axes[1]).rank("dense"))
    for (name, tied), part in placed.group_by(column, "tied", maintain_order=True):
        mark = marks.get(name, {"color": GREY, "marker": "."})
        fill = "white" if tied else mark["color"]
        panel.plot(part["x"], part["y"], linestyle="", markersize=size, mfc=fill, **mark)
    for axis, name, side, most in zip((panel.xaxis, panel.yaxis), axes, sides, (6, 8), strict=True):
        places = range(0, len(side), math.ceil(len(side) / most))
        axis.set_ticks([place + 1 for place in places], [tick(side[place]) for place in places])
        axis.set_label_text(name)
    panel.set(xlim=(0.4, len(sides[0]) + 0.6), ylim=(0.4, len(sides[1]) + 0.6))
