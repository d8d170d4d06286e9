"""From a file's bytes to named columns."""

import csv
import io
import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sweep.errors import InputError
from sweep.tables.file import File
from sweep.tables.table import UNNAMED, Sheet, folded

MAX_BYTES = 2**30
MAX_CELLS = 2**27
MAX_COLUMNS = 2**17
_HEAD = 50
"""The header is among this many first rows."""
_SAMPLE = 2**16
_BATCH = 2**18
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_NOT_TEXT = {b"PK\x03\x04": "a workbook or a zip archive", b"\xd0\xcf\x11\xe0": "a workbook"}
_NOT_TEXT[b"\x1f\x8b"] = "compressed"
_NUMBER = re.compile(r"[+-]?\d[\d.eE+-]*")
_TOTAL = re.compile(r"(grand )?totals?:?|sum", re.IGNORECASE)

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


def load(file: File, required: Sequence[str], bare: bool) -> Sheet:
    if len(file.data) > MAX_BYTES:
        raise InputError(f"{file.name} is larger than 1 GiB; save fewer rows, or save as Parquet")
    sheet = _parquet(file) if file.data.startswith(b"PAR1") else _csv(file, required, bare)
    if not sheet.lines or not sheet.names:
        raise InputError(f"{file.name} has a header and no rows")
    for name, count in Counter(sheet.names).items():
        if count > 1:
            raise InputError(
                f"{file.name}: {count} columns are named {name!r}; "
                "start the table with a header that gives each column its own name"
            )
    return sheet


def _check_size(file: File, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{file.name} has more than 2^17 columns or 2^27 cells; save a part of the table"
        )


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip()


def _parquet(file: File) -> Sheet:
    import pyarrow.parquet as pq

    try:
        source = pq.ParquetFile(pa.BufferReader(file.data))
        _check_size(file, source.metadata.num_rows, source.metadata.num_columns)
        table = source.read()
    except (pa.ArrowException, OSError) as error:
        raise InputError(
            f"{file.name} is a damaged Parquet file ({error}); save it again"
        ) from None
    names = [_tidy(name) or UNNAMED for name in table.column_names]
    return Sheet(names, table.columns, range(1, table.num_rows + 1), None)


def _text(file: File) -> str:
    for magic, kind in _NOT_TEXT.items():
        if file.data.startswith(magic):
            raise InputError(f"{file.name} is {kind}; save the table as plain CSV or as Parquet")
    found = chardet.detect(file.data, max_bytes=len(file.data) + 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError(f"{file.name} is neither text nor Parquet; save it as CSV in UTF-8")
    text = file.data.decode(found["encoding"], "replace")
    if (place := text.find("\0")) >= 0:
        line = text.count("\n", 0, place) + 1
        raise InputError(f"{file.name}, line {line}: a NUL character; save it as CSV in UTF-8")
    return text


def _separator(file: File, text: str) -> str:
    sample = "\n".join(text[:_SAMPLE].strip("\r\n").splitlines()[:_HEAD])
    sample = re.sub(r"['~\\]", "", sample)  # or they would be tried as quotes and escapes
    dialect = clevercsv.Detector().detect(sample, delimiters=",;\t| ")
    if dialect is None:
        raise InputError(
            f"{file.name}: cannot tell how its columns are separated; keep only the table, "
            "with the same number of commas, semicolons or tabs in every line"
        )
    return dialect.delimiter or ","  # a single column has none


def _rows(file: File, text: str, separator: str) -> Iterator[Row]:
    """The rows that are not empty."""
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")  # a quarter the size of StringIO
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{file.name}, line {line}: a quote is left open or misplaced ({error}); "
            "put quotes round whole cells only, and double any inside them"
        ) from None


def _reach(cells: list[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next(i for i in range(len(cells), 0, -1) if cells[i - 1].strip())


def _header(head: list[Row], required: Sequence[str]) -> int:
    """The place of the header: the first row with the required names, or the first below titles."""
    wanted = set(map(folded, required))
    for place, (_, cells) in enumerate(head):
        if wanted and wanted <= set(map(folded, cells)):
            return place
    reaches = [_reach(cells) for _, cells in head]
    widest, header = max(reaches), 0
    for place in range(reaches.index(widest)):
        set_apart = head[place + 1][0] > head[place][0] + 1
        if set_apart or (reaches[place] == 1 and place == header):
            header = place + 1
    return header


def _is_data(rows: list[Row]) -> bool:
    """Whether the first row cannot be a header, and holds only what the others could."""
    first, *rest = ([cell.strip() for cell in cells[: _reach(cells)]] for _, cells in rows)
    below = set(chain.from_iterable(rest))
    alike = all(cell in below or _NUMBER.fullmatch(cell) for cell in first)
    return alike and len(set(first)) < len(first)


def _csv(file: File, required: Sequence[str], bare: bool) -> Sheet:
    text = _text(file)
    if not re.search(r"[^\s,;|]", text):
        raise InputError(f"{file.name} is empty; a table needs a header and at least one row")
    separator = _separator(file, text)
    rows = _rows(file, text, separator)
    head = list(islice(rows, _HEAD))
    if not head:
        raise InputError(f"{file.name} is empty; a table needs a header and rows")
    place = _header(head, required)
    top, header = head[place]
    width = _reach(header)
    names = [_tidy(name) for name in header[:width]]
    _check_size(file, 1, width)
    if bare and _is_data(head[place:]):
        names, place = [f"x{i}" for i in range(width)], place - 1

    lines, batches = array("q"), []
    batch: list[str] = []
    for line, cells in chain(head[place + 1 :], rows):
        if len(cells) != width:
            if cells == ["```"]:  # closes a table that was copied from Markdown
                continue
            if _reach(cells) > width or len(cells) < width:
                raise InputError(
                    f"{file.name}, line {line}: {len(cells)} cells, but the header on line {top} "
                    f"has {width}; give each column a name and each row a cell under it, "
                    f"and put quotes round any cell that holds {separator!r}"
                )
            del cells[width:]
        lines.append(line)
        batch += cells
        if len(batch) >= _BATCH:
            _check_size(file, len(lines), width)
            batches.append(pa.array(batch, pa.string()))
            batch = []
    _check_size(file, len(lines), width)
    flat = pa.concat_arrays([*batches, pa.array(batch, pa.string())])

    kept: list[str] = []
    columns = []
    for place, name in enumerate(names):
        column = flat.take(np.arange(place, len(flat), width))
        if not name and not pc.any(pc.not_equal(pc.utf8_trim_whitespace(column), "")).as_py():
            continue
        if not name and kept:
            raise InputError(f"{file.name}, line {top}: column {place + 1} has no name; add one")
        kept.append(name or UNNAMED)
        columns.append(pa.chunked_array([column]))
    if len(lines) > 1:
        above, last = (cell.strip() for cell in columns[0][-2:].to_pylist())
        if _TOTAL.fullmatch(last) and last != above:
            raise InputError(
                f"{file.name}, line {lines[-1]}: {last!r} starts a totals row; delete it"
            )
    return Sheet(kept, columns, lines, separator)
