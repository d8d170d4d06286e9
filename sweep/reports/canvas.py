"""The look that all figures share: column width, colour-blind-safe marks, and plain log axes.

Layout is arithmetic and tick labels are plain text, because matplotlib's layout engines and its
mathematics parser would take most of a report's time.
"""

import io
import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, NullLocator
from numpy.typing import ArrayLike

WIDTH = 3.3
"""Inches: one column of a two-column paper."""
MAX_MARKS = 8
MAX_POINTS = 2000
GREY, PALE = "#555555", "#e6e6e6"
COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
"""Okabe and Ito's, with grey for their yellow, which is lost on white."""
MARKERS = "os^Dv<>P"
STYLE: dict[Any, Any] = {
    "font.size": 7.5,
    "axes.titlesize": 7.5,
    "axes.titlelocation": "left",
    "axes.titlepad": 3,
    "axes.titley": 1.0,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": "#ededed",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.6,
    "lines.markeredgewidth": 0.7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    **{f"{axis}tick.major.{key}": v for axis in "xy" for key, v in (("size", 2.5), ("width", 0.6))},
    "text.parse_math": False,  # a $ in a user's name stays a $
    "svg.hashsalt": "sweep",
}

_SUPERSCRIPT = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LEFT, _BOTTOM, _ROW, _CHARACTERS = 0.56, 0.38, 0.135, 54


class Plate(NamedTuple):
    """A finished figure."""

    name: str
    caption: str
    svg: bytes
    pdf: bytes


class Drawing(NamedTuple):
    figure: Figure
    caption: str

    def plate(self, name: str) -> Plate:
        svg, pdf = io.BytesIO(), io.BytesIO()
        self.figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
        # Publishers refuse Type 3 fonts, and embedding TrueType takes longer than all the drawing,
        # so letters go in as outlines.
        for text in self.figure.findobj(Text):
            text.set_path_effects([Normal()])
        self.figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        return Plate(name, self.caption, svg.getvalue(), pdf.getvalue())


