"""Where things are in a store, and the one way in which a file gets there."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sweep.errors import SweepError

MANIFEST = "manifest.json"
DATA = "data"
PLANS = "plans"
FAILURES = "failures.jsonl"
PROGRESS = "progress.json"
ASIDE = "aside"
LOCK = "sweep.lock"
SCRATCH = "sweep.tmp"

_DATA_FILE = re.compile(r"algorithm=(\w+)/n=(\d+)/T=(\d+)/k=(\d+)/[^./][^/]*\.parquet")


class Partition(NamedTuple):
    algorithm: str
    n: int
    T: int
    k: int

    def new_file(self, root: Path) -> Path:
        folders = (f"{key}={value}" for key, value in self._asdict().items())
        return root.joinpath(DATA, *folders, f"{uuid.uuid4().hex[:16]}.parquet")


class Listing(NamedTuple):
    files: dict[Path, Partition]
    strays: list[Path]
    """Whatever else lies under data/."""


def listing(root: Path) -> Listing:
    """Walk data/. Only the path below it is read, so the store's own path may hold anything."""
    found, data = Listing({}, []), root / DATA
    for folder, _, names in sorted(os.walk(data, followlinks=True)):
        below = Path(folder).relative_to(data).as_posix()
        for name in sorted(names):
            if keys := _DATA_FILE.fullmatch(f"{below}/{name}"):
                found.files[Path(folder, name)] = Partition(keys[1], *map(int, keys.groups()[1:]))
            else:
                found.strays.append(Path(folder, name))
    return found


@contextmanager
def writing_to(root: Path) -> Iterator[None]:
    """Turn a full disk, or any other refusal to write, into a message."""
    try:
        yield
    except OSError as error:
        raise SweepError(
            f"cannot write to {root}: {error.strerror or error}. The games stored so far are safe; "
            "put that right and run the same command again"
        ) from None


def publish(root: Path, path: Path, content: bytes) -> None:
    """Create or replace `path`. Whenever the process dies, it is the old file or the new one."""
    draft = root / SCRATCH / uuid.uuid4().hex
    with writing_to(root):
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def set_aside(root: Path, path: Path) -> Path:
    """Move a file to where no reader looks, under a name that no `*.parquet` matches."""
    target = root / ASIDE / f"{path.name[:100]}.{uuid.uuid4().hex[:8]}"
    with writing_to(root):
        target.parent.mkdir(exist_ok=True)
        return path.replace(target)
