"""The lower bound behind the adversary `version_space`, measured on the class in hand."""

from contextlib import suppress
from functools import lru_cache

import numpy as np

from sweep.classes.base import HypothesisClass
from sweep.classes.explicit import MAX_CELLS
from sweep.classes.search import OutOfBudget
from sweep.classes.subset import to_bits

_BUDGET = 10**6
_DEEPEST = 200


@lru_cache(maxsize=32)
def forced_mistakes(cls: HypothesisClass, points: int) -> int | None:
    """On the first `points` instances, min(fewest ones in a row, fewest hitting columns - 1).

    Hitting every row is set cover, so past a budget this is the most that has been proven. It is
    None for a class too large to list.
    """
    if cls.has_zero:
        return 0
    if cls.advice_size(range(points)) > MAX_CELLS:
        return None
    sizes, starts, groups, _ = cls.experts(range(points))
    rows = len(sizes)
    fewest = int(np.bincount(groups, minlength=rows).min())
    # So many columns hold fewer ones than there are rows.
    proven = int(np.searchsorted(np.cumsum(np.sort(np.diff(starts))[::-1]), rows))
    if proven < fewest and rows * points <= MAX_CELLS:
        says = np.zeros((points, rows), bool)
        says[np.repeat(np.arange(points), np.diff(starts)), groups] = True
        cover = _Cover([to_bits(column) for column in says])
        with suppress(OutOfBudget):
            while proven < min(fewest, _DEEPEST) and not cover.exists((1 << rows) - 1, proven + 1):
                proven += 1
    return min(fewest, proven)


class _Cover:
    def __init__(self, columns: list[int]) -> None:
        self.columns, self.left = columns, _BUDGET

    def exists(self, rows: int, size: int) -> bool:
        """Whether `size` columns hit all of `rows`."""
        if not rows:
            return True
        self.left -= len(self.columns) * (1 + rows.bit_length() // 1024)
        if self.left < 0:
            raise OutOfBudget
        counts = sorted(((rows & column).bit_count() for column in self.columns), reverse=True)
        if sum(counts[:size]) < rows.bit_count():
            return False
        first = rows & -rows
        return any(self.exists(rows & ~c, size - 1) for c in self.columns if c & first)
