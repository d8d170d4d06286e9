"""A file that a study names."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from sweep.errors import InputError


@dataclass(frozen=True)
class File:
    """A user's file, held by content so that it can travel to workers with no shared disk."""

    name: str
    data: bytes = field(repr=False)

    @classmethod
    def read(cls, path: Path, name: str | None = None) -> "File":
        try:
            return cls(name or str(path), path.read_bytes())
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()[:16]
