"""An exact and fast engine for the Game of Life and its relatives.

`step` and `evolve` advance lists and numpy arrays, `measure` and `settle` follow them, and `elementary` has the rules of
one dimension. `Pattern` and `Universe` run anything, for any number of generations.
`search` takes a census of random soups, and `collisions` lists those of gliders.
`predecessor` runs backwards, and `solve` finds oscillators and ships to order.
`Rule` makes a rule of your own, and `check` tests your own solution of the exercise.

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
    Rule,
    Universe,
    cases,
    check,
    collisions,
    elementary,
    evolve,
    measure,
    predecessor,
    search,
    settle,
    solve,
    soup,
    step,
    trace,
)
from ._results import (
    Case,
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
    Trace,
    Verdict,
    WrongCell,
)

__version__ = _VERSION

__all__ = [
    "Case",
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
    "Rule",
    "RuleRange",
    "Stream",
    "Totals",
    "Trace",
    "Universe",
    "Verdict",
    "WrongCell",
    "cases",
    "check",
    "collisions",
    "elementary",
    "evolve",
    "measure",
    "predecessor",
    "search",
    "settle",
    "solve",
    "soup",
    "step",
    "trace",
]
