"""A study's claims, as written in its `[[claim]]` tables."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

# A name, or a table with `name` and parameters. A bare player name means default parameters.
Selector = str | dict[str, Any]


class Claim(BaseModel):
    """One statement about the rows, of exactly one kind."""

    model_config = ConfigDict(extra="forbid", populate_by_name=True)

    name: str
    reason: str | None = None  # why this window; shown in the report
    expect: Literal["supported", "contradicted", "inconclusive"] = "supported"

    # Which rows, and what of them.
    algorithm: Selector
    adversary: Selector | list[Selector] | None = None
    hypothesis_class: Selector | None = Field(None, alias="class")
    feedback: str | None = None
    where: str | None = None
    metric: str = "mistakes"
    divide_by: str | None = None

    # An exponent along an axis, or with `over` a separation from another learner.
    along: str | None = None
    exponent: float | None = None
    tolerance: float = 0.05
    over: Selector | None = None

    # A law against its rivals.
    law: str | None = None
    against: list[str] = []
    factor: float = 2.0

    # An upper bound on the envelope, a lower one, or both. `true` means the players' own.
    bound: str | Literal[True] | None = None
    at_least: str | Literal[True] | None = None
