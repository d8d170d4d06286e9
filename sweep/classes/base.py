"""What the referee and the players may ask of a hypothesis class.

Instances are the integers 0 .. `instances` - 1, and labels 0 .. `labels` - 1. Both may be as large
as 2^62, so nothing here allocates by either.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

Hypothesis = Callable[[Ints], Ints]
"""Labels an array of instances."""


class Dimensions(NamedTuple):
    """The dimensions that a row records; None where unknown or not defined."""

    ldim: int | None
    bldim: int | None
    d1: int | None


class Experts(NamedTuple):
    """A class as groups of experts that agree on every instance of a support.

    On the support's i-th instance the groups `groups[starts[i]:starts[i + 1]]`, in increasing
    order, say the labels at the same places of `says`. All other groups say 0.
    """

    sizes: Floats
    starts: Ints
    groups: Ints
    says: Ints


class VersionSpace(ABC):
    """A subset of a class. Immutable and hashable; equal subsets compare equal."""

    @abstractmethod
    def __bool__(self) -> bool:
        """Whether any hypothesis is left."""

    @abstractmethod
    def labels(self, x: int) -> Sequence[int]:
        """The projection V(x), in increasing order."""

    @abstractmethod
    def given(self, x: int, y: int) -> Self:
        """The part that says y on x."""

    @abstractmethod
    def without(self, x: int, y: int) -> Self:
        """The part that does not say y on x."""

    @abstractmethod
    def member(self) -> Hypothesis:
        """One hypothesis of a space that is not empty, always the same."""

    @abstractmethod
    def ldim(self) -> int:
        """The Littlestone dimension; -1 when empty."""

    @abstractmethod
    def bldim(self) -> int:
        """The bandit Littlestone dimension; -1 when empty."""

    @abstractmethod
    def al(self, w: int) -> int:
        """AL_w, the depth of the deepest shattered tree of width w >= 1; -1 when empty."""

    @abstractmethod
    def ldim_split(self) -> tuple[int, int, int] | None:
        """The root of a deepest Littlestone tree, as an instance and two labels; None at Ldim 0."""

    @abstractmethod
    def bldim_instance(self) -> int | None:
        """The root of a deepest bandit Littlestone tree; None at BLdim 0."""


class HypothesisClass(ABC):
    """A finite class, perhaps far too large to list.

    The constructor's arguments are the class's parameters. If one is called `n` the grid's n is
    passed to it; otherwise the class sets `n` itself, as a table does.
    """

    revision: ClassVar[int] = 1

    n: int
    instances: int
    labels: int

    @property
    @abstractmethod
    def hypotheses(self) -> float:
        """|H|, as an exact int where it is below 2^1023 and as infinity past that."""

    @property
    @abstractmethod
    def projection(self) -> int:
        """C, the largest |H(x)|."""

    @property
    @abstractmethod
    def dimensions(self) -> Dimensions:
        """What is known in closed form or within a small, fixed budget."""

    @abstractmethod
    def whole(self) -> VersionSpace:
        """H itself."""

    @abstractmethod
    def budgeted_d1(self, k: int) -> int | None:
        """D_1^(k) of a binary class; None where it is past the budget."""

    @abstractmethod
    def hypothesis(self, index: int) -> Hypothesis:
        """The hypotheses in a fixed order."""

    @abstractmethod
    def sample(self, rng: np.random.Generator) -> Hypothesis:
        """A uniformly random hypothesis."""

    @abstractmethod
    def best_mistakes(self, counts: Mapping[tuple[int, int], int]) -> int:
        """The fewest mistakes of a hypothesis on a stream with `counts[x, y]` rounds of (x, y)."""

    @abstractmethod
    def chain(self, depth: int) -> Sequence[int]:
        """The instances down the left edge of a shattered width-1 tree, at most `depth` of them.

        For each, some hypothesis says 1 on it and 0 on all before it; and one says 0 on all.
        """

    def star(self, size: int) -> Sequence[int]:
        """At most `size` instances, on each of which alone among them some hypothesis says 1."""
        return ()

    @abstractmethod
    def advice_size(self, support: Sequence[int]) -> float:
        """A quick upper bound on the groups plus the entries that `experts(support)` lists."""

    @abstractmethod
    def experts(self, support: Sequence[int]) -> Experts:
        """The class as experts, for a game that shows only the distinct instances `support`."""
