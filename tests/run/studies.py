"""Small studies, and ways to compare what they store."""

import polars as pl
from polars.testing import assert_frame_equal

import sweep


def study(replicates=8, plugins=(), **grid):
    usual = {"algorithm": "exp4at", "adversary": "needle", "n": 16, "T": 64, "k": [2, 4]}
    return {"replicates": replicates, "plugins": [*map(str, plugins)], "grid": [usual | grid]}


def play_here(source, out, **options):
    return sweep.launch(source, out=out, workers=0, report=False, progress=False, **options)


def on_disk(out):
    """Every row under data/, as a reader that knows nothing of plans or revisions sees them."""
    return pl.read_parquet(out / "data").sort("game_id")


def assert_same_rows(out, other):
    assert_frame_equal(on_disk(out).drop("seconds"), on_disk(other).drop("seconds"))


def data_files(out):
    return sorted(path for path in (out / "data").rglob("*") if path.is_file())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
