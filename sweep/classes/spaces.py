"""The pieces that the implicit version spaces are made of."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, Generic, TypeVar

from rpds import HashTrieMap

from sweep.classes.base import Hypothesis, VersionSpace

V = TypeVar("V", bound=Hashable)


@dataclass(frozen=True)
class _Empty(VersionSpace):
    def __bool__(self) -> bool:
        return False

    def labels(self, x: int) -> Sequence[int]:
        return ()

    def given(self, x: int, y: int) -> VersionSpace:
        return self

    def without(self, x: int, y: int) -> VersionSpace:
        return self

    def member(self) -> Hypothesis:
        raise ValueError("the version space is empty")

    def ldim(self) -> int:
        return -1

    def bldim(self) -> int:
        return -1

    def al(self, w: int) -> int:
        return -1

    def ldim_split(self) -> None:
        return None

    def bldim_instance(self) -> None:
        return None


EMPTY: VersionSpace = _Empty()
"""The empty part of every class, so that no other space need think about being empty."""


class BinarySpace(VersionSpace):
    """A space with two labels that is not empty. Being told "wrong" here reveals the label."""

    def __bool__(self) -> bool:
        return True

    def without(self, x: int, y: int) -> VersionSpace:
        return self.given(x, 1 - y) if y < 2 else self

    def bldim(self) -> int:
        return self.ldim()

    def bldim_instance(self) -> int | None:
        split = self.ldim_split()
        return split[0] if split else None


@dataclass(frozen=True)
class Marks(Generic[V]):
    """An immutable map from instances, whose changed copies and hashes cost no pass over it."""

    digest: int = 0
    entries: "HashTrieMap[int, V]" = field(default_factory=HashTrieMap, hash=False)

    def marked(self, x: int, value: V) -> "Marks[V]":
        old = self.entries.get(x)
        digest = self.digest ^ hash((x, value)) ^ (0 if old is None else hash((x, old)))
        return Marks(digest, self.entries.insert(x, value))


@dataclass(frozen=True)
class Runs(Sequence[int]):
    """The increasing integers in [edges[0], edges[1]), [edges[2], edges[3]), and so on."""

    edges: tuple[int, ...]

    @cached_property
    def _size(self) -> int:
        return sum(self.edges[1::2]) - sum(self.edges[::2])

    def __len__(self) -> int:
        return self._size

    def __contains__(self, y: Any) -> bool:
        return bisect_right(self.edges, y) % 2 == 1

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(map(range, self.edges[::2], self.edges[1::2]))

    def __getitem__(self, index: Any) -> Any:
        place = range(len(self))[index]
        if isinstance(place, range):
            return [self[i] for i in place]
        run = 0
        while place >= (length := self.edges[run + 1] - self.edges[run]):
            place, run = place - length, run + 2
        return self.edges[run] + place

    def without(self, y: int) -> "Runs":
        """Less y, which is among them."""
        i = bisect_right(self.edges, y)
        start, stop = self.edges[i - 1 : i + 1]
        pieces = ((start, y) if start < y else ()) + ((y + 1, stop) if y + 1 < stop else ())
        return Runs(self.edges[: i - 1] + pieces + self.edges[i + 1 :])
