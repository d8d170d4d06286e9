"""Stores that are not as a launch left them."""

import shutil
from pathlib import Path

import pytest

import sweep


@pytest.fixture
def store(tmp_path):
    return shutil.copytree(Path(__file__).parents[1] / "store" / "format1", tmp_path / "store")


def test_a_game_stored_twice_counts_once(store):
    before = sweep.envelope(store)
    for path in list(store.glob("data/**/*.parquet")):
        shutil.copy(path, path.with_name("merged.parquet"))
    assert sweep.envelope(store).equals(before)


@pytest.mark.parametrize("function", [sweep.fit, sweep.report])
def test_a_corrupt_file_gets_a_message(store, function):
    path = next(store.glob("data/**/*.parquet"))
    path.write_bytes(b"PAR1" + bytes(100) + b"PAR1")
    with pytest.raises(sweep.SweepError, match="`sweep status` names damage"):
        function(store)
