#!/usr/bin/env python3
"""Time the other calls of a script beside numpy and scipy, on one thread. It needs those, numba and an installed rpento.

Each figure is the peer's time over ours.
"""

import os
from collections.abc import Callable

import numpy as np
import rpento
from peers_on_arrays import Array, padded_bytes, totals
from scipy import ndimage
from timing import race, spelt

Pair = tuple[Callable[[], object], Callable[[], object]]
RANDOM = np.random.default_rng(0)


def fair_soup(board: Array) -> Pair:
    """numpy draws one random bit for each cell, which is the least that a density of a half can take."""

    def by_numpy() -> Array:
        return np.unpackbits(np.frombuffer(RANDOM.bytes(board.size // 8), np.uint8)).reshape(board.shape)

    return lambda: rpento.soup(board.shape), by_numpy


def thin_soup(board: Array) -> Pair:
    return (
        lambda: rpento.soup(board.shape, density=0.3),
        lambda: np.less(RANDOM.random(board.shape, np.float32), 0.3).view(np.uint8),
    )


def noise(board: Array) -> Pair:
    def by_numpy() -> Array:
        padded, inside = padded_bytes(board)
        for _ in range(10):
            flips = RANDOM.random(board.shape, np.float32) < 0.01
            np.not_equal(((totals(padded) - inside) | inside) == 3, flips, out=inside.view(np.bool_))
        return inside

    return lambda: rpento.evolve(board, 10, noise=0.01, seed=1), by_numpy


def births(board: Array) -> Pair:
    def by_numpy() -> list[int]:
        (padded, inside), counts = padded_bytes(board), [0]
        for _ in range(10):
            alive = ((totals(padded) - inside) | inside) == 3
            counts.append(int(np.count_nonzero(alive > inside.view(np.bool_))))
            inside[...] = alive
        return counts

    assert rpento.measure(board, 10, stats="births")["births"].tolist() == by_numpy()
    return lambda: rpento.measure(board, 10, stats="births"), by_numpy


def to_array(board: Array) -> Pair:
    """numpy starts from the same cells, packed to bits."""
    universe = rpento.Universe(board)
    universe.advance(10)
    packed = np.packbits(universe.to_numpy(), axis=1)
    return universe.to_numpy, lambda: np.unpackbits(packed, axis=1, count=board.shape[1])


def components(board: Array) -> Pair:
    """scipy gives the cells of each component in its rectangle, as we do."""
    cells = rpento.evolve(board, 100)
    pattern = rpento.Pattern(cells)

    def by_scipy() -> list[Array]:
        labels, _ = ndimage.label(cells, np.ones((3, 3)))
        return [labels[place] == label for label, place in enumerate(ndimage.find_objects(labels), 1)]

    assert len(pattern.components()) == len(by_scipy())
    return pattern.components, by_scipy


def elementary(board: Array, generations: int) -> Pair:
    """numpy has the formula of rule 30, which is quicker than a table."""
    row = board.ravel()

    def by_numpy() -> Array:
        padded, now = np.empty(len(row) + 2, np.uint8), row
        for _ in range(generations):
            padded[1:-1], padded[0], padded[-1] = now, now[-1], now[0]
            now = padded[1:-1] | padded[2:]
            now ^= padded[:-2]
        return now

    assert np.array_equal(rpento.elementary(row, generations), by_numpy())
    return lambda: rpento.elementary(row, generations), by_numpy


def on_one_board() -> None:
    sides = [24, 256, 2000]
    calls: dict[str, Callable[[Array], Pair]] = {
        "`soup`": fair_soup,
        "`soup`, of density 0.3": thin_soup,
        "10 generations with `noise`": noise,
        "`measure` of the births in 10 generations": births,
        "`Universe.to_numpy`": to_array,
        "`components` of a soup at generation 100": components,
        "`elementary`, on those cells in one row": lambda board: elementary(board, 1),
        "The same, for 100 generations": lambda board: elementary(board, 100),
    }
    print("| Call |", " | ".join(f"{side}²" for side in sides), "|\n|---|---|---|---|")
    for name, pair in calls.items():
        times = [race(*pair(rpento.soup((side, side), seed=side))) for side in sides]
        print(f"| {name} |", " | ".join(f"{theirs / ours:.1f}× ({spelt(ours)})" for ours, theirs in times), "|")


def on_many_boards() -> None:
    boards, tori = rpento.soup((4096, 32, 32)), rpento.soup((1000, 16, 16))
    rules = RANDOM.integers(0, 2**18, len(boards))
    calls: dict[str, Callable[[], object]] = {
        "`evolve`": lambda: rpento.evolve(boards, 100),
        "`measure`": lambda: rpento.measure(boards, 100),
        "`evolve`, with a rule for each board": lambda: rpento.evolve(boards, 100, rule=rules),
        "`evolve`, with `update_probability=0.5`": lambda: rpento.evolve(boards, 100, update_probability=0.5),
        "`settle`, on 1,000 tori of 16×16, to their ends": lambda: rpento.settle(tori, 100_000, edges="wrap"),
    }
    print("\n| 100 generations of (4096, 32, 32) | Time |\n|---|---|")
    for name, seconds in zip(calls, race(*calls.values()), strict=True):
        print(f"| {name} | {spelt(seconds)} |")


if __name__ == "__main__":
    os.environ["RPENTO_THREADS"] = "1"
    on_one_board()
    on_many_boards()
