"""Times a game and holds it to the timeout. The clock stands still while Numba compiles."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from numba.core import event

from sweep.run.blackbox import BlackBox

GRACE_SECONDS = 1.0
"""For Python to raise TimedOut. Compiled code cannot, and loses its process after this."""
COMPILE_SECONDS = 600.0

R = TypeVar("R")


class TimedOut(BaseException):
    """Not an Exception, so that a player's own `except Exception` lets it through."""


class Clock(event.Listener):  # type: ignore[misc]
    def __init__(self, timeout: float | None, box: BlackBox | None) -> None:
        self.timeout, self._box = timeout, box
        self.running = False
        self.compiling = 0.0
        """The seconds that the last game spent compiling, or loading compiled code."""
        self._began = self._paused = 0.0
        self._depth = 0
        self._thread = threading.current_thread()
        self._alarms = hasattr(signal, "SIGALRM") and self._thread is threading.main_thread()

    @contextmanager
    def installed(self) -> Iterator[None]:
        with ExitStack() as stack:
            stack.enter_context(event.install_listener("numba:compiler_lock", self))
            if self.timeout and self._alarms:
                usual = signal.signal(signal.SIGALRM, self._ring)
                stack.callback(signal.signal, signal.SIGALRM, usual or signal.SIG_DFL)
            yield

    def elapsed(self) -> float:
        return time.perf_counter() - self._began - self.compiling

    def run(self, game: Callable[[], R]) -> R:
        self._began, self.compiling, self._depth = time.perf_counter(), 0.0, 0
        try:
            self.running = True
            self._arm()
            result = game()
        finally:
            self.running = False
            self._disarm(None)
        if self.timeout and self.elapsed() > self.timeout:
            raise TimedOut
        return result

    def on_start(self, _: object) -> None:
        if self.running and threading.current_thread() is self._thread:
            self._depth += 1
            if self._depth == 1:
                self._paused = time.perf_counter()
                self._disarm(COMPILE_SECONDS)

    def on_end(self, _: object) -> None:
        if self.running and threading.current_thread() is self._thread:
            self._depth -= 1
            if self._depth == 0:
                self.compiling += time.perf_counter() - self._paused
                self._arm()

    def _arm(self) -> None:
        if self.timeout:
            left = max(self.timeout - self.elapsed(), 1e-3)
            if self._box:
                self._box.end_process_in(left + GRACE_SECONDS)
            if self._alarms:
                signal.setitimer(signal.ITIMER_REAL, left)

    def _disarm(self, last_resort: float | None) -> None:
        if self.timeout and self._alarms:
            signal.setitimer(signal.ITIMER_REAL, 0)
        if self.timeout and self._box:
            self._box.end_process_in(last_resort)

    def _ring(self, *_: object) -> None:
        if self.running:
            raise TimedOut
