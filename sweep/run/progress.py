"""A progress bar on a terminal, an occasional line in a log, and the figures for `status`."""

import sys
import time
from datetime import timedelta
from pathlib import Path
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from sweep.store import lock

BAR_SECONDS = 0.2
POST_SECONDS = 2.0
LOG_SECONDS = 30.0


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class Meter:
    def __init__(self, root: Path, games: int, visible: bool) -> None:
        self._root, self._games, self._visible = root, games, visible
        self.played = self.failed = 0
        self.rounds = 0.0
        self._began = self._drawn = self._logged = time.monotonic()
        self._posted = self._began - POST_SECONDS
        console = Console(stderr=True)
        self._live = visible and (console.is_interactive or console.is_jupyter)
        self._bar = Progress(
            BarColumn(),
            TextColumn("{task.description}"),
            console=console,
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("starting workers", total=games)

    def __enter__(self) -> Self:
        if self._live:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._bar.stop()

    def update(self, workers: int, work_left: float) -> None:
        now, done = time.monotonic(), self.played + self.failed
        if not workers and not done:
            self._began = now  # Ray's start would drag the rate down
        if now - self._drawn < BAR_SECONDS:
            return
        self._drawn = now
        rate = self.rounds / max(now - self._began, BAR_SECONDS)
        left = work_left / workers if workers and done else None
        line = f"{done:,}/{self._games:,} games, {rate:.3g} rounds/s, {workers} workers"
        line += f", {self.failed:,} failed" if self.failed else ""
        line += f", {timedelta(seconds=round(min(left, 1e12)))} left" if left is not None else ""
        self._bar.update(self._task, completed=done, description=line)
        if self._visible and not self._live and now - self._logged >= LOG_SECONDS:
            self._logged = now
            say(line)
        if now - self._posted >= POST_SECONDS:
            self._posted = now
            figures = {"workers": workers, "rounds_per_second": rate, "seconds_left": left}
            lock.post(self._root, {"played": self.played, **figures})
