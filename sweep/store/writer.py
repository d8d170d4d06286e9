"""Streams rows into the store, from a thread of its own so that workers are not kept waiting.

A launch keeps one open file in each partition, and extends it by replacing it whole. Every change
is then a single rename, so no instant has a game twice or half written, and nothing needs merging.
"""

import json
import threading
import time
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from sweep.store import files, layout
from sweep.store.layout import Partition
from sweep.store.schema import PARTITION_KEYS

FULL_FILE_ROWS = 50_000
"""A file this long is left alone, which bounds the cost of extending one."""
MAX_WAITING_ROWS = 100_000
PAUSE_SECONDS = 1.0
MAX_PAUSE_SECONDS = 30.0


class Writer:
    """A context in which rows may be added. On leaving it, all of them are on disk."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._waiting: list[pa.RecordBatch] = []
        self._waiting_rows = 0
        self._open: dict[Partition, Path] = {}
        self._queue_lock, self._disk_lock = threading.Lock(), threading.Lock()
        self._closed = threading.Event()
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._keep_flushing, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._thread.join()
        self.flush()

    def add(self, rows: pa.RecordBatch) -> None:
        with self._queue_lock:
            self._waiting.append(rows)
            self._waiting_rows += len(rows)
        if self._waiting_rows >= MAX_WAITING_ROWS:
            self.flush()

    def add_failures(self, failures: list[dict[str, Any]]) -> None:
        with layout.writing_to(self._root), (self._root / layout.FAILURES).open("a") as file:
            file.writelines(f"{json.dumps(failure)}\n" for failure in failures)

    def check(self) -> None:
        """Raise what went wrong in the background, such as a full disk."""
        if self._error:
            raise self._error

    def flush(self) -> None:
        with self._disk_lock:
            self.check()
            with self._queue_lock:
                batches, self._waiting, self._waiting_rows = self._waiting, [], 0
            try:
                for partition, rows in _by_partition(batches):
                    self._append(partition, rows)
            except Exception as error:
                self._error = error
                raise

    def _keep_flushing(self) -> None:
        pause = PAUSE_SECONDS
        while not self._closed.wait(pause):
            began = time.monotonic()
            try:
                self.flush()
            except Exception:
                return  # `check` raises it
            # Rarer flushes rewrite less, so a busy writer backs off.
            pause = min(max(PAUSE_SECONDS, 20 * (time.monotonic() - began)), MAX_PAUSE_SECONDS)

    def _append(self, partition: Partition, rows: pa.Table) -> None:
        rows = rows.select(files.STORED.names)
        for first in range(0, len(rows), FULL_FILE_ROWS):
            content = rows.slice(first, FULL_FILE_ROWS)
            if path := self._open.pop(partition, None):
                try:
                    content = pa.concat_tables([files.read(path), content])
                except (files.Damaged, OSError):
                    path = None  # harmed from outside; the next launch replays what it held
            path = path or partition.new_file(self._root)
            layout.publish(self._root, path, files.encode(content))
            if len(content) < FULL_FILE_ROWS:
                self._open[partition] = path


def _by_partition(batches: list[pa.RecordBatch]) -> list[tuple[Partition, pa.Table]]:
    if not any(map(len, batches)):
        return []
    rows = pa.Table.from_batches(batches).sort_by([(key, "ascending") for key in PARTITION_KEYS])
    keys = [rows[key].to_numpy() for key in PARTITION_KEYS]
    changes = np.flatnonzero(np.any([key[1:] != key[:-1] for key in keys], axis=0)) + 1
    return [
        (Partition(*(rows[key][start].as_py() for key in PARTITION_KEYS)), rows[start:stop])
        for start, stop in pairwise([0, *changes.tolist(), len(rows)])
    ]
