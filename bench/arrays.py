#!/usr/bin/env python3
"""Time the Python package beside a good numpy loop on uint8. It needs numpy and an installed rpento."""

import timeit
from collections.abc import Callable

import numpy as np
import rpento
from numpy.typing import NDArray

Cells = NDArray[np.uint8]


def with_numpy(cells: Cells, generations: int) -> Cells:
    """Sums each square in two passes, and allocates nothing inside the loop."""
    padded = np.pad(cells, [(0, 0)] * (cells.ndim - 2) + [(1, 1), (1, 1)])
    inside = padded[..., 1:-1, 1:-1]
    columns, total = np.empty_like(padded[..., 1:-1, :]), np.empty_like(cells)
    for _ in range(generations):
        np.add(padded[..., :-2, :], padded[..., 2:, :], out=columns)
        columns += padded[..., 1:-1, :]
        np.add(columns[..., :-2], columns[..., 2:], out=total)
        total += columns[..., 1:-1]
        total -= inside
        total |= inside
        np.equal(total, 3, out=inside.view(np.bool_))
    return inside


def best(work: Callable[[], object], number: int = 1) -> float:
    return min(timeit.repeat(work, number=number, repeat=5)) / number


def compare(shape: tuple[int, ...], generations: int) -> None:
    start = rpento.soup(shape)
    assert np.array_equal(with_numpy(start, generations), rpento.evolve(start, generations))
    theirs, ours = best(lambda: with_numpy(start, generations)), best(lambda: rpento.step(start, generations))
    print(f"| {shape}, {generations} | {theirs * 1e3:.1f} ms | {ours * 1e3:.1f} ms | {theirs / ours:.0f}× |")


if __name__ == "__main__":
    print("| Shape, generations | numpy | `rpento.step` | Ratio |\n|---|---|---|---|")
    compare((4096, 32, 32), 100)
    compare((4096, 4096), 1)
    array, lists = rpento.soup((3, 3)), [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    times = [1e6 * best(call, 20_000) for call in (lambda: rpento.step(array), lambda: rpento.step(lists))]
    print("\nA whole call on a 3×3 board takes {:.1f} µs for an array and {:.1f} µs for lists.".format(*times))
