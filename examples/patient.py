"""A learner of your own. Try: sweep check patient --plugin examples/patient.py"""

import math

import numpy as np

import sweep


@sweep.compiled  # without this line the same class runs as plain Python
class Patient(sweep.Learner):
    """Tastes once a living expert has been passed over `patience` times since it last erred."""

    deterministic = True

    def __init__(self, patience: int | None = None):
        self.patience = patience

    def start(self, game):
        self.limit = self.patience or math.isqrt(game.T // (game.k + 1))
        self.passed = np.zeros(len(game.sizes), np.int64)
        self.lives = np.full(len(game.sizes), game.k + 1)

    def predict(self, x):
        for j in x.groups:
            if self.lives[j] > 0 and self.passed[j] >= self.limit:
                return 1
        return 0

    def update(self, x, seen):
        for j in x.groups:
            if seen.wrong:
                self.lives[j] -= 1
                self.passed[j] = 0
            elif seen.prediction == 0:
                self.passed[j] += 1
