"""A store's report."""

import html
import os
from pathlib import Path
from typing import Any

from sweep.analysis.verdicts import judge
from sweep.api.fit import stored_claims
from sweep.api.source import from_store


def report(directory: str | os.PathLike[str]) -> dict[str, Any]:
    """Judge the claims of a store's last launch, and list the verdicts in `report.html`."""
    results = from_store(directory)
    claims = [judge(results, claim).as_dict() for claim in stored_claims(directory)]
    path = Path(directory, "report.html")
    lines = (html.escape("{verdict}: {name}: {summary}".format(**claim)) for claim in claims)
    path.write_text("<!doctype html><meta charset=utf-8>" + "<p>".join(lines), "utf-8")
    return {"claims": claims, "report": str(path)}
