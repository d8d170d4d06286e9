"""What a store holds, set against a plan.

Games are handled as spans of consecutive replicates, so that memory grows with the number of
matchups and files, and not with the number of games.
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import pyarrow as pa

from sweep.errors import InputError
from sweep.store import files, layout
from sweep.store.manifest import REVISIONS

KEY = pl.col("game_id").str.splitn("-", 2).struct[0].alias("key")
_COLUMNS = ["game_id", "replicate", "seconds", *REVISIONS]
_FILES_AT_ONCE = 32


@dataclass(frozen=True)
class Inventory:
    paths: list[Path]
    spans: pl.DataFrame
    """`file` (an index into `paths`), `key`, the revisions, `start`, `stop` and `seconds`."""
    damaged: list[Path]
    strays: list[Path]

    @classmethod
    def take(cls, root: Path, verify: bool = False) -> "Inventory":
        """Read every data file; with `verify`, every column of it."""
        listing = layout.listing(root)
        paths, damaged = list(listing.files), []

        def read(index: int) -> pa.Table | None:
            try:
                return files.read(paths[index], None if verify else _COLUMNS).select(_COLUMNS)
            except files.Damaged:
                damaged.append(paths[index])
            except FileNotFoundError:
                pass  # a running launch has removed its stale games
            except OSError as error:
                raise InputError(f"cannot read {paths[index]}: {error.strerror}") from None
            return None

        spans = [_spans([(0, files.STORED.empty_table().select(_COLUMNS))])]
        with ThreadPoolExecutor(4) as threads:
            for first in range(0, len(paths), _FILES_AT_ONCE):
                indices = range(len(paths))[first : first + _FILES_AT_ONCE]
                tables = zip(indices, threads.map(read, indices), strict=True)
                if whole := [(index, table) for index, table in tables if table]:
                    spans.append(_spans(whole))
        return cls(paths, pl.concat(spans), sorted(damaged), listing.strays)

    def stale(self, plan: pl.DataFrame) -> pl.DataFrame:
        """The spans of planned matchups that other code played, with the plan's columns.

        `games` counts those that the plan asks for, and `<revision>_stored` is what played them.
        """
        spans = plan.join(self.spans, on="key", suffix="_stored")
        differs = pl.any_horizontal(pl.col(r) != pl.col(f"{r}_stored") for r in REVISIONS)
        wanted = pl.min_horizontal("stop", "replicates") - pl.col("start")
        return spans.filter(differs).with_columns(games=wanted.clip(0))

    def current(self, plan: pl.DataFrame) -> pl.DataFrame:
        """The spans that the plan's code played, with `entry`, their row of the plan."""
        entries = plan.select("key", "replicates", *REVISIONS).with_row_index("entry")
        return entries.join(self.spans, on=["key", *REVISIONS])

    def gaps(self, plan: pl.DataFrame) -> pl.DataFrame:
        """The planned games that are not stored, or are stale: `entry`, `start` and `stop`."""
        last = pl.col("replicates")
        held = self.current(plan).select("entry", pl.col("start", "stop").clip(0, last))
        ends = plan.with_row_index("entry").select("entry", start=last, stop=last)
        reached = pl.col("stop").cum_max().shift(fill_value=0).over("entry")
        return (
            pl.concat([held, ends])
            .sort("entry", "start")
            .select("entry", start=reached, stop="start")
            .filter(pl.col("start") < pl.col("stop"))
        )

    def doubles(self) -> pl.DataFrame:
        """The games that an earlier file holds too: `file`, `key`, revisions, `start`, `stop`."""
        reached = pl.col("stop").cum_max().shift(fill_value=0).over("key", *REVISIONS)
        return (
            self.spans.sort("start", "file")
            .with_columns(stop=pl.min_horizontal("stop", reached))
            .filter(pl.col("start") < pl.col("stop"))
        )


def _spans(tables: Iterable[tuple[int, pa.Table]]) -> pl.DataFrame:
    numbered = [t.append_column("file", pa.repeat(index, len(t))) for index, t in tables]
    same = ["file", "key", *REVISIONS]
    replicate = pl.col("replicate")
    return (
        pl.DataFrame(pa.concat_tables(numbered))
        .with_columns(KEY)
        .sort("file", "key", "replicate")
        .group_by(*same, span=replicate - pl.int_range(pl.len()))
        .agg(start=replicate.min(), stop=replicate.max() + 1, seconds=pl.col("seconds").sum())
        .drop("span")
    )
