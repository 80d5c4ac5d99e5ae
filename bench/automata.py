#!/usr/bin/env python3
"""Rules of one's own and three dimensions beside numba loops, and the cost of `fixed` and `mean`. It prints Markdown."""

import os
from collections.abc import Callable
from functools import partial

import numba
import numpy as np
import rpento
from peers_on_arrays import Array
from timing import race, spelt

Call = Callable[[], object]


def forest(centre: int, counts: tuple[int, ...]) -> int:
    if centre == 0:
        return 1 if counts[1] >= 3 else 0
    if centre == 1:
        return 2 if counts[2] >= 3 else 1
    return 2 if counts[1] and counts[2] else 0


@numba.njit  # type: ignore[untyped-decorator, unused-ignore]
def forest_loop(board: Array, generations: int) -> Array:
    """A tree is held as 1 and a lumberyard as 16, so that one sum of bytes counts both, and the loop is vectorised."""
    height, width = board.shape
    now, after = np.zeros((height + 2, width + 2), np.uint8), np.zeros((height + 2, width + 2), np.uint8)
    for y in range(height):
        for x in range(width):
            now[y + 1, x + 1] = 16 if board[y, x] == 2 else board[y, x]
    for _ in range(generations):
        for y in range(height):
            a, b, c, row = now[y], now[y + 1], now[y + 2], after[y + 1]
            for x in range(width):
                total = np.uint8(a[x] + a[x + 1] + a[x + 2] + b[x] + b[x + 2] + c[x] + c[x + 1] + c[x + 2])
                trees, yards, own = np.uint8(total & 15), np.uint8(total >> 4), b[x + 1]
                is_yard = (own == 1) & (yards >= 3) | (own == 16) & (trees > 0) & (yards > 0)
                is_tree = (own == 0) & (trees >= 3) | (own == 1) & (yards < 3)
                row[x + 1] = 16 * is_yard + is_tree
        now, after = after, now
    result = np.empty_like(board)
    for y in range(height):
        for x in range(width):
            result[y, x] = min(now[y + 1, x + 1], 2)
    return result


@numba.njit  # type: ignore[untyped-decorator, unused-ignore]
def solid_loop(cube: Array, generations: int) -> Array:
    """B6/S567. Each row's nine neighbouring rows are summed first, and both loops are vectorised."""
    depth, height, width = cube.shape
    now = np.zeros((depth + 2, height + 2, width + 2), np.uint8)
    after, sums = now.copy(), np.zeros(width + 2, np.uint8)
    for z in range(depth):
        for y in range(height):
            for x in range(width):
                now[z + 1, y + 1, x + 1] = cube[z, y, x]
    for _ in range(generations):
        for z in range(depth):
            for y in range(height):
                a, b, c, own, row = now[z], now[z + 1], now[z + 2], now[z + 1, y + 1], after[z + 1, y + 1]
                for x in range(width + 2):
                    sums[x] = a[y, x] + a[y + 1, x] + a[y + 2, x] + b[y, x] + b[y + 1, x] + b[y + 2, x]
                    sums[x] += c[y, x] + c[y + 1, x] + c[y + 2, x]
                for x in range(width):
                    total = np.uint8(sums[x] + sums[x + 1] + sums[x + 2])
                    row[x + 1] = (total == 6) | (own[x + 1] == 1) & (total >= 7) & (total <= 8)
        now, after = after, now
    return now[1:-1, 1:-1, 1:-1].copy()


@numba.njit  # type: ignore[untyped-decorator, unused-ignore]
def plain_loop(cells: Array, generations: int, table: Array, weights: Array) -> Array:
    """As most would write either: the `weights` of a cell's neighbours are summed, and the `table` has its next state."""
    depth, height, width = cells.shape
    reach = 1 if depth > 1 else 0
    now = np.zeros((depth + 2 * reach, height + 2, width + 2), np.uint8)
    now[reach : depth + reach, 1:-1, 1:-1] = cells
    after = now.copy()
    for _ in range(generations):
        for z in range(reach, depth + reach):
            for y in range(1, height + 1):
                for x in range(1, width + 1):
                    total = -weights[now[z, y, x]]
                    for layer in range(z - reach, z + reach + 1):
                        for dy in range(-1, 2):
                            for dx in range(-1, 2):
                                total += weights[now[layer, y + dy, x + dx]]
                    after[z, y, x] = table[now[z, y, x], total]
        now, after = after, now
    return now[reach : depth + reach, 1:-1, 1:-1].copy()


FOREST = rpento.Rule.from_counts(forest, states=3)


def own_rule(side: int, generations: int) -> list[Call]:
    board = np.random.default_rng(side).integers(0, 3, (side, side), np.uint8)
    table = np.array([[forest(centre, (0, total % 9, total // 9)) for total in range(81)] for centre in range(3)])
    return [
        partial(rpento.evolve, board, generations, rule=FOREST),
        partial(plain_loop, board[None], generations, table, np.array([0, 1, 9])),
        partial(forest_loop, board, generations),
    ]


def solid(side: int, generations: int) -> list[Call]:
    cube = rpento.soup((side, side, side), seed=side, density=0.3)
    table = np.array([np.isin(range(27), counts) for counts in ([6], [5, 6, 7])], int)
    return [
        partial(rpento.evolve, cube, generations, rule="B6/S567", ndim=3),
        partial(plain_loop, cube, generations, table, np.array([0, 1])),
        partial(solid_loop, cube, generations),
    ]


def beside_numba() -> None:
    print("| Boards | 1 generation | Plain loop | Vectorised | 100 generations | Plain loop | Vectorised |")
    print("|---" * 7 + "|")
    for name, calls, sides in [("Three states, {}²", own_rule, [24, 256, 2000]), ("B6/S567, {}³", solid, [16, 128])]:
        for side in sides:
            assert all(np.all(call() == calls(side, 3)[0]()) for call in calls(side, 3))
            times = [race(*calls(side, generations)) for generations in (1, 100)]
            cells = [f"{spelt(ours)} | {plain / ours:.1f}× | {best / ours:.1f}×" for ours, plain, best in times]
            print(f"| {name.format(side)} |", " | ".join(cells), "|")


def beside_a_plain_step() -> None:
    print("\n| Boards | `fixed`, 1 generation | `fixed`, 100 | `mean`, 100 | `mean`, 1000 |\n|---|---|---|---|---|")
    for shape in [(24, 24), (256, 256), (2000, 2000), (4096, 32, 32)]:
        boards, mask = rpento.soup(shape), rpento.soup(shape[-2:], seed=1, density=0.1).astype(bool)
        fixed, mean = partial(rpento.evolve, fixed=mask), partial(rpento.measure, stats="mean")
        calls: list[tuple[Callable[..., object], int]] = [(fixed, 1), (fixed, 100), (mean, 100), (mean, 1000)]
        times = [race(partial(call, boards, count), partial(rpento.evolve, boards, count)) for call, count in calls]
        print(f"| {shape} |", " | ".join(f"{ours / plain:.1f}×" for ours, plain in times), "|")


if __name__ == "__main__":
    os.environ["RPENTO_THREADS"] = "1"
    beside_numba()
    beside_a_plain_step()
