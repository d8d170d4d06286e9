"""Play the games of a study that a store lacks."""

import os
import platform
import shlex
import sys
import time
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

import sweep
from sweep.run import driver, resume
from sweep.run.limits import check_timeout, check_workers, cores
from sweep.run.progress import say
from sweep.run.schedule import Schedule
from sweep.store import layout, lock, manifest, reading
from sweep.store.inventory import Inventory
from sweep.store.repair import repair
from sweep.study import load
from sweep.study.document import StudySource
from sweep.study.plan import Plan


def launch(
    study: StudySource,
    *,
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    address: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    plugins: Iterable[str | os.PathLike[str]] = (),
    dry_run: bool = False,
    timeout: float | None = None,
    replay_stale: bool = False,
    report: bool = True,
    progress: bool = True,
) -> dict[str, Any]:
    """Play the missing games of a study into the store `out`, judge its claims and write a report.

    `study` is a built-in study's name, a TOML file or a dict, and `out` is runs/<its name> unless
    given. `workers` is one per core by default, and 0 plays in this process. `address` joins a Ray
    cluster. `overrides` sets keys of the study, as in {"replicates": 4, "algorithm.eta": 0.1}.
    A game that takes over `timeout` seconds fails. Stored games that other code played raise
    InputError, unless `replay_stale` has them replaced.

    The result has `study`, `out`, `games`, `played`, `reused`, `failed`, `stale` (how many were
    replaced), `skipped` (cells, by reason), `failures` (the first 20), `claims`, `report` (a path)
    and `seconds`. A game that fails raises nothing. Ctrl-C and SIGTERM save the finished games
    and raise KeyboardInterrupt.

    A `dry_run` writes nothing, and adds `to_play`, `damaged` and `estimated_seconds`.
    """
    began = time.monotonic()
    check_workers(workers, address)
    check_timeout(timeout)
    plan = load.plan(study, overrides, plugins)
    for warning in plan.warnings:
        say(f"warning: {warning}")
    root = Path(out).expanduser() if out is not None else Path("runs", plan.name)
    planned = manifest.plan_frame(plan.entries)
    games = int(planned["replicates"].sum())
    result: dict[str, Any] = {"study": plan.name, "out": str(root), "games": games}
    result |= {"played": 0, "reused": 0, "failed": 0, "stale": 0, "skipped": dict(plan.skipped)}
    result |= {"failures": [], "claims": [], "report": None}
    if dry_run:
        result |= _forecast(root, plan, planned, workers or (cores() if workers is None else 1))
        result["reused"] = games - result["to_play"]
        return {**result, "seconds": time.monotonic() - began}

    with lock.owning(root):
        schedule, result["stale"] = _begin(root, plan, planned, replay_stale)
        result["reused"] = games - schedule.unsettled
        if schedule.unsettled:
            if progress:
                say(f"{plan.name}: playing {schedule.unsettled:,} of {games:,} games into {root}")
            options = driver.Options(workers, address, timeout, progress)
            result["played"], result["failed"] = driver.play(root, plan, schedule, options)
            result["failures"] = reading.failures(root, reading.FAILURES_SHOWN)
        if report and result["failed"] < games:
            judged = sweep.report(root)
            result |= {"claims": judged["claims"], "report": judged["report"]}
    return {**result, "seconds": time.monotonic() - began}


def _forecast(root: Path, plan: Plan, planned: pl.DataFrame, workers: int) -> dict[str, Any]:
    lock.check_folder(root)
    inventory = Inventory.take(root, verify=True)
    spans = resume.missing(inventory, planned)
    costs = resume.costs(plan, inventory, planned)
    return {
        "to_play": sum(span.games for span in spans),
        "stale": int(inventory.stale(planned)["games"].sum()),
        "damaged": [str(path) for path in inventory.damaged],
        "estimated_seconds": resume.estimate(costs, spans, workers),
    }


def _begin(
    root: Path, plan: Plan, planned: pl.DataFrame, replay_stale: bool
) -> tuple[Schedule, int]:
    """Make this the store's last launch. Returns what to play, and how much of that was stale."""
    inventory = Inventory.take(root, verify=True)
    stale = inventory.stale(planned)
    if (count := int(stale["games"].sum())) and not replay_stale:
        raise resume.stale_error(root, stale)
    inventory = repair(root, inventory, stale if replay_stale else stale.clear(), say)
    with layout.writing_to(root):
        (root / layout.FAILURES).unlink(missing_ok=True)
    manifest.record(root, _description(plan), planned)
    costs = resume.costs(plan, inventory, planned)
    return Schedule(plan, costs, resume.missing(inventory, planned)), count


def _description(plan: Plan) -> manifest.Launch:
    versions = {"sweep": sweep.__version__, "python": platform.python_version()}
    versions |= {name: version(name) for name in ("numpy", "numba", "pyarrow", "polars", "ray")}
    program, *arguments = sys.argv or [""]
    name = "sweep" if Path(program) == Path(sweep.__file__).with_name("__main__.py") else program
    command = shlex.join([Path(name).name, *arguments])
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return manifest.Launch(plan.name, plan.document, command, versions, now, dict(plan.skipped))
