"""The two kinds of player. A constructor's arguments are the player's parameters."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple, TypeVar

from numpy.typing import ArrayLike

from sweep.game.chunk import Stream
from sweep.game.rounds import RULES, Example, Feedback
from sweep.game.setting import Cell, Game


class Player:
    """What learners and adversaries both declare."""

    deterministic: bool = False
    """It uses no randomness. A game between two such players is played once."""
    feedback: ClassVar[tuple[str, ...]] = RULES
    """The feedback rules that it plays under. A learner's first is its default."""
    multiclass: ClassVar[bool] = False
    """It plays games with more than two labels."""
    source: ClassVar[str] = ""
    """Where the player and its bound come from."""
    revision: ClassVar[int] = 1
    """A built-in player raises this whenever its play or its bound changes."""

    def refuses(self, cell: Cell) -> str | None:
        """Why the player does not apply to `cell`, such as "needs k = 0"; None if it does."""
        return None

    def start(self, game: Game) -> None:
        """Allocate the state for one play."""


class Learner(Player):
    """Predicts a label each round, and learns what the feedback rule shows."""

    feedback: ClassVar[tuple[str, ...]] = ("apple",)
    takes_advice: ClassVar[bool | None] = True
    """True if it reads `x.groups`, False if it reads `x.instance`, None if it reads neither."""
    _compiled: ClassVar[bool] = False

    def predict(self, x: Example) -> int:
        raise NotImplementedError(f"{type(self).__name__} defines no predict(self, x)")

    def update(self, x: Example, seen: Feedback) -> None:
        """Called after every prediction, tasted or not."""

    def skip(self, x: Example, rounds: int) -> int:
        """Optional, under apple tasting: pass over the rounds before the next taste.

        `x` is about to repeat for `rounds` rounds. Advance the state over those that precede the
        first taste, and return their number. If it is less than `rounds`, the referee scores the
        next round as a taste and calls `update`, without calling `predict`.
        """
        return 0

    def bound(self, cell: Cell, best: int) -> float | None:
        """The proven limit on (expected) mistakes, where the best hypothesis makes `best`."""
        return None


class Implied(NamedTuple):
    """The axes that an adversary's own data settle. k is only a default, and the least allowed."""

    n: int
    T: int
    k: int
    labels: int = 2


class Adversary(Player):
    """Yields the stream, in chunks. Each `yield` evaluates to the learner's Reply."""

    def implied(self) -> Implied | None:
        """The axes, if the adversary plays fixed data."""
        return None

    def instances(self, cell: Cell) -> Sequence[int] | None:
        """The distinct instances of the class that it may show; None if it gives expert advice."""
        return None

    def groups(self) -> ArrayLike | None:
        """The sizes, summing to n, of the groups of experts; None for n groups of one."""
        return None

    def rehearse(self) -> Stream:
        """Optional: before `play`, try up to T rounds on an independent copy of the learner.

        `play` must then begin with the same examples and give the copy's predictions the same
        feedback. It may choose in hindsight the labels that the copy never saw.
        """
        yield from ()

    def play(self) -> Stream:
        """Yield exactly T rounds."""
        raise NotImplementedError(f"{type(self).__name__} defines no play(self)")

    def bound(self, cell: Cell, best: int, deterministic: bool) -> float | None:
        """The (expected) mistakes that it provably forces on any such learner. Asked after play."""
        return None


L = TypeVar("L", bound=Learner)


def compiled(cls: type[L]) -> type[L]:
    """Mark a learner for compilation: `predict`, `update`, `skip` and whatever they call.

    `start` stays plain Python. The state that it leaves must be numbers, NumPy arrays and random
    generators. Subclasses opt in for themselves.
    """
    cls._compiled = True
    return cls
