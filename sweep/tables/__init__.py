"""The one place that reads users' tables. Importing it loads no heavy library."""

from collections.abc import Sequence

from sweep.tables.file import File
from sweep.tables.table import Labels, Table

__all__ = ["File", "Labels", "Table", "read"]


def read(file: File, required: Sequence[str] = ()) -> Table:
    """Read a CSV or Parquet table that has at least one row and the `required` columns.

    Titles above the header, empty rows and empty unnamed columns are left out. Cells are checked
    only when an accessor of the Table asks for them, so other columns may hold anything.
    """
    from sweep.tables import formats

    table = Table(file.name, formats.load(file, required))
    for name in required:
        table.column(name)
    return table
