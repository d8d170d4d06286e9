import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sweep.classes import explicit, subset
from sweep.classes.counting import deepest_bandit
from sweep.classes.explicit import ExplicitClass
from sweep.classes.random import RandomClass
from sweep.errors import InputError, SweepError
from tests.classes import brute

KNOWN = json.loads(Path(__file__).with_name("known_dimensions.json").read_text())


@pytest.mark.parametrize("known", KNOWN, ids=lambda known: known["name"])
def test_dimensions_equal_the_known_values(known):
    cls = brute.explicit([tuple(map(int, row)) for row in known["rows"].split()], known["labels"])
    assert cls.dimensions == (known["ldim"], known["bldim"], known.get("d1"))
    assert cls.projection == known["projection"]
    if cls.labels == 2:
        assert cls.whole().al(2) == known["al2"]
        assert [cls.budgeted_d1(1), cls.budgeted_d1(2)] == [known["d1_k1"], known["d1_k2"]]


@settings(max_examples=150)
@given(brute.tables(2, most_rows=24, most_instances=7))
def test_binary_dimensions_equal_brute_force(rows):
    cls = brute.explicit(rows, 2)
    assert cls.dimensions == (brute.ldim(rows), brute.bldim(rows), brute.al(rows, 1))
    assert [cls.whole().al(w) for w in (3, 1, 2, 9)] == [brute.al(rows, w) for w in (3, 1, 2, 9)]


@given(brute.tables(2, most_rows=5, most_instances=4), st.integers(0, 3))
def test_the_closed_form_of_budgeted_d1_equals_its_definition(rows, k):
    assert brute.explicit(rows, 2).budgeted_d1(k) == brute.budgeted_d1(rows, k)


@settings(max_examples=150)
@given(st.integers(3, 5).flatmap(lambda labels: brute.tables(labels, 14, 4)))
def test_multiclass_dimensions_equal_brute_force_and_obey_lemmas_6_and_10(rows):
    cls = brute.explicit(rows, 5)
    ldim, bldim, _ = cls.dimensions
    assert (ldim, bldim) == (brute.ldim(rows), brute.bldim(rows))
    C = max(len(brute.projection(rows, x)) for x in range(cls.instances))
    assert C == cls.projection == len(brute.projection(rows, cls.widest()))
    assert bldim + 1 >= C
    assert ldim <= bldim <= 4 * ldim * C * math.log(C)


def test_the_search_improves_on_a_greedy_chain():
    improved = 0
    for seed in range(40):
        cls = RandomClass(8, rows=16, p=0.4, seed=seed)
        rows = frozenset(brute.written_out(cls))
        chain = cls.chain(99)
        assert len(chain) == brute.al(rows, 1)
        for x in chain:
            assert brute.says(rows, x, 1)
            rows = brute.says(rows, x, 0)
        assert rows
        improved += len(chain) > len(cls.greedy_chain(np.arange(cls.hypotheses)))
    assert improved


@pytest.mark.parametrize("labels", [2, 3, 7, 100])
def test_counting_bandit_rounds_in_strides_equals_counting_them_singly(labels):
    rounds = [None, 0]
    for size in range(2, 2000):
        rounds.append(1 + rounds[size - math.ceil(size / labels)])
    assert [deepest_bandit(size, labels) for size in range(1, 2000)] == rounds[1:]


def test_thresholds_on_1024_points_as_a_table():
    cls = ExplicitClass("thresholds", np.arange(1024) >= np.arange(1025)[:, None], 2)
    assert cls.dimensions == (10, 10, 1024)


def test_a_random_table_of_200_by_30_has_a_tree_as_deep_as_its_size_allows():
    def check(space, depth):
        assert space
        if depth:
            x, *labels = space.root(depth)
            for y in labels:
                check(space.given(x, y), depth - 1)

    whole = RandomClass(30, rows=200, p=0.5).whole()
    assert whole.ldim() == 7
    check(whole, 7)


def test_past_the_budget_there_are_bounds_a_refusal_and_a_clear_error(monkeypatch):
    exact = RandomClass(8, rows=40, labels=3).whole().bldim()
    monkeypatch.setattr(explicit, "_ROW_BUDGET", 200)
    monkeypatch.setattr(explicit, "BUDGET", 400)
    monkeypatch.setattr(subset, "BUDGET", 400)
    cls = RandomClass(8, rows=40, labels=3)
    low, high = cls.bounds("bldim")
    assert low < high
    assert low <= exact <= high
    assert "past the search budget" in cls.lacks("bldim")
    with pytest.raises(SweepError, match=r"BLdim \(from \d+ to \d+\).*past the search budget"):
        cls.whole().bldim()


def test_rows_and_trees_do_not_depend_on_what_was_asked_before(monkeypatch):
    monkeypatch.setattr(explicit, "_ROW_BUDGET", 200)
    fresh, used = RandomClass(8, rows=40, labels=3), RandomClass(8, rows=40, labels=3)
    for x in range(8):
        used.whole().without(x, 0).bldim()
        used.whole().given(x, 1).ldim()
    used.whole().bldim()
    assert used.dimensions == fresh.dimensions
    assert used.dimensions.bldim is None
    assert used.whole().ldim_split() == fresh.whole().ldim_split()
    assert used.whole().bldim_instance() == fresh.whole().bldim_instance()


def test_the_random_class_follows_its_parameters():
    cls = RandomClass(256, d=1.25, c=0.5)
    assert (cls.n, cls.instances, cls.hypotheses) == (256, 256, 1024)
    assert cls.columns.mean() == pytest.approx(0.5 * math.sqrt(1.25 * 8 / 256), rel=0.03)
    assert (cls.columns == RandomClass(256, d=1.25, c=0.5).columns).all()
    assert (cls.columns != RandomClass(256, d=1.25, c=0.5, seed=1).columns).any()
    shares = np.bincount(RandomClass(100, labels=4).columns.ravel()) / 100**2
    assert shares == pytest.approx([0.25] * 4, abs=0.02)
    assert RandomClass(3, rows=4, labels=2**62).dimensions == (1, 3, None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"n": 1024, "c": 100}, "lower c"), ({"n": 174_096, "d": 6}, r"2\^26 cells")],
)
def test_the_papers_random_class_cannot_be_built(arguments, message):
    with pytest.raises(InputError, match=message):
        RandomClass(**arguments)
