"""Checks on how a run is asked for, which need no Ray."""

import os

from sweep.errors import InputError

MAX_LOCAL_WORKERS_PER_CORE = 8
MAX_TIMEOUT_SECONDS = 10**7


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_workers(workers: int | None, address: str | None) -> None:
    if workers is None:
        return
    if not isinstance(workers, int) or workers < 0:
        raise InputError(f"--workers must be a whole number, 0 or more, and not {workers!r}")
    if address and workers == 0:
        raise InputError("--workers 0 plays in this process, so it cannot go with --address")
    if not address and workers > (limit := MAX_LOCAL_WORKERS_PER_CORE * cores()):
        raise InputError(
            f"--workers {workers} is past the limit of {limit} for this machine's {cores()} cores; "
            "use --address for a cluster"
        )


def check_timeout(timeout: float | None) -> None:
    if timeout is not None and not 0 < timeout <= MAX_TIMEOUT_SECONDS:
        raise InputError(f"--timeout must be above 0 and at most 10^7 seconds, and not {timeout}")
