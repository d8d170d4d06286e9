"""The search for shattered trees in a table. A set of hypotheses is an integer, a bit for each.

Every question is "does this set shatter a tree of this depth?". Most die by counting, as a tree
needs a hypothesis per leaf, and the answers to the rest are memoised. Candidates are tried in an
order that depends on the set alone, so the memo changes the cost and never the tree found.
"""

from collections.abc import Generator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from sweep.classes.base import Bounds, Dimension, Split
from sweep.classes.counting import deepest, deepest_bandit, subsets

_MEMO_BITS = 2**31
_ENTRY_BITS = 2**11
_QUESTION = 8
"""The steps that a question costs. One step is a look at one label of one instance."""

_leaves = lru_cache(maxsize=2**12)(subsets)


class OutOfBudget(Exception):
    """The search has used all its steps."""


class _Question(NamedTuple):
    dimension: Dimension
    rows: int
    depth: int
    columns: Sequence[int]
    """Includes one of each kind of instance that splits `rows`."""


_Attempt = Generator[_Question, bool, Split | None]


class Search:
    """`parts[x][y]` is the set of the `size` distinct hypotheses that says y on x."""

    def __init__(self, parts: Sequence[Mapping[int, int]], size: int, binary: bool) -> None:
        self._parts, self._binary = parts, binary
        self._ones = [part.get(1, 0) for part in parts]
        self._projection = max(map(len, parts))
        self._step = 1 + size // 1024  # wide sets are slower
        self._room = _MEMO_BITS // (size + _ENTRY_BITS)
        self._known: dict[tuple[Dimension, int], Bounds] = {}
        self._left = 0

    def bounds(self, dimension: Dimension, rows: int, budget: int, least: int = 0) -> Bounds:
        """What `budget` steps prove about a set that is known to reach `least`."""
        dimension = "ldim" if self._binary and dimension == "bldim" else dimension
        low, high = self._recall(dimension, rows)
        if low == high:
            return Bounds(low, high)
        self._left = budget
        kinds = self._kinds(rows, range(len(self._parts)))
        surplus = [len(kind) - 1 for kind in kinds]
        low = max(low, least, *(surplus if dimension == "bldim" else ()))
        high = min(high, sum(surplus))
        columns = list(kinds.values())
        try:
            while low < high:
                if self._answer(_Question(dimension, rows, low + 1, columns)):
                    low += 1
                else:
                    high = low
        except OutOfBudget:
            pass
        self._remember(dimension, rows, Bounds(low, high))
        return Bounds(low, high)

    def root(self, dimension: Dimension, rows: int, depth: int, budget: int) -> Split:
        """The root of a tree that is known to exist; of a bandit tree, only the instance counts."""
        dimension = "ldim" if self._binary and dimension == "bldim" else dimension
        self._left = budget
        split = self._answer(_Question(dimension, rows, depth, range(len(self._parts))))
        assert split is not None
        return split

    def _answer(self, question: _Question) -> Split | None:
        """Runs the attempts on a stack of its own, since a narrow tree may be thousands deep."""
        stack = [(question, self._attempt(question))]
        answer, split = None, None
        while stack:
            question, attempt = stack[-1]
            try:
                question = attempt.send(answer)  # type: ignore[arg-type]
            except StopIteration as done:
                stack.pop()
                split, answer = done.value, done.value is not None
                low, high = self._recall(question.dimension, question.rows)
                proven = Bounds(max(low, question.depth), high)
                refuted = Bounds(low, min(high, question.depth - 1))
                self._remember(question.dimension, question.rows, proven if answer else refuted)
                continue
            self._spend(_QUESTION)
            low, high = self._recall(question.dimension, question.rows)
            answer = None if low < question.depth <= high else question.depth <= low
            if answer is None:
                stack.append((question, self._attempt(question)))
        return split

    def _spend(self, steps: int) -> None:
        self._left -= steps * self._step
        if self._left < 0:
            raise OutOfBudget

    def _recall(self, dimension: Dimension, rows: int) -> Bounds:
        if known := self._known.get((dimension, rows)):
            return known
        size = rows.bit_count()
        if dimension == "ldim":
            most = size.bit_length() - 1
        elif dimension == "bldim":
            most = deepest_bandit(size, self._projection) or size - 1
        else:
            most = deepest(size, dimension)
        return Bounds(min(size - 1, 1), most)

    def _remember(self, dimension: Dimension, rows: int, bounds: Bounds) -> None:
        if len(self._known) >= self._room:
            self._known.clear()
        self._known[dimension, rows] = bounds

    def _kinds(self, rows: int, columns: Sequence[int]) -> dict[tuple[int, ...], int]:
        """The ways in which instances split `rows`, each with the first instance that does so."""
        kinds: dict[tuple[int, ...], int] = {}
        for x in columns:
            kind = tuple(filter(None, [rows & part for part in self._parts[x].values()]))
            if len(kind) > 1:
                kinds.setdefault(kind, x)
        return kinds

    def _attempt(self, question: _Question) -> _Attempt:
        if self._binary:
            self._spend(_QUESTION + len(question.columns))
            return self._binary_tree(*question)
        self._spend(_QUESTION + len(question.columns) * (2 + self._projection))
        tree = self._bandit_tree if question.dimension == "bldim" else self._multiclass_tree
        return tree(*question[1:])

    def _binary_tree(
        self, dimension: Dimension, rows: int, depth: int, columns: Sequence[int]
    ) -> _Attempt:
        width = min(dimension, depth) if isinstance(dimension, int) else depth
        size, kinds = rows.bit_count(), {rows & self._ones[x]: x for x in reversed(columns)}
        sides = sorted((ones.bit_count(), x) for ones, x in kinds.items() if 0 != ones != rows)
        del kinds  # a deep stack must not hold every level's sets
        if len(sides) < depth:
            return None
        columns = sorted(x for _, x in sides)
        fewest, most = _leaves(depth - 1, width - 1), size - _leaves(depth - 1, width)
        sides = [side for side in sides if fewest <= side[0] <= most]
        if width == depth:
            sides.sort(key=lambda side: abs(2 * side[0] - size))
        elif width == 1 and sides and sides[0][0] == 1:
            del sides[1:]  # losing one hypothesis shortens a width-1 tree by one at most
        for count, x in sides:
            ones = rows & self._ones[x]
            right, left = ("ldim", "ldim") if width == depth else (width - 1, width)
            below = [_Question(left, rows ^ ones, depth - 1, columns)]  # type: ignore[arg-type]
            if right:
                place = int(width == depth and 2 * count > size)  # the likelier to fail goes first
                below.insert(place, _Question(right, ones, depth - 1, columns))  # type: ignore[arg-type]
            for question in below:
                if not (yield question):
                    break
            else:
                return x, 0, 1
        return None

    def _multiclass_tree(self, rows: int, depth: int, columns: Sequence[int]) -> _Attempt:
        seconds = sorted(
            (-sorted(map(int.bit_count, kind))[-2], x)
            for kind, x in self._kinds(rows, columns).items()
        )
        columns = sorted(x for _, x in seconds)
        for second, x in seconds:
            if -second < 2 ** (depth - 1) or len(columns) < depth:
                break
            deep = []
            for y, part in self._parts[x].items():
                if rows & part and (yield _Question("ldim", rows & part, depth - 1, columns)):
                    deep.append(y)
                    if len(deep) == 2:
                        return x, deep[0], deep[1]
        return None

    def _bandit_tree(self, rows: int, depth: int, columns: Sequence[int]) -> _Attempt:
        kinds = self._kinds(rows, columns)
        if sum(len(kind) - 1 for kind in kinds) < depth:
            return None
        for kind, x in kinds.items():
            if len(kind) > depth:  # x alone shatters the tree (Raman et al., Lemma 6)
                return x, 0, 0
        columns = list(kinds.values())
        evenest = sorted((max(map(int.bit_count, kind)), x) for kind, x in kinds.items())
        del kinds
        for _, x in evenest:
            parts = filter(None, [rows & part for part in self._parts[x].values()])
            for part in sorted(parts, key=int.bit_count, reverse=True):
                if not (yield _Question("bldim", rows ^ part, depth - 1, columns)):
                    break
            else:
                return x, 0, 0
        return None
