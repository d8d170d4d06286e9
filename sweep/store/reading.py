"""Reading a store. Nothing here writes, or needs the lock."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from sweep.errors import InputError
from sweep.store import files, layout, manifest
from sweep.store.inventory import KEY, Inventory
from sweep.store.manifest import DESCRIPTION, REVISIONS, Launch
from sweep.store.schema import PARTITION_KEYS, ROW

Location = str | PathLike[str]
FAILURES_SHOWN = 20


def last_launch(path: Location) -> Launch:
    root = Path(path)
    if launches := manifest.launches(root):
        return launches[-1]
    if not root.exists():
        raise InputError(f"{root} does not exist; give the folder that `sweep launch` wrote")
    if (root / layout.SCRATCH).is_dir():
        raise InputError(f"{root / layout.MANIFEST} is missing or damaged; launch the study again")
    raise InputError(f"{root} is not a store; give the folder that `sweep launch` wrote")


def scan(path: Location, everything: bool = False) -> pl.LazyFrame:
    """The rows of the last launch's games, or with `everything` all rows, in no fixed order."""
    launch, root = last_launch(path), Path(path).resolve()
    found = layout.listing(root).files
    if damaged := [str(file) for file in found if files.is_truncated(file)]:
        others = f" and {len(damaged) - 1} more" if damaged[1:] else ""
        raise InputError(f"damaged: {damaged[0]}{others}; launch the study again to replay them")
    empty = pl.DataFrame(ROW.empty_table())
    if not found:
        return empty.lazy()
    # polars would read keys from the folders above the store too, so they are joined on instead.
    keys = pl.LazyFrame(
        [(str(file), *partition) for file, partition in found.items()],
        {"file": pl.String, **empty.select(PARTITION_KEYS).schema},
        orient="row",
    )
    rows = pl.scan_parquet(
        list(found),
        schema=empty.drop(PARTITION_KEYS).schema,
        glob=False,
        hive_partitioning=False,
        include_file_paths="file",
    ).join(keys, on="file")
    if not everything:
        plan = manifest.planned(root, launch).lazy().select("key", "replicates", *REVISIONS)
        rows = rows.with_columns(KEY).join(plan, on=["key", *REVISIONS])
        rows = rows.filter(pl.col("replicate") < pl.col("replicates"))
    return rows.select(ROW.names)


def missing(path: Location) -> pl.DataFrame:
    """The matchups of the last launch that lack games, and in `games` how many."""
    root = Path(path)
    plan = manifest.planned(root, last_launch(root))
    gaps = Inventory.take(root).gaps(plan)
    counts = gaps.group_by("entry").agg(games=(pl.col("stop") - pl.col("start")).sum())
    lacking = plan.with_row_index("entry").join(counts, on="entry", maintain_order="left")
    return lacking.select(*DESCRIPTION, "games")


def failures(path: Location, limit: int | None = None) -> list[dict[str, Any]]:
    """The games that failed in the last launch: `game_id`, `error`, `command` and the cell."""
    return [json.loads(line) for line in islice(_failure_lines(path), limit)]


def failure_count(path: Location) -> int:
    return sum(1 for _ in _failure_lines(path))


def _failure_lines(path: Location) -> Iterator[str]:
    with suppress(FileNotFoundError), (Path(path) / layout.FAILURES).open() as file:
        yield from (line for line in file if line.endswith("\n"))  # a kill can cut the last one
