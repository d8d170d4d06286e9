"""Prediction with expert advice, as a class."""

from typing import Annotated

from annotated_types import Interval

from sweep.classes.base import Dimensions, HypothesisClass


class Universal(HypothesisClass):
    """n experts, whose advice is unconstrained (Chase and Mehalel, Section 4).

    With two labels and n <= 62, bit i of an instance is what expert i says.
    """

    def __init__(self, n: int, labels: Annotated[int, Interval(ge=2, le=2**62)] = 2) -> None:
        self.n, self.labels = n, labels
        self.instances = 2**n if labels == 2 and n <= 62 else 0

    @property
    def hypotheses(self) -> float:
        return self.n

    @property
    def projection(self) -> int:
        return min(self.n, self.labels)

    @property
    def dimensions(self) -> Dimensions:
        ldim = self.n.bit_length() - 1
        return Dimensions(ldim, *((ldim, self.n - 1) if self.labels == 2 else (None, None)))


Universal.__abstractmethods__ = frozenset()
