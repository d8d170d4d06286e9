"""The loop of a launch: deal shards, and store what comes back."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from sweep.run import failures
from sweep.run.interrupts import Interrupted, Interrupts
from sweep.run.progress import Meter, say
from sweep.run.schedule import Schedule
from sweep.run.shards import OVERTIME_SECONDS, Outcome, Shard
from sweep.store.writer import Writer
from sweep.study.plan import Plan

FAILURES_ANNOUNCED = 3


@dataclass(frozen=True)
class Options:
    workers: int | None
    address: str | None
    timeout: float | None
    progress: bool


class _Players(Protocol):
    @property
    def workers(self) -> int: ...
    @property
    def busy(self) -> bool: ...
    def deal(self, schedule: Schedule) -> None: ...
    def collect(self) -> list[Outcome]: ...


class _InProcess:
    workers, busy = 1, False

    def __init__(self, plan: Plan, timeout: float | None, interrupts: Interrupts) -> None:
        from sweep.run.worker import Worker

        self._worker, self._shard = Worker(plan.catalog, timeout, None), Shard()
        interrupts.on_signal = self._worker.abandon

    def deal(self, schedule: Schedule) -> None:
        self._shard = schedule.deal(1)

    def collect(self) -> list[Outcome]:
        with redirect_stdout(sys.stderr):  # a player's prints must not spoil --json
            return [self._worker.play(self._shard)]


@contextmanager
def _players(plan: Plan, options: Options, interrupts: Interrupts) -> Iterator[_Players]:
    if options.workers == 0:
        yield _InProcess(plan, options.timeout, interrupts)
        return
    from sweep.run.actor import Briefing
    from sweep.run.pool import Pool
    from sweep.run.session import session

    briefing = Briefing.of(plan, options.timeout)
    with (
        session(options.workers, options.address),
        interrupts.caught(),  # again, since Ray has just set a handler of its own
        closing(Pool(briefing, options.workers, say)) as pool,
    ):
        yield pool


def play(root: Path, plan: Plan, schedule: Schedule, options: Options) -> tuple[int, int]:
    """Play the schedule into a store that this process owns. Returns (played, failed)."""
    interrupts, writer = Interrupts(), Writer(root)
    meter = Meter(root, schedule.unsettled, options.progress)

    def keep(outcomes: list[Outcome]) -> None:
        for outcome in outcomes:
            schedule.settle(outcome)
            if outcome.rows:
                writer.add(outcome.rows)
                meter.played += len(outcome.rows)
                meter.rounds += outcome.rows["T"].to_numpy().sum(dtype=float)
            if records := [failures.record(plan, failure) for failure in outcome.failures]:
                writer.add_failures(records)
                for record in records[: max(0, FAILURES_ANNOUNCED - meter.failed)]:
                    say(f"game {record['game_id']} failed: {record['error']}")
                meter.failed += len(records)
        writer.check()

    def drive(players: _Players) -> None:
        while schedule.unsettled and not interrupts.received:
            players.deal(schedule)
            keep(players.collect())
            meter.update(players.workers, schedule.seconds_left())
        writer.flush()
        deadline = time.monotonic() + OVERTIME_SECONDS
        while players.busy and time.monotonic() < deadline and len(interrupts.received) < 2:
            keep(players.collect())

    try:
        # The writer closes first: stopping a Ray that is in trouble can end this process.
        with interrupts.caught(), meter, _players(plan, options, interrupts) as players, writer:
            drive(players)
    except SystemExit as stop:  # how Ray answers SIGTERM while it starts
        if stop.code != signal.SIGTERM:
            raise
        interrupts.received.append(signal.SIGTERM)
    if interrupts.received:
        raise Interrupted(
            f"interrupted: {meter.played:,} new games are saved in {root}, and "
            f"{schedule.unsettled:,} are left. To resume, run the same command again",
            interrupts.received[0],
        )
    return meter.played, meter.failed
