"""A whole stream, in the form that the attack edits."""

from collections.abc import Iterable
from itertools import chain, groupby
from typing import NamedTuple, Self

import numpy as np

from sweep.game import Adversary, Chunk, Stream


def effort(rows: int) -> int:
    """How many games a script counts as. Building a long one takes far longer than playing it."""
    return 1 + rows // 256


class Stretch(NamedTuple):
    speakers: tuple[int, ...]
    """The groups that say 1, in increasing order."""
    label: int
    repeats: int


class Script(NamedTuple):
    """Groups of experts, the one meant to be best, and T rounds.

    While the search edits a script its labels are wishes, which may overspend k. A witness is a
    script whose labels have been settled.
    """

    sizes: tuple[int, ...]
    target: int
    stretches: tuple[Stretch, ...]

    def with_stretches(self, stretches: Iterable[Stretch], T: int) -> Self:
        """Other stretches, cut short or padded with silence to T rounds; equal ones join."""
        kept: list[Stretch] = []
        for stretch in chain(stretches, [Stretch((), 0, T)]):
            speakers, label, repeats = stretch
            if repeats > T:
                stretch, repeats = Stretch(speakers, label, T), T
            if repeats <= 0:
                continue
            T -= repeats
            if kept and kept[-1].label == label and kept[-1].speakers == speakers:
                stretch = Stretch(speakers, label, kept.pop().repeats + repeats)
            kept.append(stretch)
        return self._replace(stretches=tuple(kept))

    def regrouped(self) -> Self:
        """The same stream, with neighbouring groups that always agree joined, the target apart."""
        columns: list[list[int]] = [[] for _ in self.sizes]
        for row, stretch in enumerate(self.stretches):
            for j in stretch.speakers:
                columns[j].append(row)
        alike = groupby(range(len(columns)), lambda j: (j == self.target, columns[j]))
        runs = [list(run) for _, run in alike]
        place = {j: new for new, run in enumerate(runs) for j in run}
        return self._replace(
            sizes=tuple(sum(self.sizes[j] for j in run) for run in runs),
            target=place[self.target],
            stretches=tuple(
                Stretch(tuple(sorted({place[j] for j in speakers})), label, repeats)
                for speakers, label, repeats in self.stretches
            ),
        )

    def chunk(self) -> Chunk:
        speakers, labels, repeats = zip(*self.stretches, strict=True)
        edges = np.cumsum([0, *map(len, speakers)])
        groups = np.fromiter(chain.from_iterable(speakers), np.int64, edges[-1])
        return Chunk.of_spans(groups, edges[:-1], edges[1:], labels, repeats).watching(0)


class Recital(Adversary):
    """Plays a witness as it is written."""

    deterministic = True

    def __init__(self, witness: Script) -> None:
        self.sizes, self.chunk = witness.sizes, witness.chunk()

    def groups(self) -> tuple[int, ...]:
        return self.sizes

    def play(self) -> Stream:
        yield self.chunk
