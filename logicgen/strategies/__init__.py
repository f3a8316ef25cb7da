"""The plugin interface and the built-in strategies. Plugins import what they need from here."""

from ..logic.batch import Batch
from ..puzzle import Puzzle, Puzzles
from ..rng import Random
from ..rows.relation import relation_table
from ..rows.row_type import Column, Failure
from ..settings import Range, option
from .adapter import Problem, from_function, from_puzzle
from .interface import (
    Candidates,
    Strategy,
    Stratum,
    Tables,
    TableStrategy,
    each_tier,
    require_atoms,
)

__all__ = [
    "Batch",
    "Candidates",
    "Column",
    "Failure",
    "Problem",
    "Puzzle",
    "Puzzles",
    "Random",
    "Range",
    "Strategy",
    "Stratum",
    "TableStrategy",
    "Tables",
    "each_tier",
    "from_function",
    "from_puzzle",
    "option",
    "relation_table",
    "require_atoms",
]
