#!/usr/bin/env python3
"""Time `step` and `evolve` beside the faster of numba and numpy, on one thread. It needs those and an installed rpento.

    arrays.py [SEED]    the seed chooses the cells, and moves each side by up to a fifth

Each figure is the peer's time over that of the slower of our two calls.
"""

import os
import statistics
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import rpento
from peers_on_arrays import Array, brain_by_numpy, life_by_numba, life_by_numpy
from timing import race, spelt

# Each is a name, a type, how to lay the cells out, and the generations.
KINDS: list[tuple[str, str, Callable[[Array], Any], int]] = [
    ("`uint8`", "uint8", np.asarray, 1),
    ("`float32`", "float32", np.asarray, 1),
    ("`int64`", "int64", np.asarray, 1),
    ("`uint8`, in Fortran's order", "uint8", np.asfortranarray, 1),
    ("`bool`, a part of a larger array", "bool", lambda cells: np.pad(cells, 1)[1:-1, 1:-1], 1),
    ("Lists", "int64", lambda cells: cells.tolist(), 1),
    ("`uint8`, 2 generations", "uint8", np.asarray, 2),
    ("`uint8`, 10 generations", "uint8", np.asarray, 10),
    ("`uint8`, 100 generations", "uint8", np.asarray, 100),
    ("`uint8`, under Brian's Brain", "uint8", np.asarray, 1),
]
SIDES = [20, 250, 2000]
OTHER_SHAPES = [(4000, 30, 30), (100_000, 4, 4), (500_000, 1)]


def compare(cells: Array, board: Any, generations: int, rule: str) -> tuple[float, float]:
    """Our seconds and the peer's, for a `board` that has these `cells`."""

    def through_bytes() -> Any:
        return life_by_numba(np.frombuffer(b"".join(map(bytes, board)), np.uint8).reshape(cells.shape), 1).tolist()

    peers: list[Callable[[], Any]]
    if isinstance(board, list):
        peers = [through_bytes]
    elif rule == "Life":
        peers = [lambda: life_by_numpy(board, generations), lambda: life_by_numba(board, generations)]
    else:
        peers = [lambda: brain_by_numpy(board, generations)]
    assert all(np.array_equal(peer(), rpento.evolve(board, generations, rule=rule)) for peer in peers)
    *theirs, evolving = race(*peers, lambda: rpento.evolve(board, generations, rule=rule))
    return max(evolving, *race(lambda: rpento.step(board, generations, rule=rule))), min(theirs)


def main() -> None:
    os.environ["RPENTO_THREADS"] = "1"
    random, ratios = np.random.default_rng(int(sys.argv[1]) if len(sys.argv) > 1 else 0), []

    def figure(shape: tuple[int, ...], dtype: str, lay_out: Callable[[Array], Any], generations: int, rule: str) -> str:
        sides = [max(1, round(side * random.uniform(0.8, 1.2))) for side in shape]
        cells = (random.random(sides) < 0.4).astype(dtype)
        ours, theirs = compare(cells, lay_out(cells), generations, rule)
        ratios.append(theirs / ours)
        return f"{theirs / ours:.1f}× ({spelt(ours)})"

    print("| Board |", " | ".join(f"About {side}²" for side in SIDES), "|\n|---|---|---|---|")
    for name, dtype, lay_out, generations in KINDS:
        rule = "/2/3" if "Brain" in name else "Life"
        figures = [figure((side, side), dtype, lay_out, generations, rule) for side in SIDES]
        print(f"| {name} |", " | ".join(figures), "|", flush=True)
    print("\n| Shape |", " | ".join(f"About {shape}" for shape in OTHER_SHAPES), "|\n|---|---|---|---|")
    for dtype in "uint8", "float32":
        print(f"| `{dtype}` |", " | ".join(figure(shape, dtype, np.asarray, 1, "Life") for shape in OTHER_SHAPES), "|")
    print(f"\nThe geometric mean is {statistics.geometric_mean(ratios):.1f}×, and the worst is {min(ratios):.1f}×.")


if __name__ == "__main__":
    main()
