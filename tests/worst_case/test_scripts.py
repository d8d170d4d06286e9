"""Whatever the search proposes must settle into a legal stream that is worth what it was told."""

from random import Random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from sweep.worst_case import strategies
from sweep.worst_case.edits import edited
from sweep.worst_case.script import Script, Stretch
from sweep.worst_case.shrink import Shrinker
from tests.worst_case.arenas import arena
from tests.worst_case.learners import Arbitrary

POINTS = st.lists(st.floats(0, 1), min_size=strategies.DIMENSIONS, max_size=strategies.DIMENSIONS)


def scripts(point, n, T, seed):
    script, rng = strategies.script_at(np.array(point), n, T), Random(seed)
    for _ in range(8):
        yield script
        script = edited(script, T, rng)


@given(
    POINTS,
    st.sampled_from([1, 2, 3, 100, 2**53 + 1, 2**62]),
    st.sampled_from([1, 2, 7, 300]),
    st.integers(0, 5),
    st.integers(),
)
def test_blind_labels_are_legal(point, n, T, k, seed):
    table = arena("coin", n, T, k)
    for script in scripts(point, n, T, seed):
        assert sum(script.sizes) == n
        assert table.score(table.settled(script)).best_mistakes <= k


@given(POINTS, st.integers(1, 9), st.integers(1, 40), st.integers(0, 5), st.integers(0, 10**6))
def test_hindsight_labels_are_legal_and_worth_their_estimate(point, n, T, k, seed):
    table = arena(Arbitrary, n, T, k, salt=seed)
    for script in scripts(point, n, T, seed):
        assert table.score(table.settled(script)).mistakes >= table.mistakes(script)


def test_hindsight_picks_the_expert_that_was_passed_over_most():
    script = Script((1, 1, 2), 0, (Stretch((0,), 0, 2), Stretch((1,), 0, 5), Stretch((), 0, 3)))
    witness = arena("always_0", 4, 10, 1).settled(script)
    assert witness.target == 1
    assert [row[1:] for row in witness.stretches] == [(1, 1), (0, 1), (1, 5), (0, 3)]


def test_shrinking_removes_what_gains_nothing():
    noise = [Stretch((2, 3), 0, 1), Stretch((), 0, 2), Stretch((2,), 0, 1)] * 5
    script = Script((1,) * 5, 0, (*noise, Stretch((0, 4), 0, 10)))
    shrinker = Shrinker(arena("always_0", 5, 30, 0), script, 10, games=200)
    shrinker.run()
    assert [len(row.speakers) for row in shrinker.script.stretches] == [1, 0]
    assert len(shrinker.script.sizes) <= 3
    assert shrinker.mistakes >= 10
