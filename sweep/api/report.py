"""A store's report."""

import os
import shlex
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sweep.analysis.overview import overview
from sweep.analysis.verdicts import judge
from sweep.api.source import from_store, stored_claims
from sweep.reports import page, plates
from sweep.store import layout, reading


def report(directory: str | os.PathLike[str]) -> dict[str, Any]:
    """Judge the claims of a store's last launch, and write its report.

    `report.html` holds everything and works offline. Beside it go `fits.tex`, `fits.csv`,
    `envelope.csv`, and each figure as PDF and SVG under `figures/`.

    The result has `claims` (as from `fit`), `report` (the page's path) and `files` (all paths).
    """
    root = Path(directory).expanduser()
    results, launch = from_store(root), reading.last_launch(root)
    judgements = [judge(results, claim) for claim in stored_claims(root)]
    games = int(results.matchups("mistakes")["games"].sum())
    origin = page.Provenance(
        name=launch.name,
        study=launch.study,
        time=launch.time,
        versions={**launch.versions, **{name: version(name) for name in ("scipy", "matplotlib")}},
        launched=launch.command,
        regenerate=shlex.join(["sweep", "report", str(root)]),
        games=games,
        skipped=launch.skipped,
        missing=results.missing,
        failures=reading.failures(root, reading.FAILURES_SHOWN),
        failed=reading.failure_count(root),
    )
    files = page.render(origin, judgements, overview(results) if games else None)
    _write(root, files)
    return {
        "claims": [judgement.as_dict() for judgement in judgements],
        "report": str(root / page.PAGE),
        "files": [str(root / name) for name in files],
    }


def _write(root: Path, files: dict[str, bytes]) -> None:
    with layout.writing_to(root):
        (folder := root / page.FIGURES).mkdir(exist_ok=True)
        # A figure of an earlier report would pass for one of this; a user's own files stay.
        for old in [*folder.glob("*.svg"), *folder.glob("*.pdf")]:
            if plates.NAME.fullmatch(old.stem):
                old.unlink(missing_ok=True)
        for name, content in files.items():
            (root / name).write_bytes(content)
