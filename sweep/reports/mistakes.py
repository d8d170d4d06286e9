"""When mistakes are made, and of which kind."""

import numpy as np
import polars as pl

from sweep.analysis import wording
from sweep.analysis.envelope import Envelope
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


def over_time(curves: pl.DataFrame, palette: Palette) -> Drawing | None:
    if curves.is_empty():
        return None
    every = curves.partition_by("series")
    parts = every[:MAX_MARKS]
    marks = palette.marks([part["series"][0] for part in parts])
    labels = [f"{part['series'][0]} against {part['opponent'][0]}" for part in parts]
    figure, (panel,) = canvas([1.9], list(zip(labels, marks, strict=True)))
    for part, mark in zip(parts, marks, strict=True):
        panel.plot(part["round"], part["mistakes"], markersize=2.2, linewidth=0.9, **mark)
    cell = wording.cell(curves.row(0, named=True))
    panel.set_title(typeset(cell, 46), color=GREY)
    log_axis(panel, "x", curves["round"], "round")
    log_axis(panel, "y", curves["mistakes"], "mistakes so far")
    return Drawing(
        figure,
        f"Mistakes over time at {cell}, each learner against its worst adversary there, read at "
        f"the powers of two. {captions.replicates(curves)}"
        + captions.first_of(len(parts), len(every), "learners"),
    )


def by_kind(whole: Envelope, palette: Palette) -> Drawing:
    every = sorted(whole.cells.partition_by("series"), key=len, reverse=True)
    parts = [
        p.gather_every(1 + p.height * MAX_MARKS // (4 * MAX_POINTS)) for p in every[:MAX_MARKS]
    ]
    names = [part["series"][0] for part in parts]
    marks = [{"linestyle": "", "mfc": "none", **mark} for mark in palette.marks(names)]
    figure, (panel,) = canvas([2.05], list(zip(names, marks, strict=True)), titled=False)
    for part, mark in zip(parts, marks, strict=True):
        panel.plot(part["false_positives"], part["false_negatives"], markersize=3.2, **mark)
    both = np.concatenate(
        [p[kind] for p in parts for kind in ("false_positives", "false_negatives")]
    )
    log_axis(panel, "x", both, "false positives")
    log_axis(panel, "y", both, "false negatives")
    panel.plot([0, 1], [0, 1], color=GREY, linewidth=0.5, transform=panel.transAxes)
    return Drawing(
        figure,
        "False positives against false negatives, with a mark for each cell; on the diagonal they "
        f"balance. {captions.worst_case(whole.cells)} {captions.replicates(whole.cells)}"
        + captions.first_of(sum(map(len, parts)), whole.cells.height, "cells"),
    )
