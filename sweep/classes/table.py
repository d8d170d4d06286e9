"""A user's class."""

import re

import numpy as np

from sweep import tables
from sweep.classes.explicit import ExplicitClass
from sweep.errors import InputError
from sweep.tables import File, Labels, Table

_NAME_HEADERS = {"h", "hyp", "hypotheses", "id", "concept", "expert", "rule"}
_NOTE_HEADERS = ("comment", "comments", "description", "note", "notes", "remark", "remarks")
_NUMBER = re.compile(r"-?[\d.]+(E[+-]?\d+)?")


class TableClass(ExplicitClass):
    """Your own class: a CSV or Parquet file with a row per hypothesis and a column per instance.

    Labels are numbers or text, or with `mixed` both. n is the number of distinct rows. A column
    headed "hypothesis" or "name" holds names; without one, `names` can say whether the first
    column does. Columns headed like "notes" are left out.
    """

    def __init__(self, file: File, names: bool | None = None, mixed: bool = False) -> None:
        table = tables.read(file, bare=True)
        columns = table.others("hypothesis", "name", *_NOTE_HEADERS)
        if len(columns) == len(table.others(*_NOTE_HEADERS)) > 1:
            columns = columns[_has_names(table, columns) if names is None else names :]
        if not columns:
            raise InputError(f"{file.name} has no instances; add a column of labels for each")
        codes, self.label_names = labels = table.labels(columns)
        if not mixed:
            _check_one_kind(table, columns, labels)
        if set(columns) <= set(self.label_names):
            raise InputError(
                f"{file.name}: the first row holds only labels, so it may be a hypothesis or the "
                "header; start the table with a header such as x1, x2, ..."
            )
        self.instance_names = columns
        self.ignored = sorted(set(table.columns) - set(columns))
        super().__init__(file.name, codes, max(2, len(self.label_names)))

    def name_instance(self, x: int) -> str:
        return self.instance_names[x]

    def name_label(self, y: int) -> str:
        return self.label_names[y]


def _check_one_kind(table: Table, columns: list[str], labels: Labels) -> None:
    """A word among numbers is likelier a slip than a label, and would change every dimension."""
    numeric = np.array([bool(_NUMBER.fullmatch(name)) for name in labels.names])[labels.codes]
    odd = numeric != (2 * numeric.sum() >= numeric.size)
    if odd.any():
        row, column = divmod(int(odd.argmax()), len(columns))
        cause = "a number among words" if numeric[row, column] else "a word among numbers"
        raise InputError(
            f"{table.where(row, columns[column])}: {labels.names[labels.codes[row, column]]!r} is "
            f"{cause}; correct it, head its column 'notes', or set mixed=true if it is a label"
        )


def _has_names(table: Table, columns: list[str]) -> bool:
    """Whether the first column names the hypotheses, rather than labelling an instance."""
    first, *rest = columns
    distinct = table.text(first, blank=True).n_unique() == len(table)
    if first.casefold() in _NAME_HEADERS and (distinct or not table.is_numeric(first)):
        return True
    if not distinct:
        return False
    own, others = table.labels(first).names, table.labels(rest).names
    foreign = len(np.setdiff1d(own, others))
    if foreign == len(table) and not table.is_numeric(first) and all(map(str.isdigit, others)):
        return True
    if 2 * foreign > len(table) > 3:
        raise InputError(
            f"{table.name}: column {first!r} differs in every row, so it may hold names or labels; "
            "head it 'hypothesis' if it holds names, and otherwise set names=false"
        )
    return False