class Palette:
    """Gives a name the same mark in every figure, unless two in one figure would then share it."""

    def __init__(self, names: Iterable[str]) -> None:
        self._places = {name: place for place, name in enumerate(dict.fromkeys(names))}

    def marks(self, names: Sequence[str]) -> list[dict[str, Any]]:
        places = [self._places.setdefault(name, len(self._places)) for name in names]
        if len({place % MAX_MARKS for place in places}) < len(places):
            places = list(range(len(names)))
        return [
            {"color": COLOURS[p % MAX_MARKS], "marker": MARKERS[(p + p // MAX_MARKS) % MAX_MARKS]}
            for p in places
        ]


def typeset(text: str, limit: int = _CHARACTERS) -> str:
    """Raise whole powers, as in 2³⁰, and shorten text that would leave the column."""
    raised = re.sub(r"\^(-?\d+)(?![.\d])", lambda m: m[1].translate(_SUPERSCRIPT), text)
    raised = re.sub(r"sqrt\((\w)\)", r"√\1", raised).replace("sqrt(", "√(").replace(" * ", " ")
    return raised if len(raised) <= limit else raised[: limit - 1] + "…"


def canvas(
    heights: Sequence[float],
    legend: Sequence[tuple[str, dict[str, Any]]] = (),
    *,
    gap: float = 0.14,
    right: float = 0.14,
    titled: bool = True,
) -> tuple[Figure, list[Axes]]:
    """Panels of these heights in inches, one above the other, under a legend."""
    labels = ["\n".join(textwrap.wrap(typeset(text, 104), _CHARACTERS)) for text, _ in legend]
    columns = max(1, min(4, (_CHARACTERS + 6) // (max(map(len, labels), default=0) + 6)))
    rows = math.ceil(sum(label.count("\n") + 1 for label in labels) / columns)
    top = 0.08 + _ROW * rows + (0.15 if titled else 0.03)
    height = top + sum(heights) + gap * (len(heights) - 1) + _BOTTOM
    figure, panels, y = Figure(figsize=(WIDTH, height)), [], height - top
    for panel in heights:
        box = (_LEFT / WIDTH, (y - panel) / height, 1 - (_LEFT + right) / WIDTH, panel / height)
        panels.append(figure.add_axes(box))
        panels[-1].yaxis.set_label_coords(-0.43 / (WIDTH - _LEFT - right), 0.5)
        y -= panel + gap
    if legend:
        handles = [Line2D([], [], **style) for _, style in legend]
        spacing = {"labelspacing": 0.33, "columnspacing": 1.2, "handletextpad": 0.5}
        tight = {"borderaxespad": 0.3, "borderpad": 0.2, "handlelength": 1.7}
        figure.legend(handles, labels, loc="upper left", ncols=columns, **spacing, **tight)
    return figure, panels


def tick(value: float) -> str:
    if value < 0:
        return "-" + tick(-value)
    if value >= 1000 or 0 < value < 0.01:
        for base in (10, 2):
            if math.isclose(base ** (power := round(math.log(value, base))), value):
                return f"{base}{str(power).translate(_SUPERSCRIPT)}"
    if 1e5 <= value < math.inf or (value >= 1e4 and value % 1000 == 0):
        power = math.floor(math.log10(value))
        return f"{value / 10**power:.2g}·10{str(power).translate(_SUPERSCRIPT)}"
    return f"{value:.5g}"


def log_axis(panel: Axes, which: str, values: ArrayLike, label: str | None) -> None:
    """A logarithmic axis that spans `values`, linear from -1 to 1 if some are not positive.

    With no `label` it has no tick labels either, for a panel above another.
    """
    finite = np.asarray(values, np.float64).ravel()
    finite = finite[np.isfinite(finite)] if np.isfinite(finite).any() else np.ones(1)
    low, high = float(finite.min()), float(finite.max())
    set_scale = panel.set_xscale if which == "x" else panel.set_yscale
    if low > 0:
        set_scale("log")
        pad = max((high / low) ** 0.05, 1.15)
        limits = (low / pad, high * pad)
        binary = which == "x" and high > low and not (np.log2(finite) % 1).any()
        ticks = _ticks(low, high, binary=True) if binary else _ticks(*limits)
    else:
        set_scale("symlog", linthresh=1, linscale=max(0.5, math.log10(max(high, 1)) / 8))
        limits = (min(low * 1.5, -0.4), max(high, 1) * 1.5)
        below = [-t for t in _ticks(1, -low, decades=True)[1::2]] if low <= -10 else []
        ticks = [*below, 0, *_ticks(1, limits[1], decades=True)]
    axis = panel.xaxis if which == "x" else panel.yaxis
    axis.set_ticks(ticks, ["" if label is None else tick(t) for t in ticks])
    axis.set_minor_locator(NullLocator())
    (panel.set_xlim if which == "x" else panel.set_ylim)(limits)
    axis.set_label_text(typeset(label or "", 44))


def _ticks(low: float, high: float, binary: bool = False, decades: bool = False) -> list[float]:
    base = 2.0 if binary else 10.0
    powers = range(
        math.ceil(math.log(low, base) - 1e-9), math.floor(math.log(high, base) + 1e-9) + 1
    )
    if len(powers) >= (2 if binary else 3) or decades:
        step = math.ceil(len(powers) / 7) or 1
        step += binary and step == 3
        last = powers[-1] if binary else 0
        return [base**power for power in powers if (power - last) % step == 0]
    around = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for digits in ((1, 3), (1, 2, 5), (1, 2, 3, 5, 7)):
        ticks = [t for p in around for d in digits if low <= (t := d * 10.0**p) <= high]
        if len(ticks) >= 3:
            return ticks
    return [float(t) for t in MaxNLocator(4).tick_values(low, high) if low <= t <= high]
