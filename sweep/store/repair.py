"""Puts a store in order before a launch. A kill at any step leaves it fit for the next attempt."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from sweep.store import files, layout, manifest
from sweep.store.inventory import KEY, Inventory
from sweep.store.manifest import REVISIONS


def repair(
    root: Path, inventory: Inventory, stale: pl.DataFrame, say: Callable[[str], None]
) -> Inventory:
    """Set aside what is not whole data, and delete the `stale` spans and second copies."""
    if (path := root / layout.MANIFEST).exists() and manifest.launches(root) is None:
        say(f"{path} is damaged; moved to {layout.set_aside(root, path)} and begun again")
    for path in inventory.damaged:
        say(f"{path} is damaged; moved to {layout.set_aside(root, path)}, its games will replay")
    for path in inventory.strays:
        say(f"{path} would break Parquet readers; moved to {layout.set_aside(root, path)}")
    doubles = inventory.doubles()
    if count := (doubles["stop"] - doubles["start"]).sum():
        say(f"{count:,} games were stored twice; deleting the second copies")
    span = ["file", "key", *REVISIONS, "start", "stop"]
    outdated = stale.with_columns(pl.col(f"{r}_stored").alias(r) for r in REVISIONS)
    unwanted = pl.concat([doubles.select(span), outdated.select(span)])
    for (index,), spans in unwanted.group_by("file"):
        _delete(root, inventory.paths[index], spans)
    return Inventory.take(root) if len(unwanted) else inventory


def _delete(root: Path, path: Path, spans: pl.DataFrame) -> None:
    rows = pl.DataFrame(files.read(path))
    named = rows.select("game_id", "replicate", KEY, *REVISIONS).join(spans, ["key", *REVISIONS])
    doomed = named.filter(pl.col("replicate").is_between("start", "stop", closed="left"))
    if len(kept := rows.join(doomed, on="game_id", how="anti")):
        layout.publish(root, path, files.encode(kept.to_arrow().cast(files.STORED)))
    else:
        with layout.writing_to(root):
            path.unlink()
