"""The search for a learner's worst stream: which methods run, and on what share of the budget."""

from collections.abc import Callable
from typing import NamedTuple

from sweep.errors import GameError
from sweep.game import Cell, referee
from sweep.worst_case import exhaustive
from sweep.worst_case.arena import Arena, blaming_the_learner
from sweep.worst_case.optimise import Found, Map, Optimiser
from sweep.worst_case.script import Script
from sweep.worst_case.shrink import Shrinker
from sweep.worst_case.snapshots import Uncopyable

MAX_ROUNDS = 2**24
FEWEST_GAMES = 32
_USUAL_GAMES = 2**15
_WARM_UP_GAMES = 128
_SHORT = 32

Progress = Callable[[int, float], None]
"""Is told the rounds simulated so far, and the most mistakes seen."""


class Outcome(NamedTuple):
    witness: Script
    mistakes: float
    """Exact for a deterministic learner. For others the search's own, hopeful, estimate."""
    rounds: int
    """The rounds simulated."""
    obstacle: str | None
    """Why the search was not exhaustive; None if no stream has more mistakes."""


def refusal(cell: Cell, budget: int | None) -> str | None:
    if cell.T > MAX_ROUNDS:
        return "holds its stream in memory, so it needs T <= 2^24"
    if budget is not None and budget < FEWEST_GAMES * cell.T:
        return f"needs a budget of at least {FEWEST_GAMES} T rounds"
    return None


def default_budget(arena: Arena) -> int:
    """The rounds that take about a minute. A compiled learner plays many times more."""
    T = arena.cell.T
    if exhaustive.is_tiny(arena.cell):
        return 2**20
    most = 2**29 if referee.is_compiled(arena.source().cls) else 2**23
    return max(FEWEST_GAMES * T, min(_USUAL_GAMES * T, most))


def attack(
    arena: Arena, budget: int, map_: Map = map, progress: Progress = lambda *_: None
) -> Outcome:
    """The worst stream found within `budget` simulated rounds."""
    search = _Attack(arena, budget, map_, progress)
    return search.deterministic() if arena.deterministic else search.randomized()


class _Attack:
    def __init__(self, arena: Arena, budget: int, map_: Map, progress: Progress) -> None:
        self.arena, self.budget, self.progress = arena, budget, progress
        self.T = arena.cell.T
        self.other_rounds = 0
        self.optimiser = Optimiser(arena, map_, lambda _, mistakes: progress(self.spent, mistakes))

    @property
    def spent(self) -> int:
        return self.optimiser.games * self.T + self.other_rounds

    @property
    def games_left(self) -> int:
        """Two games are held back, to settle the witness's labels and to check it."""
        games = (self.budget - self.spent) // self.T - 2
        # A very short game takes as long to set up as one of _SHORT rounds takes in all.
        return min(games, max(self.budget // _SHORT, _WARM_UP_GAMES * 2))

    def randomized(self) -> Outcome:
        games = self.games_left
        draws = min(8, max(1, games // 512))
        finalists = self.optimiser.evolve(games * 3 // 4, draws)
        best = self.optimiser.play_off(finalists, games // 4, first_draw=draws)
        witness = self.arena.settled(best.script).regrouped()
        return Outcome(witness, best.mistakes, self.spent, "the learner is randomized")

    def deterministic(self) -> Outcome:
        obstacle: str | None = f"an exhaustive search needs {exhaustive.TINY}"
        found = []
        if exhaustive.is_tiny(self.arena.cell):
            # The better the stream to beat, the more of the exhaustive search is pruned.
            best, obstacle = self._exhaust(
                self._optimise(min(_WARM_UP_GAMES, self.games_left // 2))
            )
            found.append(best)
        if obstacle:
            found.append(self._optimise(self.games_left * 9 // 10))
        best = max(found, key=lambda one: one.mistakes)

        allowed = min(self.games_left, max(FEWEST_GAMES, self.budget // self.T // 8))
        shrinker = Shrinker(self.arena, best.script, int(best.mistakes), allowed)
        shrinker.run()
        self.other_rounds += (shrinker.played + 2) * self.T
        witness = self.arena.settled(shrinker.script)
        mistakes = self.arena.score(witness).mistakes
        self.progress(self.spent, mistakes)
        if mistakes < shrinker.mistakes:
            raise GameError(
                f"the learner {self.arena.source().cls.__name__} claims to be deterministic, but "
                f"made {best.mistakes:.0f} mistakes in the search and {mistakes} on its result. "
                "It may draw coins, keep state outside itself, or skip() unlike predict()"
            )
        if obstacle is None and mistakes > best.mistakes:
            obstacle = "it plays differently in skip() or with grouped experts; see `sweep check`"
        return Outcome(witness, mistakes, self.spent, obstacle)

    def _optimise(self, games: int) -> Found:
        end = self.optimiser.games + games
        finalists = self.optimiser.evolve(max(1, games // 2), draws=1)
        return self.optimiser.climb(finalists, end - self.optimiser.games)

    def _exhaust(self, known: Found) -> tuple[Found, str | None]:
        before = self.spent
        search = exhaustive.Exhaustion(
            self.arena,
            (self.budget - self.spent - 2 * self.T) * 3 // 4,
            lambda spent: self.progress(before + spent, known.mistakes),
        )
        obstacle = None
        with blaming_the_learner():
            try:
                if known.mistakes < self.T and (worse := search.beat(int(known.mistakes))):
                    known = Found(worse[1], worse[0])
            except exhaustive.OutOfBudget:
                obstacle = "the learner has more states than the budget covers"
            except Uncopyable as cause:
                obstacle = f"the learner cannot be copied: {cause}"
        self.other_rounds += search.spent
        return known, obstacle
