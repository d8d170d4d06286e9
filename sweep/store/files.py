"""One Parquet file of rows. The partition keys are in its path and not inside it."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sweep.store.schema import PARTITION_KEYS, ROW

# Without this, pandas reads a key as text as soon as one of its values passes 2^31.
_PANDAS = {
    "index_columns": [],
    "columns": [
        {
            "name": key,
            "field_name": key,
            "pandas_type": "int64",
            "numpy_type": "int64[pyarrow]",
            "metadata": None,
        }
        for key in PARTITION_KEYS[1:]
    ],
}
STORED = pa.schema(
    [field for field in ROW if field.name not in PARTITION_KEYS], {"pandas": json.dumps(_PANDAS)}
)
_MAGIC = b"PAR1"


class Damaged(Exception):
    """A file is not a whole Parquet file of this format's rows."""


def encode(rows: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    stored = rows.select(STORED.names).replace_schema_metadata(STORED.metadata)
    pq.write_table(stored, sink, compression="zstd", write_page_checksum=True)
    return bytes(sink.getvalue())


def read(path: Path, columns: Sequence[str] | None = None) -> pa.Table:
    """Read a file, or some columns of it, and check them against their checksums."""
    content = path.read_bytes()  # in one piece, since a running launch may replace the file
    try:
        file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
        if not file.schema_arrow.equals(STORED):
            raise Damaged(path)
        return file.read(columns, use_threads=False)
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError):
        raise Damaged(path) from None


def is_truncated(path: Path) -> bool:
    """A check that costs one seek: a whole Parquet file ends with its magic number."""
    with path.open("rb") as file:
        file.seek(max(0, os.fstat(file.fileno()).st_size - len(_MAGIC)))
        return file.read() != _MAGIC
