"""An exact and fast engine for the Game of Life and its relatives.

`step` and `evolve` advance lists and numpy arrays, `measure` and `settle` follow them, and `elementary` has the rules of
one dimension. `Pattern` and `Universe` run anything, for any number of generations.
`search` takes a census of random soups, and `collisions` lists those of gliders.

>>> board = [[1, 1], [1, 0]]
>>> step(board)
>>> board
[[1, 1], [1, 1]]
"""

from ._native import VERSION as _VERSION
from ._native import (
    FrozenPattern,
    Matches,
    Pattern,
    Universe,
    collisions,
    elementary,
    evolve,
    measure,
    search,
    settle,
    soup,
    step,
)
from ._results import (
    Collision,
    Fate,
    Identity,
    Image,
    LongLived,
    Match,
    Objects,
    PlacedObject,
    RuleRange,
    Stream,
    Totals,
)

__version__ = _VERSION

__all__ = [
    "Collision",
    "Fate",
    "FrozenPattern",
    "Identity",
    "Image",
    "LongLived",
    "Match",
    "Matches",
    "Objects",
    "Pattern",
    "PlacedObject",
    "RuleRange",
    "Stream",
    "Totals",
    "Universe",
    "collisions",
    "elementary",
    "evolve",
    "measure",
    "search",
    "settle",
    "soup",
    "step",
]
