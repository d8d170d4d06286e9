"""A table's columns, found by name and read as the type that the caller needs."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from sweep.errors import InputError, unknown

if TYPE_CHECKING:
    import numpy as np
    import polars as pl
    from numpy.typing import NDArray

    from sweep.tables.cells import Cells

UNNAMED = "(unnamed)"
"""The name given to a first column that has none."""
_INDEX = re.compile(r"\(unnamed\)|Unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.1")

Columns = str | Sequence[str]
"""One name gives a value per row; a list of names gives a matrix with a column for each."""


class Sheet(NamedTuple):
    names: list[str]
    columns: list[Any]
    """Arrow chunked arrays."""
    lines: Sequence[int]
    """Where each row is in the file."""
    separator: str | None
    """None for Parquet."""


class Labels(NamedTuple):
    codes: NDArray[np.integer[Any]]
    """Indices into `names`, in the narrowest signed type that holds them."""
    names: list[str]
    """The distinct labels, numbers first and in order. For 0/1 or true/false always 0 and 1."""

    def find(self, name: str) -> int | None:
        """The code of the label that a user typed, in any of its spellings."""
        from sweep.tables import spelling

        for form in (str, folded, spelling.canonical):
            codes = [code for code, label in enumerate(self.names) if form(label) == form(name)]
            if len(codes) == 1:
                return codes[0]
        return None


def folded(name: str) -> str:
    """The form in which names are compared."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


class Table:
    """Accessors raise InputError at the first bad cell, ending the message with their `fix`."""

    def __init__(self, name: str, sheet: Sheet) -> None:
        self.name, self.columns, self._sheet = name, sheet.names, sheet
        self._places = {column: place for place, column in enumerate(sheet.names)}

    def __len__(self) -> int:
        return len(self._sheet.lines)

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for column in self.columns:
            spellings.setdefault(folded(column), []).append(column)
        return spellings

    def spellings(self, name: str) -> list[str]:
        """The columns of this name, in any case."""
        return self._spellings.get(folded(name), [])

    def find(self, name: str) -> str | None:
        """The column of exactly this name, or else of this name in another case, or None."""
        if name in self._places:
            return name
        found = self.spellings(name)
        if len(found) > 1:
            raise InputError(f"{self.name}: {name!r} could be any of {found}; rename all but one")
        return found[0] if found else None

    def column(self, name: str, *, fix: str = "") -> str:
        """As `find`, but the column must exist."""
        if (found := self.find(name)) is None:
            cause = str(unknown("column", name, self.columns))
            stop = "" if cause.endswith("?") else "."
            raise InputError(f"{self.name}: {cause}" + (f"{stop} {fix}" if fix else ""))
        return found

    def others(self, *names: str) -> list[str]:
        """The columns but for `names`, in any case, and the row index that pandas or R wrote."""
        taken = set(map(folded, names))
        return [c for c in self.columns if folded(c) not in taken and not _INDEX.fullmatch(c)]

    def where(self, row: int, column: str | None = None) -> str:
        """The file, line and column, to begin a message with. Rows count from 0."""
        unit = "line" if self._sheet.separator else "row"
        place = f"{self.name}, {unit} {self._sheet.lines[row]}"
        return place if column is None else f"{place}, column {column!r}"

    def text(self, column: str, *, blank: bool = False, fix: str = "") -> pl.Series:
        """The cells without surrounding space. An empty one is an error, or "" if `blank`."""
        return self._cells(column, fix).text(blank).alias(column)

    def numbers(
        self, columns: Columns, *, blank: bool = False, truths: bool = False, fix: str = ""
    ) -> NDArray[np.float64]:
        """Finite numbers. An empty cell, NA or NaN is an error, or NaN if `blank`.

        With `truths`, true and false count as 1 and 0.
        """
        return self._cells(columns, fix).numbers(blank, truths)

    def integers(self, columns: Columns, *, least: int = 0, fix: str = "") -> NDArray[np.int64]:
        """Exact whole numbers from `least` to 2^62, also if written as 12.0, 1e6 or 2^30."""
        return self._cells(columns, fix).integers(least)

    def bits(self, columns: Columns, *, fix: str = "") -> NDArray[np.bool_]:
        """Cells that are 0 or 1, also if written as 1.0, TRUE or no."""
        return self._cells(columns, fix).bits()

    def labels(self, columns: Columns, *, fix: str = "") -> Labels:
        """Text or numbers, coded from 0 up alike in all the columns. 7 and 7.0 are one label."""
        return self._cells(columns, fix).labels()

    def is_numeric(self, column: str) -> bool:
        """Whether most filled cells are numbers, so that any other is a slip and not a name."""
        return self._cells(column, "").mostly_numbers()

    def wordy(self, columns: Sequence[str]) -> dict[str, int]:
        """The columns with text and no number or truth value, and each one's distinct words."""
        counts = self._cells(columns, "").words()
        return {column: count for column, count in zip(columns, counts, strict=True) if count}

    def counts_rows(self, column: str) -> bool:
        """Whether the column holds whole numbers that rise from row to row, and not just 0 to 1."""
        try:
            values = self.integers(column)
        except InputError:
            return False
        return bool(values[-1] > 1 and (values[1:] > values[:-1]).all())

    def _cells(self, columns: Columns, fix: str) -> Cells:
        from sweep.tables.cells import Cells

        names = [self.column(name) for name in ([columns] if isinstance(columns, str) else columns)]
        arrays = {name: self._sheet.columns[self._places[name]] for name in names}
        return Cells(self, self._sheet, names, arrays, isinstance(columns, str), fix)
