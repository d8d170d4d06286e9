import runpy
from pathlib import Path

import pytest

import sweep
from tests.reports.study import RAY

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("library", ["polars", "pandas", "duckdb"])
def test_an_example_finds_the_slopes_that_fit_does(library, launched, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["", launched["out"]])
    runpy.run_path(str(EXAMPLES / f"analyse_{library}.py"))
    expected = [
        f"{name} {sweep.fit(launched['out'], algorithm=name, **RAY)['exponent']:.3f}"
        for name in ("exp4at", "expat")
    ]
    assert capsys.readouterr().out.splitlines() == expected
