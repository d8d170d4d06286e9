"""Sets of few points."""

import heapq
import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, combinations
from typing import Annotated

import numpy as np
from annotated_types import Interval

from sweep.classes import listing
from sweep.classes.base import Dimensions, Experts, Hypothesis, HypothesisClass, Split, VersionSpace
from sweep.classes.counting import subsets
from sweep.classes.spaces import EMPTY, BinarySpace, Marks


def indicator(points: Collection[int]) -> Hypothesis:
    ones = np.fromiter(points, np.int64, len(points))
    return lambda x: np.isin(x, ones).astype(np.int64)


def gains(counts: Mapping[tuple[int, int], int]) -> tuple[int, Counter[int]]:
    """The mistakes of always saying 0, and how many of them saying 1 on each point would save."""
    saved: Counter[int] = Counter()
    for (x, y), count in counts.items():
        saved[x] += count if y else -count
    return sum(count for (_, y), count in counts.items() if y), saved


@dataclass(frozen=True)
class SparseSets(BinarySpace):
    """The sets made of `ones` and at most `spare` open points: those not in `ones` or `zeros`.

    With `nonempty` they take at least one. A single set is always held with `spare` = 0 and no
    zeros, so that equal spaces compare equal.
    """

    spare: int
    open: int
    nonempty: bool = False
    ones: frozenset[int] = frozenset()
    zeros: Marks[bool] = field(default_factory=Marks)
    first: int = field(default=0, compare=False)
    """The smallest open point."""

    def labels(self, x: int) -> Sequence[int]:
        if x in self.ones:
            return (1,)
        return (0, 1) if self.spare and x not in self.zeros.entries else (0,)

    def given(self, x: int, y: int) -> VersionSpace:
        possible = self.labels(x)
        if y not in possible:
            return EMPTY
        if len(possible) == 1:
            return self
        ones = self.ones | {x} if y else self.ones
        spare = min(self.spare - y, self.open - 1)
        if not spare:
            return SparseSets(0, 0, ones=ones)
        zeros = self.zeros if y else self.zeros.marked(x, True)
        first = self.first
        while first in ones or first in zeros.entries:
            first += 1
        if self.nonempty and self.open == 2:
            return SparseSets(0, 0, ones=ones | {first})
        return replace(self, spare=spare, open=self.open - 1, ones=ones, zeros=zeros, first=first)

    def member(self) -> Hypothesis:
        return indicator(self.ones | {self.first} if self.nonempty else self.ones)

    def ldim(self) -> int:
        return self.spare

    def al(self, w: int) -> int:
        return self.open - self.nonempty if w <= self.spare else self.spare

    def ldim_split(self) -> Split | None:
        return (self.first, 0, 1) if self.spare else None


class HammingBall(HypothesisClass):
    """The sets of at most d among n points. Ldim is d, and the effective width d + 1."""

    has_zero = True

    def __init__(self, n: int, d: Annotated[int, Interval(ge=0, le=1000)] = 1) -> None:
        self.n, self.instances, self.labels = n, n, 2
        self.d = min(d, n)
        self.effective_width = d + 1

    @cached_property
    def hypotheses(self) -> float:
        return subsets(self.n, self.d)

    @property
    def projection(self) -> int:
        return 2 if self.d else 1

    @property
    def dimensions(self) -> Dimensions:
        return Dimensions(self.d, self.d, self.n if self.d else 0)

    def whole(self) -> VersionSpace:
        return SparseSets(self.d, self.n if self.d else 0)

    def tree_support(self, depth: int) -> Sequence[int]:
        return range(min(self.n, max(1, depth)))

    def hypothesis(self, index: int) -> Hypothesis:
        """By size, and within a size in the combinatorial number system."""
        size = 0
        while index >= (count := math.comb(self.n, size)) and size < self.d:
            index, size = index - count, size + 1
        points = []
        for i in range(size, 0, -1):
            points.append(bisect_right(range(self.n), index, key=lambda x: math.comb(x, i)) - 1)
            index -= math.comb(points[-1], i)
        return indicator(points)

    def sample(self, rng: np.random.Generator) -> Hypothesis:
        counts = [math.comb(self.n, size) for size in range(self.d + 1)]
        total = sum(counts)
        size = rng.choice(self.d + 1, p=[count / total for count in counts])
        return indicator(rng.choice(self.n, size, replace=False).tolist())

    def best_mistakes(self, counts: Mapping[tuple[int, int], int]) -> int:
        silent, saved = gains(counts)
        return silent - sum(heapq.nlargest(self.d, (+saved).values()))

    def chain(self, depth: int) -> Sequence[int]:
        return range(min(depth, self.n if self.d else 0))

    def star(self, size: int) -> Sequence[int]:
        return self.chain(size)

    def advice_size(self, support: Sequence[int]) -> float:
        m = len(support)
        ones = m * float(subsets(m - 1, self.d - 1)) if m and self.d else 0
        return subsets(m, self.d) + ones

    def experts(self, support: Sequence[int]) -> Experts:
        """A group for each set of at most d points of the support."""
        m = len(support)
        sizes, points, groups, listed = [], [], [], 0
        for size in range(min(self.d, m) + 1):
            count = math.comb(m, size)
            sizes.append(np.full(count, float(subsets(self.n - m, self.d - size))))
            points.append(np.fromiter(chain.from_iterable(combinations(range(m), size)), np.int64))
            groups.append(np.repeat(np.arange(listed, listed + count), size))
            listed += count
        places = np.concatenate(points)
        speakers = np.concatenate(groups)[np.argsort(places, kind="stable")]
        return listing.of_ones(np.concatenate(sizes), np.bincount(places, minlength=m), speakers)
