"""Grids with holes, zeros, ties and huge values must get an answer, not a crash."""

import json
from contextlib import suppress

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sweep
from tests.analysis.planted import judged

GAME = st.fixed_dictionaries(
    {
        "algorithm": st.sampled_from("aab"),
        "adversary": st.sampled_from("xxy"),
        "class_params": st.sampled_from(['{"d":1}', '{"d":1}', '{"d":4}', '{"d":"n"}']),
        "n": st.sampled_from([1, 16, 2**62]),
        "T": st.sampled_from([1, 16, 256, 4096, 2**40]),
        "k": st.sampled_from([0, 1, 16, 64]),
        "mistakes": st.sampled_from([0, 1, 1, 7, 100, 2**39]),
    }
)
CLAIMS = [
    {"along": "T", "exponent": 0.5},
    {"along": "d * k", "exponent": 0},
    {"along": "T", "over": "b"},
    {"law": "sqrt(d * k * T)", "against": ["k + log(n) * sqrt(T)", "T - k"]},
    {"bound": "sqrt(T) * log(k)", "at_least": "d"},
]


@pytest.mark.filterwarnings("error")
@settings(max_examples=15)
@given(st.lists(GAME, min_size=1, max_size=8) | st.lists(GAME, min_size=25, max_size=60))
def test_any_rows_get_verdicts_and_fits_that_are_strict_json(games):
    rows = pl.DataFrame(games)
    answers = [judged(rows, **claim).as_dict() for claim in CLAIMS]
    for options in ({}, {"along": ["n", "T", "k"]}, {"along": "log(n)"}):
        with suppress(sweep.InputError):
            answers.append(sweep.fit(rows, **options))
    json.dumps(answers, allow_nan=False)
