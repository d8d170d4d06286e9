"""Whether the games keep to a bound: exactly, game by game, or on average within sampling error."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl
from scipy.special import ndtri, stdtr, stdtrit

from sweep.analysis import wording
from sweep.analysis.envelope import selected
from sweep.analysis.results import OWN_BOUNDS_LIMIT, Results
from sweep.analysis.selection import Selection, unplayed
from sweep.analysis.variables import numbers
from sweep.errors import InputError
from sweep.study.claims import Verdict

Side = Literal["upper", "lower"]

FALSE_ALARM = 0.001
"""The chance, over all cells together, of contradicting a bound that is met with equality."""
TOO_NOISY = 0.25
"""A mean on the wrong side with a standard error above this share of the bound decides nothing."""
AGREEING = 8
"""How many games must all give one value before it is taken for the expectation."""
ROUNDING = 1e-9


@dataclass(frozen=True)
class BoundCheck:
    side: Side
    formula: str | None
    """None for the players' own bound."""
    quantity: str
    checks: pl.DataFrame
    """A row per comparison, with `measured`, `limit`, their `excess` and its `allowance`."""
    verdict: Verdict
    summary: str
    warnings: list[str]


def check_bound(
    results: Results, selection: Selection, side: Side, formula: str | None
) -> BoundCheck:
    matchups, warnings = selected(results, selection)
    if formula is None:
        if selection.metric not in OWN_BOUNDS_LIMIT:
            raise InputError(
                f"the players' own bounds are about mistakes or regret, not {selection.metric}; "
                "state the bound as an expression"
            )
        limit, sd, excess = pl.col(side), pl.col(f"{side}_sd"), pl.col(f"{side}_most")
        matchups = matchups.with_columns(games=f"{side}_games", mean=limit + pl.col(f"{side}_gap"))
        name = "the learner's own bound" if side == "upper" else "the adversary's own bound"
    else:
        values = pl.Series(numbers(matchups, formula, results.defaults)).fill_nan(None)
        limit, sd, name = pl.lit(values) * pl.col("scale"), pl.col("sd"), formula
        excess = pl.col("most") - limit
    by_game = pl.col("deterministic") & (side == "upper")
    checks = matchups.with_columns(
        limit=limit / pl.col("scale"),
        measured=pl.when(by_game).then(limit + excess).otherwise("mean") / pl.col("scale"),
        se=sd / pl.col("games").sqrt() / pl.col("scale"),
        certain=by_game | pl.col("exact"),
    )
    if unknown := checks["limit"].null_count():
        first = checks.filter(pl.col("limit").is_null()).row(0, named=True)
        warnings.append(
            f"left out {wording.count(unknown, 'matchup')} where {name} has no value, "
            f"such as {first['opponent']} at {wording.cell(first)}"
        )
    if (checks := checks.drop_nulls("limit")).is_empty():
        nothing = f"{name} has no value in any selected cell"
        return BoundCheck(
            side, formula, selection.quantity, checks, "inconclusive", nothing, warnings
        )
    checks = _with_allowance(checks, side)
    if side == "lower" and formula is not None:
        # A stated lower bound is about the envelope: one adversary in the cell has to force it.
        best_first = checks.sort("cell", "broken", "excess")
        checks = best_first.unique("cell", keep="first", maintain_order=True)
    verdict, summary = _verdict(checks, side, name, selection.quantity)
    if verdict == "supported" and (absent := unplayed(results, selection)).height:
        games = wording.count(int(absent["games"].sum()), "planned game")
        verdict, summary = "inconclusive", f"missing {games}; in the rest, {summary}"
    return BoundCheck(side, formula, selection.quantity, checks, verdict, summary, warnings)


def _with_allowance(checks: pl.DataFrame, side: Side) -> pl.DataFrame:
    se, certain = pl.col("se"), pl.col("certain")
    sampled = max(1, int((~checks["certain"]).sum()))
    df = np.maximum(checks["games"].to_numpy() - 1, 1)
    quantile = pl.Series(-stdtrit(df, FALSE_ALARM / sampled))
    blind = se.is_null() | ((se <= ROUNDING) & (pl.col("games") < AGREEING))
    sign, rounding = 1 if side == "upper" else -1, ROUNDING * (1 + pl.col("limit").abs())
    return checks.with_columns(
        excess=sign * (pl.col("measured") - pl.col("limit")),
        allowance=pl.when(certain).then(0.0).when(blind).then(math.inf).otherwise(se * quantile),
    ).with_columns(
        beyond=pl.col("excess") > rounding,
        broken=pl.col("excess") > rounding + pl.col("allowance"),
    )


def _verdict(checks: pl.DataFrame, side: Side, name: str, quantity: str) -> tuple[Verdict, str]:
    word = "above" if side == "upper" else "below"
    cells = wording.count(checks["cell"].n_unique(), "cell")
    share = pl.col("excess") / pl.col("limit").abs().clip(ROUNDING)
    ordered = checks.sort(share, "T", descending=True)

    if (broken := ordered.filter("broken")).height:
        beyond = "" if broken["certain"][0] else ", beyond sampling error"
        where = f"{broken['cell'].n_unique():,} of {cells}{beyond}"
        return "contradicted", f"{quantity} {word} {name} in {where}: {_first(broken)}"
    near = ordered.filter("beyond")
    noisy = pl.col("allowance").is_infinite() | (pl.col("se") > TOO_NOISY * pl.col("limit").abs())
    if (unsure := near.filter(noisy)).height:
        return (
            "inconclusive",
            f"{quantity} {word} {name} with too few games to tell: {_first(unsure)}",
        )
    if _leans(checks):
        return "inconclusive", (
            f"no one cell is {word} {name} beyond sampling error, but together they lean that way; "
            f"add replicates: {_first(ordered)}"
        )
    relation = "at most" if side == "upper" else "at least"
    holds = f"{quantity} {relation} {name} in {cells}"
    met = checks.filter(pl.col("excess").abs() <= ROUNDING)["cell"].n_unique()
    if met and near.is_empty():
        return "supported", f"{holds}, with equality in {met:,}"
    within = ", within sampling error" if near.height else ""
    return "supported", f"{holds}{within}; closest {_first(ordered)}"


def _first(checks: pl.DataFrame) -> str:
    row, detail = checks.row(0, named=True), ""
    if row["certain"] and row["games"] > 1:
        detail = f" (the worst of {row['games']:,} games)"
    elif row["se"] and not row["certain"]:
        detail = f" ± {wording.number(row['se'])} (s.e.)"
    return (
        f"{wording.number(row['measured'])}{detail} against {wording.number(row['limit'])}, "
        f"by {row['opponent']} at {wording.cell(row)}"
    )


def _leans(checks: pl.DataFrame) -> bool:
    """Stouffer's test, for many small excesses that no single cell can show."""
    sampled = checks.filter(~pl.col("certain") & (pl.col("se") > ROUNDING))
    t = (sampled["excess"] / sampled["se"]).to_numpy()
    z = np.clip(ndtri(stdtr(sampled["games"].to_numpy() - 1, t)), -8, 8)
    return bool(z.sum() > -ndtri(FALSE_ALARM) * math.sqrt(len(z)))
