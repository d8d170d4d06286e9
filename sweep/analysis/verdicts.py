"""Judges a study's claims."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sweep.analysis import wording
from sweep.analysis.bounds import BoundCheck, Side, check_bound
from sweep.analysis.contest import Contest, contest
from sweep.analysis.envelope import envelope
from sweep.analysis.exponents import Exponent, exponents
from sweep.analysis.regression import LEVEL
from sweep.analysis.results import Results
from sweep.analysis.selection import Selection
from sweep.analysis.separation import Separation, separations
from sweep.errors import InputError
from sweep.study.claims import Claim, Verdict

_WORST_FIRST: tuple[Verdict, ...] = ("contradicted", "inconclusive", "supported")
_ROUNDING = 1e-9


class Finding(NamedTuple):
    """The verdict on one series of a claim, or on one side of a bound."""

    series: str
    verdict: Verdict
    summary: str
    warnings: list[str]
    evidence: Exponent | Separation | Contest | BoundCheck

    def as_dict(self) -> dict[str, Any]:
        evidence, details = self.evidence, {}
        if isinstance(evidence, Separation):
            both = {"above": evidence.above.as_dict(), "below": evidence.below.as_dict()}
            details = evidence.ratio.as_dict() | both
        elif not isinstance(evidence, BoundCheck):
            details = evidence.as_dict()
        return details | {key: getattr(self, key) for key in self._fields[:-1]}


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    verdict: Verdict
    summary: str
    warnings: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        """With one series its figures, such as `exponent`, also stand at the top."""
        series = [finding.as_dict() for finding in self.findings]
        own = {
            "name": self.claim.name,
            "kind": self.claim.kind,
            "verdict": self.verdict,
            "expect": self.claim.expect,
            "summary": self.summary,
            "warnings": self.warnings,
            "series": series,
        }
        only = series[0] if len(series) == 1 else {}
        return own | {key: value for key, value in only.items() if key not in own}


def judge(results: Results, claim: Claim) -> Judgement:
    """A claim is supported if every series supports it, and contradicted if any contradicts it."""
    try:
        findings, warnings = _JUDGES[claim.kind](results, claim)
    except InputError as error:  # a claim about games that failed must not cost the whole report
        return Judgement(claim, "inconclusive", str(error))
    if not findings:
        return Judgement(claim, "inconclusive", "no selected cell can be used", warnings)
    worst = min(findings, key=lambda finding: _WORST_FIRST.index(finding.verdict))
    several = len(findings) > 1 and claim.kind != "bound"
    warnings = [*warnings, *_series_warnings(findings, several)]
    if several:
        tally = Counter(finding.verdict for finding in findings)
        counts = ", ".join(f"{tally[v]} {v}" for v in _WORST_FIRST if tally[v])
        summary = f"{len(findings)} series ({counts}); {worst.series}: {worst.summary}"
    else:
        summary = "; and ".join(f.summary for f in findings if f.verdict == worst.verdict)
    return Judgement(claim, worst.verdict, summary, list(dict.fromkeys(warnings)), findings)


def _series_warnings(findings: Sequence[Finding], several: bool) -> list[str]:
    """Each warning once, with its series named unless all of them have it."""
    owners: dict[str, list[str]] = {}
    for finding in findings:
        for warning in finding.warnings:
            owners.setdefault(warning, []).append(finding.series)
    return [
        f"{wording.some(names, 2)}: {text}" if several and len(names) < len(findings) else text
        for text, names in owners.items()
    ]


def _selection(claim: Claim) -> Selection:
    formulas = (claim.along, claim.law, *claim.against, claim.bound, claim.at_least)
    return Selection(
        claim.algorithm,
        claim.adversary,
        claim.hypothesis_class,
        claim.feedback,
        claim.where,
        claim.metric,
        claim.divide_by,
        tuple(text for text in formulas if isinstance(text, str)),
    )


def _strict(series: int) -> float:
    """Any one series can contradict a claim, so they share the 5% (Bonferroni)."""
    return 1 - (1 - LEVEL) / series


def _exponent(results: Results, claim: Claim) -> tuple[list[Finding], list[str]]:
    fits, warnings = exponents(envelope(results, _selection(claim)), str(claim.along))
    target, slack = claim.exponent or 0.0, claim.tolerance + _ROUNDING
    band = f"{target:.4g} ± {claim.tolerance:g}"

    def verdict(fit: Exponent) -> tuple[Verdict, str]:
        usual, strict = fit.interval(), fit.interval(_strict(len(fits)))
        if fit.doubt:
            return "inconclusive", f"but {fit.doubt}"
        if target - slack <= usual.low and usual.high <= target + slack:
            return "supported", f"inside {band}"
        if strict.high >= target - slack and strict.low <= target + slack:
            return "inconclusive", f"neither inside nor outside {band}"
        if fit.drift * (target - usual.estimate) > 0:
            return "inconclusive", f"outside {band} but drifting towards it"
        return "contradicted", f"outside {band}"

    findings = []
    for fit in fits:
        found, why = verdict(fit)
        summary = f"exponent {fit} in {claim.along}, {why}"
        findings.append(Finding(fit.label, found, summary, fit.warnings, fit))
    return findings, warnings


def _separation(results: Results, claim: Claim) -> tuple[list[Finding], list[str]]:
    pairs, warnings = separations(results, _selection(claim), claim.over or "", str(claim.along))

    def verdict(ratio: Exponent) -> tuple[Verdict, str]:
        strict = ratio.interval(_strict(len(pairs)))
        if ratio.doubt:
            return "inconclusive", f"but {ratio.doubt}"
        if ratio.interval().low > claim.tolerance:
            return "supported", "so it grows"
        if strict.high < claim.tolerance:
            return (
                "contradicted",
                f"so it {'shrinks' if strict.high < -claim.tolerance else 'is flat'}",
            )
        return "inconclusive", f"which is not clearly above {claim.tolerance:g}"

    findings = []
    for pair in pairs:
        found, why = verdict(pair.ratio)
        summary = (
            f"the ratio to {pair.below.name} has exponent {pair.ratio} in {claim.along}, {why}"
        )
        findings.append(Finding(pair.ratio.label, found, summary, pair.ratio.warnings, pair))
    return findings, warnings


def _law(results: Results, claim: Claim) -> tuple[list[Finding], list[str]]:
    whole = envelope(results, _selection(claim))
    findings = []
    for series in whole.series():
        found = contest(series, [str(claim.law), *claim.against], claim.factor)
        findings.append(Finding(series.name, *_law_verdict(found), found.warnings, found))
    return findings, whole.warnings


def _law_verdict(found: Contest) -> tuple[Verdict, str]:
    if not found.laws:
        return "inconclusive", str(found.reason)
    law, *rivals = found.laws
    fit = f"measured over predicted is {law.range} for {law.fitted}"
    if found.winner is law:
        beaten = "".join(f"; {rival.range} for {rival.text}" for rival in rivals[:2])
        return "supported", fit + beaten
    for rival in sorted(rivals, key=lambda rival: rival.error):
        if found.beats(rival, law):
            return "contradicted", f"{rival.text} wins, with {rival.range} where {fit}"
    return "inconclusive", f"{found.reason}; {fit}"


def _bound(results: Results, claim: Claim) -> tuple[list[Finding], list[str]]:
    sides: dict[Side, str | bool | None] = {"upper": claim.bound, "lower": claim.at_least}
    checks = [
        check_bound(results, _selection(claim), side, limit if isinstance(limit, str) else None)
        for side, limit in sides.items()
        if limit is not None
    ]
    return [Finding(f"{c.side} bound", c.verdict, c.summary, c.warnings, c) for c in checks], []


_JUDGES: dict[str, Callable[[Results, Claim], tuple[list[Finding], list[str]]]] = {
    "exponent": _exponent,
    "separation": _separation,
    "law": _law,
    "bound": _bound,
}
