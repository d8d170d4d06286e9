"""Makes a script readable, without losing a mistake."""

from collections.abc import Callable, Iterator

from sweep.worst_case.arena import Arena
from sweep.worst_case.script import Script, Stretch


def size(script: Script) -> tuple[int, int, int]:
    """Smaller is easier to read: rows, then columns, then ones."""
    ones = sum(len(speakers) + label for speakers, label, _ in script.stretches)
    return len(script.stretches), len(script.sizes), ones


class Shrinker:
    """Keeps each simplification that a deterministic learner does no better against."""

    def __init__(self, arena: Arena, script: Script, mistakes: int, games: int) -> None:
        self.arena, self.script, self.mistakes, self.games_left = arena, script, mistakes, games

    def run(self) -> None:
        before = None
        while before != self.script and self.games_left:
            before = self.script
            self._try(self.script.regrouped())
            self._try(self._rewritten(_gathered(self.script.stretches)))
            for simplify in (_dropped, _absorbed, _labelled_0):
                self._over_spans(simplify)
            for script in self._with_a_speaker_less():
                self._try(script)

    def _rewritten(self, stretches: list[Stretch]) -> Script:
        return self.script.with_stretches(stretches, self.arena.cell.T)

    def _try(self, script: Script) -> bool:
        if not self.games_left or size(script) >= size(self.script):
            return False
        self.games_left -= 1
        mistakes = self.arena.mistakes(script)
        if mistakes < self.mistakes:
            return False
        self.script, self.mistakes = script, mistakes
        return True

    def _over_spans(self, simplify: Callable[[list[Stretch]], list[Stretch]]) -> None:
        """Try long spans before short ones, from the end, which leaves earlier rounds in place."""
        width = len(self.script.stretches)
        while width and self.games_left:
            stop = len(self.script.stretches)
            while stop > 0 and self.games_left:
                rows, start = list(self.script.stretches), max(0, stop - width)
                if start < len(rows):
                    rows[start : stop + 1] = simplify(rows[start : stop + 1])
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


def _gathered(stretches: tuple[Stretch, ...]) -> list[Stretch]:
    """Equal rows joined where the first of them stands."""
    rounds: dict[tuple[tuple[int, ...], int], int] = {}
    for speakers, label, repeats in stretches:
        rounds[speakers, label] = rounds.get((speakers, label), 0) + repeats
    return [Stretch(*row, repeats) for row, repeats in rounds.items()]


def _dropped(span: list[Stretch]) -> list[Stretch]:
    return span[-1:] if len(span) > 1 else []


def _absorbed(span: list[Stretch]) -> list[Stretch]:
    return [span[-1]._replace(repeats=sum(row.repeats for row in span))]


def _labelled_0(span: list[Stretch]) -> list[Stretch]:
    return [span[0]._replace(label=0), *span[1:]]
