#!/usr/bin/env python3
"""Time `predecessor` beside CaDiCaL on the textbook clauses, and `solve` beside rlifesrc, all as whole processes.

    backwards.py [SEED ...]

It needs a release build, the Python package, and `cadical` and `rlifesrc` (from `cargo install`) on the path. The boards are
like those of Kaggle's contest: noise on a torus, run for five generations more than are asked back. CaDiCaL's time leaves out
the writing of its clauses.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import combinations, count, product
from statistics import geometric_mean

import rpento
from measure import table
from scoreboard import RPENTO

LIMIT = 60

# The side and the generations.
BOARDS = [(25, 1), (32, 1), (12, 2), (14, 2), (10, 3), (25, 2), (25, 3)]

# The width, the height, the period and the move.
ORDERS = [
    (4, 4, 4, 1, 1),
    (16, 6, 3, 0, 1),
    (9, 7, 3, 0, 0),
    (5, 5, 3, 0, 0),
    (7, 6, 3, 0, 0),
    (8, 8, 3, 0, 0),
    (8, 8, 4, 0, 0),
]


def timed(command: list[object], text: str = "") -> tuple[float, str]:
    """The seconds, which are at most the limit, and the output."""
    start = time.perf_counter()
    try:
        done = subprocess.run(
            list(map(str, command)), input=text, capture_output=True, text=True, timeout=LIMIT, check=False
        )
    except subprocess.TimeoutExpired:
        return LIMIT, ""
    return time.perf_counter() - start, done.stdout


def textbook_clauses(board: list[list[int]], generations: int) -> Iterator[list[int]]:
    side = len(board)

    def cell(generation: int, x: int, y: int) -> int:
        return 1 + (generation * side + y % side) * side + x % side

    for x, y in product(range(side), repeat=2):
        yield [cell(generations, x, y) * (1 if board[y][x] else -1)]
    for generation, x, y in product(range(generations), range(side), range(side)):
        centre, after = cell(generation, x, y), cell(generation + 1, x, y)
        near = [cell(generation, x + dx, y + dy) for dx, dy in product((-1, 0, 1), repeat=2) if dx or dy]
        yield from ([-after, *(-other for other in four)] for four in combinations(near, 4))
        yield from ([-after, *seven] for seven in combinations(near, 7))
        yield from ([-after, centre, *six] for six in combinations(near, 6))
        for alive, condition in [(3, []), (2, [-centre])]:
            for some in combinations(near, alive):
                yield [after, *condition, *(-other if other in some else other for other in near)]


def predecessor_times(side: int, generations: int, seed: int) -> tuple[float, float]:
    soups = (rpento.soup((side, side), density=0.4, seed=1000 * seed + trial) for trial in count())
    boards = (rpento.evolve(soup, 5 + generations, edges="wrap") for soup in soups)
    board = next(board for board in boards if board.mean() >= 1 / 8).tolist()
    clauses = [" ".join(map(str, clause)) + " 0\n" for clause in textbook_clauses(board, generations)]
    theirs, _ = timed(["cadical", "-q"], f"p cnf {(generations + 1) * side * side} {len(clauses)}\n" + "".join(clauses))
    ours, answer = timed([RPENTO, "predecessor", "-g", generations, "--edges", "wrap"], json.dumps(board))
    assert ours == LIMIT or rpento.evolve(json.loads(answer), generations, edges="wrap") == board
    return theirs, ours


def solve_times(width: int, height: int, period: int, dx: int, dy: int, seed: int) -> tuple[float, float]:
    theirs, their_answer = timed(["rlifesrc", "--no-tui", width, height, period, dx, dy])
    order = ["--period", period, "--move", f"{dx},{dy}", "--box", f"{width}x{height}", "--seed", seed]
    ours, answer = timed([RPENTO, "solve", *order])
    assert LIMIT in (theirs, ours) or bool(answer) == bool(their_answer)
    return theirs, ours


def row(label: str, times: list[tuple[float, float]]) -> list[str]:
    theirs, ours = zip(*times, strict=True)
    means = [f"{'over ' * (LIMIT in each)}{geometric_mean(each):.3g} s" for each in (theirs, ours)]
    return [label, *means, f"{geometric_mean(theirs) / geometric_mean(ours):.1f}×", f"{max(ours):.3g} s"]


if __name__ == "__main__":
    seeds = [int(word) for word in sys.argv[1:]] or range(5)
    rows = [
        row(f"{side}², {back} back", [predecessor_times(side, back, seed) for seed in seeds]) for side, back in BOARDS
    ]
    table(["Torus", "CaDiCaL", "rpento", "Ratio", "Our longest"], rows)
    rows = [
        row("{}×{}, period {}, move {},{}".format(*order), [solve_times(*order, seed) for seed in seeds])
        for order in ORDERS
    ]
    table(["Order", "rlifesrc", "rpento", "Ratio", "Our longest"], rows)
