"""The rules of the game: what players see and declare, the referee, and compilation."""

from sweep.game.chunk import SILENT, Chunk, Reply, Stream
from sweep.game.players import Adversary, Learner, compiled
from sweep.game.rounds import HIDDEN, Example, Feedback
from sweep.game.setting import Cell, Game

__all__ = [
    "HIDDEN",
    "SILENT",
    "Adversary",
    "Cell",
    "Chunk",
    "Example",
    "Feedback",
    "Game",
    "Learner",
    "Reply",
    "Stream",
    "compiled",
]
