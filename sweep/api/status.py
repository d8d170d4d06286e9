"""How far a store's last launch has come."""

from os import PathLike
from pathlib import Path
from typing import Any

from sweep.store import lock, manifest, reading
from sweep.store.inventory import Inventory


def status(directory: str | PathLike[str]) -> dict[str, Any]:
    """The progress and failures of the last launch into a store. It works during a run.

    The result has `study`, `command`, `time`, the counts `games`, `stored`, `missing` and `failed`,
    `skipped` (cells, by reason), `failures` (the first 20), `damaged` (paths) and `running`.
    While a launch runs, `progress` has its `pid` and `host` and, once it plays, `played`,
    `workers`, `rounds_per_second` and `seconds_left`.
    """
    root = Path(directory).expanduser()
    launch = reading.last_launch(root)
    progress = lock.running(root)
    planned = manifest.planned(root, launch)
    inventory = Inventory.take(root, verify=True)
    gaps = inventory.gaps(planned)
    games, missing = int(planned["replicates"].sum()), int((gaps["stop"] - gaps["start"]).sum())
    return {
        "study": launch.name,
        "command": launch.command,
        "time": launch.time,
        "games": games,
        "stored": games - missing,
        "missing": missing,
        "failed": reading.failure_count(root),
        "skipped": launch.skipped,
        "failures": reading.failures(root, reading.FAILURES_SHOWN),
        "damaged": [str(path) for path in inventory.damaged],
        "running": progress is not None,
        "progress": progress,
    }
