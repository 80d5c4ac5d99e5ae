"""Life on arrays as an expert would write it with numpy or numba. Both work on bytes, whatever they are given."""

from typing import Any

import numba
import numpy as np

Array = np.ndarray[Any, Any]


def padded_bytes(cells: Array) -> tuple[Array, Array]:
    """A copy with a dead border, and the part of that which has the cells."""
    padded = np.zeros((*cells.shape[:-2], cells.shape[-2] + 2, cells.shape[-1] + 2), np.uint8)
    padded[..., 1:-1, 1:-1] = cells
    return padded, padded[..., 1:-1, 1:-1]


def totals(padded: Array) -> Array:
    """The sum of each 3×3 square, in two passes."""
    columns = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
    result: Array = columns[..., :-2] + columns[..., 1:-1] + columns[..., 2:]
    return result


def life_by_numpy(cells: Array, generations: int) -> Array:
    padded, inside = padded_bytes(cells)
    for _ in range(generations):
        np.equal((totals(padded) - inside) | inside, 3, out=inside.view(np.bool_))
    return inside.astype(cells.dtype)


def brain_by_numpy(cells: Array, generations: int) -> Array:
    """Brian's Brain, which has three states."""
    padded, inside = padded_bytes(cells)
    for _ in range(generations):
        firing = (padded == 1).view(np.uint8)
        inside[...] = ((totals(firing) == 2) & (inside == 0)).view(np.uint8) + 2 * firing[..., 1:-1, 1:-1]
    return inside.astype(cells.dtype)


@numba.njit  # type: ignore[untyped-decorator, unused-ignore]
def life_loop(boards: Array, generations: int, results: Array) -> None:
    count, height, width = boards.shape
    now, after = np.zeros((height + 2, width + 2), np.uint8), np.zeros((height + 2, width + 2), np.uint8)
    for board in range(count):
        for y in range(height):
            source, row = boards[board, y], now[y + 1, 1:]
            for x in range(width):
                row[x] = np.uint8(source[x])
        for _ in range(generations):
            for y in range(height):
                a, b, c, row = now[y], now[y + 1], now[y + 2], after[y + 1]
                for x in range(width):
                    near = np.uint8(a[x] + a[x + 1] + a[x + 2] + b[x] + b[x + 2] + c[x] + c[x + 1] + c[x + 2])
                    row[x + 1] = np.uint8(near | b[x + 1]) == np.uint8(3)
            now, after = after, now
        for y in range(height):
            row, result = now[y + 1, 1:], results[board, y]
            for x in range(width):
                result[x] = row[x]


def life_by_numba(cells: Array, generations: int) -> Array:
    if cells.ndim == 2 and cells.flags.f_contiguous and not cells.flags.c_contiguous:
        return life_by_numba(cells.T, generations).T
    boards = cells if cells.ndim == 3 else cells[None]
    results = np.empty(boards.shape, cells.dtype)
    life_loop(boards, generations, results)
    return results.reshape(cells.shape)
