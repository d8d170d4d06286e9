"""Makes a script readable, without losing a mistake."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

from sweep.worst_case.arena import Arena
from sweep.worst_case.script import Script, Stretch, effort


def size(script: Script) -> tuple[int, ...]:
    """Smaller is easier to read: rows, then columns, then ones, then rows out of order."""
    ones = sum(len(speakers) + label for speakers, label, _ in script.stretches)
    places = [_place(row, script.target) for row in script.stretches]
    disorder = sum(a > b for a, b in pairwise(places))
    return len(script.stretches), len(script.sizes), ones, disorder


def _place(row: Stretch, target: int) -> tuple[bool, bool, tuple[int, ...]]:
    """Decoys read best from first to last, then the target, then silence."""
    return not row.speakers, target in row.speakers, row.speakers


class Shrinker:
    """Keeps each simplification that a deterministic learner does no better against."""

    def __init__(self, arena: Arena, script: Script, mistakes: int, games: int) -> None:
        self.arena, self.script, self.mistakes, self.games_left = arena, script, mistakes, games
        self.played = 0

    def run(self) -> None:
        before = None
        while before != self.script and self.games_left:
            self._name_the_target()
            before = self.script
            self._try(self.script.regrouped())
            in_order = partial(sorted, key=partial(_place, target=self.script.target))
            for simplify in (in_order, _gathered, _dropped, _absorbed, _labelled_0):
                self._over_spans(simplify)
            for script in self._with_a_speaker_less():
                self._try(script)

    def _name_the_target(self) -> None:
        """Hindsight may have preferred another to the script's own."""
        self.games_left, self.played = self.games_left - 1, self.played + 1
        self.script = self.script._replace(target=self.arena.settled(self.script).target)

    def _rewritten(self, stretches: list[Stretch]) -> Script:
        return self.script.with_stretches(stretches, self.arena.cell.T)

    def _try(self, script: Script) -> None:
        if self.games_left and size(script) < size(self.script):
            self.games_left = max(0, self.games_left - effort(len(script.stretches)))
            self.played += 1
            if (mistakes := self.arena.mistakes(script)) >= self.mistakes:
                self.script, self.mistakes = script, mistakes

    def _over_spans(self, simplify: Callable[[list[Stretch]], list[Stretch]]) -> None:
        """Try long spans before short ones, from the end, which leaves earlier rounds in place."""
        width = len(self.script.stretches)
        while width and self.games_left:
            stop = len(self.script.stretches)
            while stop > 0 and self.games_left:
                rows, start = list(self.script.stretches), max(0, stop - width)
                if start < len(rows):
                    span = rows[start : stop + 1]
                    rows[start : stop + 1] = simpler = simplify(span)
                    if simpler != span:
                        self._try(self._rewritten(rows))
                stop = start
            width //= 2

    def _with_a_speaker_less(self) -> Iterator[Script]:
        for i in reversed(range(len(self.script.stretches))):
            for group in self.script.stretches[i].speakers:
                rows = list(self.script.stretches)
                if i >= len(rows) or not self.games_left:
                    break
                others = tuple(j for j in rows[i].speakers if j != group)
                rows[i] = rows[i]._replace(speakers=others)
                yield self._rewritten(rows)
            if not self.games_left:
                return


def _gathered(span: list[Stretch]) -> list[Stretch]:
    """Equal rows joined where the first of them stands."""
    rounds: dict[tuple[tuple[int, ...], int], int] = {}
    for speakers, label, repeats in span:
        rounds[speakers, label] = rounds.get((speakers, label), 0) + repeats
    return [Stretch(*row, repeats) for row, repeats in rounds.items()]


def _dropped(span: list[Stretch]) -> list[Stretch]:
    return span[-1:] if len(span) > 1 else []


def _absorbed(span: list[Stretch]) -> list[Stretch]:
    return [span[-1]._replace(repeats=sum(row.repeats for row in span))]


def _labelled_0(span: list[Stretch]) -> list[Stretch]:
    return [span[0]._replace(label=0), *span[1:]]
