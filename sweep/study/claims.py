"""A study's claims, as written in its `[[claim]]` tables."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from sweep import expr
from sweep.errors import InputError, unknown

METRICS = (
    *("mistakes", "regret", "false_positives", "false_negatives", "tastes", "best_mistakes"),
    *("upper_bound", "lower_bound", "seconds"),
)
MAX_RIVALS = 12

Verdict = Literal["supported", "contradicted", "inconclusive"]
Kind = Literal["exponent", "separation", "law", "bound"]

# The keys that make a claim one of a kind, and the further keys that only some kinds take.
_MARKS: dict[Kind, tuple[str, ...]] = {
    "exponent": ("exponent",),
    "separation": ("over",),
    "law": ("law",),
    "bound": ("bound", "at_least"),
}
_TAKEN_BY: dict[str, tuple[Kind, ...]] = {
    "along": ("exponent", "separation"),
    "tolerance": ("exponent", "separation"),
    "against": ("law",),
    "factor": ("law",),
}


def _formula(value: Any) -> str:
    if type(value) not in (str, int, float):
        raise ValueError(f'must be an expression in quotes, such as "sqrt(T)", not {value!r}')
    try:
        expr.parse(str(value))
    except InputError as error:
        raise ValueError(str(error)) from None
    return str(value)


def _limit(value: Any) -> str | bool:
    return True if value is True else _formula(value)


def _constant(value: Any) -> Any:
    """Lets an exponent be written "3/4"."""
    try:
        return expr.parse(value)({}) if isinstance(value, str) else value
    except InputError as error:
        raise ValueError(str(error)) from None


def _selector(value: Any) -> Any:
    if not isinstance(value.get("name") if isinstance(value, dict) else value, str):
        raise ValueError(f"must be one name, or one table with a name, not {value!r}")
    return value


def _word(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _metric(value: Any) -> Any:
    if _word(value) not in METRICS:
        raise ValueError(str(unknown("metric", str(value), METRICS)))
    return _word(value)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


# A name, or a table with `name` and parameters. A bare algorithm name means default parameters.
Selector = Annotated[str | dict[str, Any], BeforeValidator(_selector)]
Formula = Annotated[str, BeforeValidator(_formula)]
Limit = Annotated[str | Literal[True], BeforeValidator(_limit)]
Number = Annotated[float, BeforeValidator(_constant)]


class Claim(BaseModel):
    """One statement about the rows, of exactly one kind."""

    model_config = ConfigDict(extra="forbid", populate_by_name=True, allow_inf_nan=False)

    name: str = Field(min_length=1, max_length=500)
    reason: str | None = None  # why this window; shown in the report
    expect: Annotated[Verdict, BeforeValidator(_word)] = "supported"

    # Which rows, and what of them.
    algorithm: Selector
    adversary: Annotated[list[Selector], BeforeValidator(_listed)] | None = None
    hypothesis_class: Selector | None = Field(None, alias="class")
    feedback: Annotated[Literal["apple", "full", "bandit"], BeforeValidator(_word)] | None = None
    where: Formula | None = None
    metric: Annotated[str, BeforeValidator(_metric)] = "mistakes"
    divide_by: Formula | None = None

    # An exponent along an axis, or with `over` a separation from another learner.
    along: Formula | None = None
    exponent: Number | None = None
    tolerance: Number = Field(0.05, gt=0)
    over: Selector | None = None

    # A law against its rivals.
    law: Formula | None = None
    against: Annotated[list[Formula], BeforeValidator(_listed)] = Field([], max_length=MAX_RIVALS)
    factor: Number = Field(2.0, gt=1)

    # An upper bound on the envelope, a lower one, or both. `true` means the players' own.
    bound: Limit | None = None
    at_least: Limit | None = None

    @property
    def kind(self) -> Kind:
        return next(iter(self._kinds()))

    def _kinds(self) -> dict[Kind, str]:
        marks = [(kind, key) for kind, keys in _MARKS.items() for key in keys]
        return {kind: key for kind, key in marks if getattr(self, key) is not None}

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        kinds = self._kinds()
        if not kinds:
            raise ValueError(
                "it states nothing; give `along` with `exponent` or `over`, "
                "or `law`, or `bound` or `at_least`"
            )
        if len(kinds) > 1:
            keys = " and ".join(f"`{key}`" for key in kinds.values())
            raise ValueError(f"{keys} are different kinds of claim; write one claim for each")
        for key, takers in _TAKEN_BY.items():
            if self.kind not in takers and getattr(self, key) != Claim.model_fields[key].default:
                raise ValueError(f"`{key}` has no meaning beside `{kinds[self.kind]}`; remove it")
        if self.kind in _TAKEN_BY["along"] and not (self.along and expr.parse(self.along).names):
            raise ValueError(f'`{kinds[self.kind]}` needs an axis, such as along = "T"')
        if self.over == self.algorithm:
            raise ValueError("`over` names the same learner as `algorithm`")
        if self.law in self.against:
            raise ValueError(f"{self.law!r} is both the law and one of its rivals")
        if self.divide_by and True in (self.bound, self.at_least):
            raise ValueError("`divide_by` does not apply to the players' own bounds; remove it")
        return self
