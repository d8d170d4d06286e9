"""Some columns' cells, read as one type. Each distinct spelling is parsed once."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from sweep.errors import InputError
from sweep.tables import spelling
from sweep.tables.table import Labels, Sheet, Table

LARGEST = 2**62


def _as_text(column: Any) -> Any:
    return column.cast(pa.large_string()).fill_null("")


def _tidy(strings: Any) -> pl.Series:
    return pl.Series(strings, dtype=pl.String).str.strip_chars().str.normalize("NFC")


class Cells:
    def __init__(
        self,
        table: Table,
        sheet: Sheet,
        names: list[str],
        arrays: Mapping[str, Any],
        single: bool,
        fix: str,
    ) -> None:
        self._table, self._sheet, self._names, self._fix = table, sheet, names, fix
        chunks = []
        for name in names:
            try:
                chunks += _as_text(arrays[name]).chunks
            except pa.ArrowException:
                raise InputError(
                    f"{table.name}: column {name!r} holds {arrays[name].type}; "
                    "store numbers or text in it"
                ) from None
        coded = pa.chunked_array(chunks, pa.large_string()).dictionary_encode().combine_chunks()
        self._values = _tidy(coded.dictionary)
        codes = coded.indices.to_numpy()
        self._codes: NDArray[np.int32] = codes if single else codes.reshape(-1, len(table)).T

    def _refuse(self, bad: ArrayLike | pl.Series, cause: str, fix: str) -> None:
        """Name the first cell, if any, whose distinct value is marked `bad`."""
        marked = np.asarray(bad, bool)
        if not marked.any():
            return
        codes = self._codes.reshape(len(self._table), -1)
        row, column = divmod(int(marked[codes].argmax()), codes.shape[1])
        value = self._values[int(codes[row, column])]
        shown = repr(value if len(value) <= 40 else value[:40] + "...")
        found = f"{shown} {cause}" if value else "the cell is empty"
        fix = fix if value else "fill it in or delete the row"
        where = self._table.where(row, self._names[column])
        raise InputError(f"{where}: {found}; {fix}" + (f". {self._fix}" if self._fix else ""))

    def _plain(self, whole: bool) -> pl.Series:
        """The distinct values as plain numbers, or null, under the decimal mark that they use."""
        values, separator = self._values, self._sheet.separator
        doubtful = spelling.doubtful(values)
        marks = spelling.shown(values)
        if marks or not doubtful.any():
            return spelling.plain(values, marks[0] if marks else ".")
        commas = values.filter(doubtful).str.contains(",").any()
        # Where commas are decimal, files are separated by semicolons.
        if not commas and (separator is None or (separator != ";" and not whole)):
            return spelling.plain(values, ".")
        marks = spelling.shown(_distinct(self._sheet.columns))
        if len(marks) != 1:
            cause = "may have decimals or a thousands separator"
            self._refuse(doubtful, cause, "write thousands as 1234, and decimals as 1.2340")
        return spelling.plain(values, marks[0])

    def _truth_words(self) -> pl.Series:
        words = self._values.str.to_lowercase()
        return words.replace_strict(spelling.TRUTHS, default=None, return_dtype=pl.Int64)

    def _truths(self) -> list[int | None]:
        """The distinct values as 0 or 1; None where they are something else."""
        digits = self._values.str.normalize("NFKC").str.extract(
            r"^\+?([01])(?:[.,]0*)?(?:[eE][+-]?0+)?$"
        )
        return self._truth_words().fill_null(digits.cast(pl.Int64)).to_list()

    def text(self, blank: bool) -> pl.Series:
        if not blank:
            self._refuse(self._values == "", "", "")
        return self._values.gather(self._codes)

    def numbers(self, blank: bool, truths: bool) -> NDArray[np.float64]:
        parsed = self._plain(whole=False).cast(pl.Float64)
        numbers = (parsed.fill_null(self._truth_words()) if truths else parsed).to_numpy()
        bad = ~np.isfinite(numbers)
        if blank:
            bad &= ~spelling.missing(self._values).to_numpy()
        self._refuse(bad, "is not a finite number", "write one such as 12, -0.5 or 1e6")
        return numbers[self._codes]

    def integers(self, least: int) -> NDArray[np.int64]:
        plain = self._values.zip_with(spelling.powers(self._values), self._plain(whole=True))
        numbers = plain.cast(pl.Int64, strict=False)
        places = (numbers.is_null() & plain.is_not_null()).arg_true()
        exact = map(spelling.whole, plain.gather(places))
        fitting = [None if x is None or abs(x) > LARGEST else x for x in exact]
        numbers.scatter(places, pl.Series(fitting, dtype=pl.Int64))
        bad = ~numbers.is_between(least, LARGEST).fill_null(False)
        self._refuse(bad, f"is not a whole number from {least} to 2^62", "correct it")
        return numbers.to_numpy()[self._codes]

    def bits(self) -> NDArray[np.bool_]:
        truths = self._truths()
        self._refuse([truth is None for truth in truths], "is not 0 or 1", "correct it")
        return np.array(truths, bool)[self._codes]

    def labels(self) -> Labels:
        self._refuse(spelling.missing(self._values), "marks a missing label", "fill it in")
        if None not in (truths := self._truths()):
            return Labels(np.array(truths, np.int8)[self._codes], ["0", "1"])
        keys: list[Decimal | str] = [
            text if number is None else Decimal(number)
            for text, number in zip(self._values, self._plain(whole=False), strict=True)
        ]
        cases: dict[str, str] = {}
        for key in keys:
            # Single letters are classes of their own in tables of handwriting.
            if isinstance(key, str) and len(key) > 1:
                first = cases.setdefault(spelling.gist(key), key)
                if first != key:
                    cause = f"differs from the label {first!r} only in how it is typed"
                    self._refuse(self._values == key, cause, "spell them alike, or rename one")
        order = sorted(set(keys), key=lambda key: (isinstance(key, str), key))
        code = {key: place for place, key in enumerate(order)}
        codes = np.array([code[key] for key in keys], np.min_scalar_type(-len(order)))
        return Labels(codes[self._codes], [_name(key) for key in order])

    def _numeric(self) -> pl.Series:
        numeric = spelling.plain(self._values, ".").is_not_null()
        rest = (~numeric).arg_true()
        return numeric.scatter(rest, spelling.plain(self._values.gather(rest), ",").is_not_null())

    def words(self) -> list[int]:
        """For each column, its number of distinct words; 0 if any cell is a number or a truth."""
        valued = (self._numeric() | self._truth_words().is_not_null()).to_numpy()
        word = ~valued & ~spelling.missing(self._values).to_numpy()
        return [
            0 if valued[codes].any() else int(word[np.unique(codes)].sum())
            for codes in self._codes.T
        ]

    def mostly_numbers(self) -> bool:
        counts = np.bincount(self._codes, minlength=len(self._values))
        filled = counts[~spelling.missing(self._values).to_numpy()].sum()
        return bool(2 * counts[self._numeric().to_numpy()].sum() > filled)


def _name(label: Decimal | str) -> str:
    if isinstance(label, str):
        return label
    whole = spelling.whole(str(label))
    return str(label if whole is None else whole)


def _distinct(columns: Iterable[Any]) -> pl.Series:
    chunks = [chunk for c in columns if c.type == pa.string() for chunk in c.chunks]
    return _tidy(pc.unique(pa.chunked_array(chunks, pa.string())))
