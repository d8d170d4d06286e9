"""Reading a wide and a long CSV table, beside pandas, which checks less."""

import io
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
import polars as pl

from sweep.tables import File, read


def _seconds(work: Callable[[File], object], file: File) -> float:
    began = time.process_time()
    work(file)
    return time.process_time() - began


def _advice(file: File) -> None:
    table = read(file)
    table.bits(table.columns)


def _results(file: File) -> None:
    table = read(file)
    table.text("algorithm")
    table.integers(["n", "T", "k"])
    table.numbers("mistakes")


def rows() -> list[tuple[str, str, str, str]]:
    rng, length = np.random.default_rng(0), 10**6
    wide = pl.DataFrame(rng.integers(2, size=(4096, 4096), dtype=np.int8))
    long = pl.DataFrame({name: rng.integers(2**20, size=length) for name in ("k", "mistakes")})
    long = long.with_columns(algorithm=pl.lit("expat"), n=2**30, T=2**20)
    _results(File("warm-up", long.head().write_csv().encode()))
    found = []
    for work, frame, reader in (
        ("read 4,096 by 4,096 advice from CSV", wide, _advice),
        ("read 10^6 rows of results from CSV", long, _results),
    ):
        file = File(work, frame.write_csv().encode())
        ours = _seconds(reader, file)
        theirs = _seconds(lambda f: pd.read_csv(io.BytesIO(f.data)), file)
        found.append((work, "pandas.read_csv", "seconds", f"{ours:.1f} s, {ours / theirs:.1f}x"))
    return found


if __name__ == "__main__":
    for row in rows():
        print(" | ".join(row))
