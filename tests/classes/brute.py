"""The definitions, word for word, on frozen sets of rows. Nothing here is pruned."""

from functools import cache
from itertools import combinations, product
from math import inf

import numpy as np
from hypothesis import strategies as st

from sweep.classes.explicit import ExplicitClass


def says(rows, x, y):
    return frozenset(h for h in rows if h[x] == y)


def projection(rows, x):
    return sorted({h[x] for h in rows})


def splitting(rows):
    return [x for x in range(len(next(iter(rows)))) if len(projection(rows, x)) > 1]


@cache
def ldim(rows):
    if not rows:
        return -1
    pairs = [(x, pair) for x in splitting(rows) for pair in combinations(projection(rows, x), 2)]
    return max((1 + min(ldim(says(rows, x, y)) for y in pair) for x, pair in pairs), default=0)


@cache
def bldim(rows):
    if not rows:
        return -1
    depths = (
        1 + min(bldim(rows - says(rows, x, y)) for y in projection(rows, x))
        for x in splitting(rows)
    )
    return max(depths, default=0)


@cache
def al(rows, w):
    if not rows:
        return -1
    if not w:
        return inf
    depths = (
        1 + min(al(says(rows, x, 0), w), al(says(rows, x, 1), w - 1)) for x in splitting(rows)
    )
    return max(depths, default=0)


def budgeted_d1(rows, k):
    """Section 5.1.1 of Chase and Mehalel: a left edge costs a budget to each row that says 1."""

    @cache
    def depth(budgets):
        if not budgets:
            return -1
        moves = {x for h, _ in budgets for x in range(len(h)) if h[x]}
        after = (frozenset((h, b - h[x]) for h, b in budgets if b >= h[x]) for x in moves)
        return max((1 + depth(left) for left in after), default=0)

    return depth(frozenset((h, k) for h in rows))


def fewest_hitting(rows):
    """The fewest columns among which every row has a 1."""
    width = len(next(iter(rows)))
    picks = (pick for size in range(width + 1) for pick in combinations(range(width), size))
    return next((len(p) for p in picks if all(any(h[x] for x in p) for h in rows)), inf)


def written_out(cls):
    points = np.arange(cls.instances)
    return [tuple(cls.hypothesis(i)(points).tolist()) for i in range(cls.hypotheses)]


def explicit(rows, labels):
    return ExplicitClass("a test", np.array(sorted(rows)), labels)


@st.composite
def tables(draw, labels, most_rows=12, most_instances=5):
    width = draw(st.integers(1, most_instances))
    everything = list(product(range(labels), repeat=width))
    size = draw(st.integers(1, min(most_rows, len(everything))))
    return frozenset(draw(st.randoms(use_true_random=True)).sample(everything, size))
