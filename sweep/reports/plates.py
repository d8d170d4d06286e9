"""Chooses the figures of a report, and draws them."""

import re
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from matplotlib import style

from sweep.analysis.bounds import BoundCheck
from sweep.analysis.contest import Contest
from sweep.analysis.exponents import Exponent
from sweep.analysis.overview import Overview
from sweep.analysis.separation import Separation
from sweep.analysis.verdicts import Judgement
from sweep.reports import bounds, collapse, growth, maps, mistakes
from sweep.reports.canvas import STYLE, Drawing, Palette, Plate

MAX_PER_CLAIM = 2
MAX_GROWTH = 4
NAME = re.compile(r"(claim-\d+|overview)-[a-z]+(-\d+)?")
"""What a figure may be called. No user's text is in it, since it names files."""


class Plates(NamedTuple):
    claims: list[list[Plate]]
    overview: list[Plate]
    plotted: list[Exponent]
    """The fits that the overview's figures show."""


def draw(judgements: Sequence[Judgement], overview: Overview | None) -> Plates:
    learners, adversaries = Palette(_learners(overview) if overview else []), Palette([])
    groups = _growth_groups(overview.exponents) if overview else []
    # Starting from the defaults keeps out a user's matplotlibrc, which may ask for LaTeX.
    with style.context(STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        claims = [
            _finish(f"claim-{number:02}", _for_claim(judgement, learners, adversaries))
            for number, judgement in enumerate(judgements, 1)
        ]
        general = _for_study(overview, groups, learners, adversaries) if overview else iter(())
        return Plates(claims, _finish("overview", general), [f for g in groups for f in g])


def _learners(overview: Overview) -> list[str]:
    cells = overview.envelope.cells.sort("deterministic", "series", descending=[True, False])
    return cells["series"].to_list()


def _finish(prefix: str, drawings: Iterator[tuple[str, Drawing | None]]) -> list[Plate]:
    plates, kinds = [], []
    for kind, drawing in drawings:
        if drawing:
            kinds.append(kind)
            repeat = f"-{kinds.count(kind)}" if kinds.count(kind) > 1 else ""
            plates.append(drawing.plate(f"{prefix}-{kind}{repeat}"))
    return plates


def _for_claim(
    judgement: Judgement, learners: Palette, adversaries: Palette
) -> Iterator[tuple[str, Drawing]]:
    claim = judgement.claim
    # The series that decided the verdict come first, in case not all can be drawn.
    findings = sorted(judgement.findings, key=lambda found: found.verdict != judgement.verdict)
    evidence = [finding.evidence for finding in findings]
    if fits := [fit for fit in evidence if isinstance(fit, Exponent)]:
        target = claim.exponent or 0.0
        band = (target - claim.tolerance, target + claim.tolerance)
        yield "growth", growth.growth(fits, learners, band)
    if pairs := [pair for pair in evidence if isinstance(pair, Separation)]:
        for pair in pairs[:MAX_PER_CLAIM]:
            yield "separation", growth.separation(pair, learners)
        yield "ratio", growth.ratios(pairs, learners, claim.tolerance)
    for found in [c for c in evidence if isinstance(c, Contest) and c.laws][:MAX_PER_CLAIM]:
        yield "collapse", collapse.collapse(found, claim.factor)
    if sides := [side for side in evidence if isinstance(side, BoundCheck) and side.checks.height]:
        yield "bound", bounds.against_bounds(sides, adversaries)


def _for_study(
    overview: Overview, groups: list[list[Exponent]], learners: Palette, adversaries: Palette
) -> Iterator[tuple[str, Drawing | None]]:
    for fits in groups:
        yield "growth", growth.growth(fits, learners)
    yield "winners", maps.winning_learners(overview.envelope, learners)
    yield "adversaries", maps.worst_adversaries(overview.envelope, adversaries)
    yield "curves", mistakes.over_time(overview.curves, learners)
    yield "kinds", mistakes.by_kind(overview.envelope, learners)


def _growth_groups(fits: Sequence[Exponent]) -> list[list[Exponent]]:
    """For each axis and class, the learners side by side on the line with the most points."""
    alike: dict[tuple[str, ...], list[Exponent]] = {}
    for fit in fits:
        cells = fit.line.cells.cells
        key = (fit.line.along, cells["class"][0], cells["class_params"][0], fit.line.place)
        alike.setdefault(key, []).append(fit)
    fullest: dict[tuple[str, str], list[Exponent]] = {}
    for (along, name, *_), group in alike.items():
        rival = fullest.get((along, name), [])
        if sum(len(fit.line.x) for fit in group) >= sum(len(fit.line.x) for fit in rival):
            fullest[along, name] = group
    return list(fullest.values())[:MAX_GROWTH]
