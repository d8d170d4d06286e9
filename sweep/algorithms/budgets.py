"""What NarrowConceptAT and its variants share."""

from collections import Counter

from sweep.game import Cell, Example, Game, Learner


class Budgets(Learner):
    """Tastes whenever a living hypothesis says 1. Each may be charged k times before it dies.

    The class may be too large to list, so the charges are kept by example: a hypothesis owes
    `charges[x, y]` unless it says y on x. The class itself finds the one that owes least.
    """

    deterministic = True
    takes_advice = False

    def refuses(self, cell: Cell) -> str | None:
        no_instances = not cell.hypothesis_class.instances
        return "needs a class other than universal, or n <= 62 experts" if no_instances else None

    def start(self, game: Game) -> None:
        self.hypothesis_class = game.hypothesis_class
        self.restart(game.k)

    def restart(self, k: int) -> None:
        self.k = k
        self.charges: Counter[tuple[int, int]] = Counter()
        self.predictions: dict[int, bool] = {}

    def charge_ones(self, instance: int) -> None:
        """Charge once each hypothesis that says 1 on an instance."""
        self.charges[instance, 0] += 1
        self.predictions.clear()

    def kill_zeros(self, instance: int) -> None:
        """Remove each hypothesis that says 0 on an instance."""
        self.charges[instance, 1] = self.k + 1
        self.predictions.clear()

    def predict(self, x: Example) -> int:
        if x.instance not in self.predictions:
            saying_one = {**self.charges, (x.instance, 1): self.k + 1}
            self.predictions[x.instance] = self.hypothesis_class.best_mistakes(saying_one) <= self.k
        return self.predictions[x.instance]

    def skip(self, x: Example, rounds: int) -> int:
        return 0 if self.predict(x) else rounds
