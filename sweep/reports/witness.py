"""The picture of a witness: its labels, who says 1 when, and the mistakes that follow."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from numpy.typing import NDArray

from sweep.reports.canvas import COLOURS, GREY, STYLE, canvas, tick, typeset

FORMATS = (".png", ".svg", ".pdf")
_COLUMNS, _ROWS = 768, 96
_TARGET = COLOURS[2]


class Picture(NamedTuple):
    title: str
    groups: int
    target: int
    stretches: Sequence[tuple[Sequence[int], int, int]]
    """The groups that say 1, the label, and the number of rounds."""
    rounds: NDArray[np.int64]
    """Increasing, from 0 to T."""
    false_positives: NDArray[np.int64]
    false_negatives: NDArray[np.int64]
    """The counts after each of `rounds`."""
    bound: float | None


def draw(picture: Picture, path: Path) -> None:
    T, mistakes = int(picture.rounds[-1]), picture.false_positives + picture.false_negatives
    curves: list[tuple[str, Any, dict[str, Any]]] = [
        ("mistakes", mistakes, {"color": "black"}),
        ("false positives", picture.false_positives, {"color": COLOURS[0], "ls": "--"}),
        ("false negatives", picture.false_negatives, {"color": COLOURS[1], "ls": "-."}),
    ]
    if picture.bound is not None:
        # A bound far above would flatten the curves, so the legend alone gives it.
        height = picture.bound if picture.bound <= 3 * mistakes[-1] else np.nan
        level = np.full(len(mistakes), height)
        curves.append(
            (f"bound: {tick(round(picture.bound, 1))}", level, {"color": GREY, "ls": ":"})
        )

    with matplotlib.style.context(STYLE, after_reset=True):
        legend = [(name, style) for name, _, style in curves]
        figure, (labels, target, others, counts) = canvas([0.1, 0.1, 0.7, 1.4], legend, gap=0.08)
        ones, said = _rasters(picture, T)
        labels.set_title(typeset(picture.title, 46), color=GREY)
        _strip(labels, ones[None], T, "black", "label 1")
        _strip(target, said[:1], T, _TARGET, "target")
        _strip(others, said[1:], T, GREY, "others\nwho\nsay 1")
        for _, values, style in curves:
            counts.plot(picture.rounds, values, **style)
        counts.set(xlim=(0, T), ylim=(0, None), xlabel="round", ylabel="mistakes so far")
        for axis in (counts.xaxis, counts.yaxis):
            axis.get_major_locator().set_params(integer=True, nbins=5)  # type: ignore[call-arg]
            axis.set_major_formatter(lambda v, _: f"{v:.0f}" if v < 1e5 else tick(v))
        figure.savefig(path, dpi=300)


def _rasters(picture: Picture, T: int) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """By slice of time: the share of labels that are 1, and who speaks, the target first."""
    columns, rows = min(T, _COLUMNS), max(1, min(picture.groups - 1, _ROWS))
    others = np.arange(picture.groups) - (np.arange(picture.groups) > picture.target)
    row_of = 1 + others * rows // max(1, picture.groups - 1)
    row_of[picture.target] = 0
    said, start, edges, ones = np.zeros((1 + rows, columns), bool), 0, [0], [0]
    for speakers, label, repeats in picture.stretches:
        stop = start + repeats
        said[row_of[list(speakers)], start * columns // T : -(-stop * columns // T)] = True
        edges.append(stop)
        ones.append(ones[-1] + label * repeats)
        start = stop
    share = np.diff(np.interp(np.linspace(0, T, columns + 1), edges, ones)) * columns / T
    return share, said


def _strip(panel: Axes, values: NDArray[Any], T: int, colour: str, name: str) -> None:
    shades = LinearSegmentedColormap.from_list(name, ["white", colour])
    panel.imshow(
        values, shades, vmin=0, vmax=1, aspect="auto", extent=(0, T, 0, 1), interpolation="nearest"
    )
    panel.set_xticks([])
    panel.set_yticks([0.5], [name])
    panel.tick_params(length=0)
    panel.grid(False)
    panel.spines[:].set(visible=True, color="#bbbbbb")
