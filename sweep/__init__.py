"""Play learners against adversaries over large grids, and fit how their mistakes scale.

The names in `__all__` are the public API. Every submodule is private and may change.
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that `import sweep` costs nothing and pulls in neither Ray nor Numba.
_HOMES = {
    "attack": "api.attack",
    "check": "api.check",
    "dims": "api.dims",
    "envelope": "api.fit",
    "export": "api.export",
    "fit": "api.fit",
    "launch": "api.launch",
    "names": "api.browse",
    "play": "api.play",
    "report": "api.report",
    "scan": "api.scan",
    "show": "api.browse",
    "solve": "api.solve",
    "status": "api.status",
    "Adversary": "game",
    "Cell": "game",
    "Chunk": "game",
    "Example": "game",
    "Feedback": "game",
    "Game": "game",
    "HIDDEN": "game",
    "Learner": "game",
    "Reply": "game",
    "SILENT": "game",
    "Stream": "game",
    "compiled": "game",
    "GameError": "errors",
    "InputError": "errors",
    "SweepError": "errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sweep' has no attribute {name!r}")
    return getattr(import_module(f"sweep.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
