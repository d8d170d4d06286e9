"""How deep a tree a number of hypotheses can shatter, if the instances are as kind as can be."""

from bisect import bisect_right
from functools import lru_cache

_MOST_STRIDES = 2**14


def subsets(n: int, d: int) -> float:
    """The number of sets of at most d among n points; infinity from 2^1023 on."""
    total, term = 1, 1
    for i in range(min(n, d)):
        term = term * (n - i) // (i + 1)
        total += term
        if total.bit_length() > 1023:
            return float("inf")
    return total


@lru_cache(maxsize=2**14)
def deepest(hypotheses: int, w: int) -> int:
    """The greatest depth of a width-w tree with a hypothesis per leaf."""
    if w == 1:
        return hypotheses - 1
    return bisect_right(range(hypotheses), False, key=lambda d: subsets(d, w) > hypotheses) - 1


@lru_cache(maxsize=2**14)
def deepest_bandit(hypotheses: int, labels: int) -> int | None:
    """The rounds that hypotheses last if each round takes away a 1/labels share, rounded up.

    None if that takes too long to count, which needs more than 2^14 hypotheses.
    """
    rounds = 0
    for _ in range(_MOST_STRIDES):
        if hypotheses <= labels:
            return rounds + hypotheses - 1
        share = -(-hypotheses // labels)
        stride = -(-(hypotheses - (share - 1) * labels) // share)  # until the share changes
        hypotheses, rounds = hypotheses - stride * share, rounds + stride
    return None
