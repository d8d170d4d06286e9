"""The sentences that make a figure or table stand alone: replicates, window and method."""

from collections.abc import Sequence

import polars as pl

from sweep.analysis import wording
from sweep.analysis.exponents import Exponent

BARS = "Bars are 95% Student intervals of the mean."
SLOPES = (
    "Slopes are least squares on log-log axes, with 95% intervals for seed noise, the maximum "
    "over adversaries and scatter about the line."
)


def replicates(cells: pl.DataFrame) -> str:
    sampled = cells.filter(~pl.col("exact"))["games"].to_list()
    if not sampled:
        return "The games shown have no randomness, so each is played once."
    low, high = min(sampled), max(sampled)
    games = wording.count(high, "replicate")
    exact = "; games with no randomness are played once" if len(sampled) < cells.height else ""
    return f"Means of {games if low == high else f'{low:,} to {games}'}{exact}."


def worst_case(cells: pl.DataFrame) -> str:
    names = sorted({name for listed in cells["adversaries"] for name in listed.split("; ")})
    if len(names) == 1:
        return f"The adversary is {names[0]}."
    return f"Each cell shows its worst adversary among {wording.some(names, 6).replace(';', ',')}."


def window(fits: Sequence[Exponent]) -> str:
    x = [float(value) for fit in fits for value in fit.line.x]
    return f"Fit window: {fits[0].line.along} = {wording.span(x)}."


def cells_of(fits: Sequence[Exponent]) -> pl.DataFrame:
    return pl.concat(fit.line.cells.cells.select("exact", "games", "adversaries") for fit in fits)


def first_of(shown: int, total: int, what: str) -> str:
    return f" Only {shown} of the {total:,} {what} are drawn." if shown < total else ""
