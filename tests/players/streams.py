"""Plays fixed streams through the referee, and draws random ones."""

import numpy as np
from hypothesis import strategies as st

from sweep import Adversary, Cell, Chunk
from sweep.classes.universal import Universal
from sweep.game import referee
from sweep.game.setting import Recipe


class Fixed(Adversary):
    deterministic = True
    multiclass = True

    def __init__(self, advice, labels, repeats=1, sizes=None):
        self.chunk, self.sizes = Chunk.of_matrix(advice, labels, repeats), sizes

    def groups(self):
        return self.sizes

    def play(self):
        yield self.chunk


def best_mistakes(advice, labels, repeats=1):
    wrong = np.asarray(advice) != np.asarray(labels)[:, None]
    return int((wrong * np.broadcast_to(repeats, len(labels))[:, None]).sum(axis=0).min())


def run(cls, advice, labels, repeats=1, *, k=None, sizes=None, stream="", params=None, **engine):
    """The score and the predictions. k defaults to the best expert's mistakes."""
    adversary = Fixed(advice, labels, repeats, sizes)
    n = np.shape(advice)[1] if sizes is None else sum(sizes)
    k = best_mistakes(advice, labels, repeats) if k is None else k
    hypothesis_class = Universal(n, max(2, int(max(np.max(advice), np.max(labels))) + 1))
    cell = Cell(hypothesis_class, cls.feedback[0], int(adversary.chunk.repeats.sum()), k)
    replies = []
    score = referee.play(
        Recipe(cls, params or {}),
        adversary,
        cell,
        stream,
        referee.Engine(**engine),
        lambda _, reply: replies.append(reply),
    )
    return score, replies[0].predictions.tolist()


def unrolled(advice, labels, repeats):
    return np.repeat(advice, repeats, axis=0), np.repeat(labels, repeats)


@st.composite
def stretches(draw, realizable=False, longest=40):
    """Advice, labels and repeats. Labels mostly follow expert 0, so that k stays small."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n, count = draw(st.integers(2, 9)), draw(st.integers(1, 25))
    advice = (rng.random((count, n)) < draw(st.sampled_from([0.15, 0.5, 0.9]))).astype(int)
    flipped = rng.random(count) < (0 if realizable else draw(st.sampled_from([0, 0.1, 0.4])))
    repeats = rng.integers(1, longest + 1, count)
    return advice, advice[:, 0] ^ flipped, np.where(flipped, 1 + repeats % 3, repeats)
