"""The papers' figures, transcribed literally: every expert and hypothesis is listed."""

import math
from functools import cache
from itertools import combinations, product

import numpy as np


def part(V, x, y):
    return frozenset(h for h in V if h[x] == y)


@cache
def ldim(V):
    if len(V) <= 1:
        return len(V) - 1
    return max(
        1 + min(ldim(part(V, x, a)), ldim(part(V, x, b)))
        for x, column in enumerate(zip(*V, strict=True))
        for a, b in combinations(set(column), 2)
    )


@cache
def soa(V, x):
    return max(sorted({h[x] for h in V}), key=lambda y: ldim(part(V, x, y)))


def flip(H, x, own, instruction):
    return 1 - own


def index_in_projection(H, x, own, instruction):
    projection = sorted({h[x] for h in H})
    return projection[instruction] if instruction < len(projection) else own


def any_label(H, x, own, instruction):
    return instruction


def listed_cover(hypotheses, instances, K=1, obey=flip, T=None):
    """[t, i]: what expert i says in round t. Algorithm 3, ignoring what would empty V."""
    H, columns = frozenset(hypotheses), []
    for size in range(ldim(H) + 1):
        for L in combinations(range(T or len(instances)), size):
            for phi in product(range(K), repeat=size):
                V, said = H, []
                for t, x in enumerate(instances):
                    y = soa(V, x)
                    if t in L and part(V, x, wanted := obey(H, x, y, phi[L.index(t)])):
                        y = wanted
                    V = part(V, x, y)
                    said.append(y)
                columns.append(said)
    return np.array(columns).T


def expat(advice, labels, k, T):
    """Chase and Mehalel, Figure 2, tuned as in Theorem 4.4."""
    n = advice.shape[1]
    L, eta = n * 2 ** (k + 1), math.sqrt((k + math.log2(n)) / T)
    V, d, budget, predictions = np.ones(n, bool), np.zeros(n), np.full(n, k), []
    for says, y in zip(advice == 1, labels, strict=True):
        predictions.append(int(np.sum(2 ** (budget + eta * d), where=V & says) >= L))
        if predictions[-1] == 0:
            d += says
        elif y == 0:
            V &= ~(says & (budget == 0))
            budget -= says
    return predictions


def narrow(hypotheses, stream, k, on_true_positives, doubling=False):
    """Chase and Mehalel, Figure 3, and its doubling in the proof of Theorem 6.2."""
    V, predictions = {(h, k) for h in hypotheses}, []
    for x, y in stream:
        predictions.append(int(any(h[x] for h, _ in V)))
        if predictions[-1] and y == 0:
            V = {(h, b - h[x]) for h, b in V if b >= h[x]}
        elif predictions[-1] and on_true_positives:
            V = {(h, b) for h, b in V if h[x]}
        if doubling and not V:
            k *= 2
            V = {(h, k) for h in hypotheses}
    return predictions


class Exp4AT:
    """Raman, Subedi, Raman and Tewari, Algorithm 2."""

    def __init__(self, n, T):
        self.q, self.eta = np.full(n, 1 / n), math.sqrt(math.log(n) / (2 * T))

    def p(self, says):
        return (1 - self.eta) * self.q @ says + self.eta

    def taste(self, says, label):
        self.q = self.q * np.exp(-self.eta * (says != label) / self.p(says))
        self.q /= self.q.sum()


class Exp4:
    """Raman et al., Algorithm 1, for experts that each advise one label."""

    def __init__(self, n, eta):
        self.q, self.eta = np.full(n, 1 / n), eta

    def p(self, says, y):
        return self.q @ (says == y)

    def update(self, says, prediction, loss):
        estimate = loss / self.p(says, prediction)
        self.q = self.q * np.exp(-self.eta * (says == prediction) * estimate)
        self.q /= self.q.sum()
