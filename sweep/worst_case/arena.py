"""Tries scripts on a learner. Every game goes through the referee."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from sweep.errors import GameError, SweepError, describe_failure
from sweep.game import Cell, Learner, Reply, Stream, referee
from sweep.game.setting import Recipe
from sweep.worst_case import labelling
from sweep.worst_case.script import Recital, Script


@contextmanager
def blaming_the_learner() -> Iterator[None]:
    """Turn a failure of the learner's code into text, which any worker can send home."""
    try:
        yield
    except SweepError:
        raise
    except (Exception, SystemExit) as error:
        raise GameError(describe_failure(error)) from error


class _Rehearsed(Exception):
    """Leaves a game once its rehearsal is over."""


class _Trial(Recital):
    """Rehearses a script, which may overspend k, and so has no scored game to follow."""

    def rehearse(self) -> Stream:
        self.reply: Reply = yield self.chunk.watching(int(self.chunk.repeats.sum()))

    def play(self) -> Stream:
        raise _Rehearsed


@dataclass(frozen=True)
class Arena:
    """A learner in a cell. It pickles if `source` does."""

    source: Callable[[], Recipe[Learner]]
    cell: Cell
    seed: int

    @property
    def deterministic(self) -> bool:
        return bool(self.source()().deterministic)

    @property
    def hindsight(self) -> bool:
        """Whether a rehearsal tells which labels the learner will never see."""
        return self.deterministic and self.cell.feedback == "apple"

    def mistakes(self, script: Script, draw: int = 0) -> int:
        """What a script is worth, from one game. `draw` numbers a randomized learner's coins."""
        if not self.hindsight:
            return self.score(self.settled(script), draw).mistakes
        trial = self._rehearse(script)
        return labelling.best_ending(script, trial.chunk, trial.reply, self.cell.k).mistakes

    def settled(self, script: Script) -> Script:
        """The k-realizable stream that a script stands for."""
        if not self.hindsight:
            return labelling.blindly(script, self.cell.T, self.cell.k)
        trial = self._rehearse(script)
        ending = labelling.best_ending(script, trial.chunk, trial.reply, self.cell.k)
        return labelling.in_hindsight(script, trial.reply, ending, self.cell.T)

    def score(self, witness: Script, draw: int = 0) -> referee.Score:
        stream = f"attack/{self.seed}/{draw}"
        with blaming_the_learner():
            return referee.play(self.source(), Recital(witness), self.cell, stream)

    def _rehearse(self, script: Script) -> _Trial:
        trial = _Trial(script)
        with blaming_the_learner(), suppress(_Rehearsed):
            referee.play(self.source(), trial, self.cell, f"attack/{self.seed}")
        return trial
