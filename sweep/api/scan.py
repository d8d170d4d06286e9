"""A store's rows, for your own analysis."""

from os import PathLike

import polars as pl

from sweep.store import reading


def scan(directory: str | PathLike[str], *, everything: bool = False) -> pl.LazyFrame:
    """The rows of a store, one per game, in no fixed order.

    They are the games of the study that was launched last. With `everything`, they include
    what earlier launches left, which other code may have played.
    """
    return reading.scan(directory, everything)
