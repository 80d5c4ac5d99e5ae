"""Rules of one's own, fixed cells, three dimensions and the measures of each cell, against numpy models."""

import itertools
import os
import pickle
import shutil
import subprocess
import zlib
from collections import Counter

import numpy as np
import pytest
import rpento
from hypothesis import given, settings
from hypothesis import strategies as st
from rpento import Pattern, Rule

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)

EDGES = st.sampled_from(["dead", "wrap"])
SEEDS = st.integers(0, 2**32)
SIDES = st.tuples(st.integers(2, 9), st.integers(2, 9))
LEADING = st.sampled_from([(), (3,), (2, 70)])
SQUARE = list(itertools.product((-1, 0, 1), repeat=2))
OFFSETS = {
    "moore": [(dy, dx) for dy, dx in SQUARE if dy or dx],
    "von-neumann": [(dy, dx) for dy, dx in SQUARE if abs(dy) + abs(dx) == 1],
    "hexagonal": [(dy, dx) for dy, dx in SQUARE if dy + dx != 0],
}
KINDS = st.sampled_from(list(OFFSETS))


def neighbours(boards, offsets, edges):
    axes = len(offsets[0])
    padded = np.pad(
        boards, [(0, 0)] * (boards.ndim - axes) + [(1, 1)] * axes, "wrap" if edges == "wrap" else "constant"
    )
    sides = boards.shape[-axes:]
    return [
        padded[(..., *(slice(1 + by, 1 + by + side) for by, side in zip(offset, sides, strict=True)))]
        for offset in offsets
    ]


def scrambled(seed, states):
    """A function with no pattern to it, but that empty space stays empty."""
    return lambda centre, around: zlib.crc32(bytes([centre, *around]), seed) % states if centre or any(around) else 0


def by_function(function, boards, kind, edges):
    cases = np.stack([boards, *neighbours(boards, OFFSETS[kind], edges)], -1).reshape(-1, len(OFFSETS[kind]) + 1)
    return np.reshape([function(centre, around) for centre, *around in cases.tolist()], boards.shape)


@seeded
@given(SEEDS, st.integers(2, 3), KINDS, SIDES, EDGES, st.sampled_from("CF"))
def test_a_function_is_called_once_for_each_case(seed, states, kind, sides, edges, order):
    function, calls = scrambled(seed, states), Counter()
    rule = Rule.from_function(lambda *case: calls.update([case]) or function(*case), states, kind)
    board = np.random.default_rng(seed).integers(0, states, sides).copy(order)
    expected = by_function(function, by_function(function, board, kind, edges), kind, edges)
    assert np.array_equal(rpento.evolve(board, 2, rule=pickle.loads(pickle.dumps(rule)), edges=edges), expected)
    assert np.array_equal(Pattern(board, rule=rule, edges=edges).evolved(2), expected)
    assert len(calls) == calls.total() == states ** (len(OFFSETS[kind]) + 1)


@seeded
@given(SEEDS, st.integers(2, 5), KINDS, LEADING, SIDES, EDGES)
def test_counts(seed, states, kind, leading, sides, edges):
    random, calls = np.random.default_rng(seed), Counter()
    # Two of the counts decide, by a threshold and by a parity.
    table, (first, second) = random.integers(0, states, (states, 2, 2)), random.integers(1, states, 2)
    table[0, 0, 0] = 0

    def function(centre, counts):
        calls[centre, counts] += 1
        return table[centre, int(counts[first] > 1), counts[second] % 2]

    rule, boards = Rule.from_counts(function, states, kind), random.integers(0, states, leading + sides)
    expected = boards
    for _ in range(3):
        around = np.stack(neighbours(expected, OFFSETS[kind], edges))
        expected = table[expected, ((around == first).sum(0) > 1).astype(int), (around == second).sum(0) % 2]
    assert np.array_equal(rpento.evolve(boards, 3, rule=rule, edges=edges), expected)
    assert len(calls) == calls.total() and {sum(counts) for _, counts in calls} == {len(OFFSETS[kind])}


@seeded
@given(SEEDS, st.sampled_from([2, 3, 20]), KINDS, SIDES, EDGES)
def test_tables(seed, states, kind, sides, edges):
    random = np.random.default_rng(seed)
    table, entries = random.integers(0, states, (states, len(OFFSETS[kind]) + 1)), random.integers(0, 2, 512)
    table[0, 0] *= states == 2
    board = random.integers(0, states, sides)
    live = sum(near == 1 for near in neighbours(board, OFFSETS[kind], edges))
    assert np.array_equal(rpento.evolve(board, rule=Rule.from_table(table), edges=edges), table[board, live])
    index = sum(near << 8 - place for place, near in enumerate(neighbours(board % 2, SQUARE, edges)))
    assert np.array_equal(rpento.evolve(board % 2, rule=Rule.from_table(entries), edges=edges), entries[index])


def test_what_cannot_be_a_rule_is_refused():
    for make, error, words in [
        (lambda: Rule.from_function(lambda *_: 1 / 0, 6), ValueError, "from_counts"),
        (lambda: Rule.from_counts(lambda *_: 1 / 0, 40), ValueError, "cases"),
        (lambda: Rule.from_function(lambda *_: 1 / 0), ZeroDivisionError, "division"),
        (lambda: Rule.from_function(lambda *_: 2), ValueError, "gives 2, which is not a state"),
        (lambda: Rule.from_counts(lambda *_: None), TypeError, "gives None"),
        (lambda: Rule.from_counts(lambda *_: 1, 3), ValueError, "empty space"),
        (lambda: Rule.from_counts(lambda *_: 0, 2, "round"), ValueError, "von-neumann"),
        (lambda: Rule.from_table([[0] * 8] * 2), ValueError, "9, 7 or 5"),
        (lambda: Rule.from_table([0] * 18), ValueError, "512"),
        (lambda: Rule("gone.rule"), FileNotFoundError, "gone.rule"),
    ]:
        with pytest.raises(error, match=words):
            make()


@pytest.mark.skipif(not shutil.which("bgolly") and not os.environ.get("CI"), reason="Golly is not installed")
@pytest.mark.parametrize("states, kind", [(2, "moore"), (3, "moore"), (5, "von-neumann"), (3, "hexagonal")])
def test_a_saved_rule_gives_the_same_cells_in_golly(states, kind, tmp_path):
    rule, path = Rule.from_function(scrambled(1, states), states, kind), tmp_path / "Mine.rule"
    rule.save(path)
    board = np.random.default_rng(states).integers(0, states, (12, 12))
    start = Pattern(board, rule=path, edges="none")
    assert Rule(path) == Rule(str(path)) == Rule(path.read_text()) == rule and start.rule == "Mine"
    (tmp_path / "in.rle").write_text(start.to_text(cxrle=False).split("!")[0] + "!\n")
    golly = ["bgolly", "-a", "RuleLoader", "-s", f"{tmp_path}/", "-m", "10", "-q", "-q", "-o", "out.rle", "in.rle"]
    subprocess.run(golly, cwd=tmp_path, check=True, capture_output=True)
    ours = Pattern(board, rule=rule, edges="none").evolved(10)
    assert np.array_equal(Pattern(tmp_path / "out.rle"), ours) and ours.population > 100


def life(boards, ndim, edges, birth, survival):
    offsets = [offset for offset in itertools.product((-1, 0, 1), repeat=ndim) if any(offset)]
    counts = sum(neighbours(boards, offsets, edges))
    return np.where(boards == 1, np.isin(counts, survival), np.isin(counts, birth)).astype(int)


@settings(seeded, max_examples=150)
@given(SEEDS, LEADING, SIDES, st.sampled_from([(), (1,), (4,)]), EDGES, st.integers(1, 20), st.sampled_from("CF"))
def test_fixed_cells_solids_and_their_measures(seed, leading, sides, depth, edges, generations, order):
    random, sides = np.random.default_rng(seed), depth + sides
    birth, survival = (np.flatnonzero(random.random(3 ** len(sides)) < 0.4) for _ in range(2))
    rule = "B{}/S{}".format(*("".join(f"{count}," for count in counts) for counts in (birth, survival)))
    mask = random.random([sides, leading + sides, sides[-1:]][seed % 3]).copy("CF"[seed // 3 % 2]) < seed // 6 % 2 / 4
    frames = [random.integers(0, 2, leading + sides).copy(order)]
    for _ in range(generations):
        frames.append(np.where(mask, frames[0], life(frames[-1], len(sides), edges, birth, survival)))
    options = {"rule": rule, "edges": edges, "ndim": len(sides), "fixed": mask if mask.any() else None}

    film = np.stack(frames, len(leading))
    assert np.array_equal(rpento.evolve(frames[0], generations, every=1, **options), film)
    found = rpento.measure(frames[0], generations, stats=["activity", "states", "mean"], **options)
    assert np.array_equal(found["mean"], np.mean(frames[1:], 0))
    assert np.array_equal(found["activity"], np.mean(np.diff(frames, axis=0) != 0, 0))
    assert np.array_equal(found["states"], np.eye(2)[film].sum(tuple(range(-1 - len(sides), -1))))
    for board in [frames[0].copy(order), frames[0].tolist()]:
        rpento.step(board, generations, **options)
        assert np.array_equal(board, frames[-1])


def test_shares_of_a_long_run():
    found = rpento.measure(np.pad([[1, 1, 1]], ((1, 1), (0, 0))), 70_001, stats=["mean", "activity"])
    assert found["mean"][:, 1].tolist() == [35_001 / 70_001, 1, 35_001 / 70_001]
    assert found["activity"][1].tolist() == [1, 0, 1]


def test_noise_broadcasts_and_spares_fixed_cells():
    board, levels, rates = rpento.soup((20, 30)), [0, 0.2, 1], [[1], [0]]
    mask = np.arange(30) < 10
    found = rpento.evolve(board, noise=levels, update_probability=rates, fixed=mask, seed=1)
    assert found.shape == (2, 3, 20, 30) and (found[..., :10] == board[:, :10]).all()
    for plain, (quiet, noisy, inverted) in zip([rpento.evolve(board), board], found[..., 10:], strict=True):
        assert np.array_equal(quiet, plain[:, 10:]) and np.array_equal(inverted, 1 - quiet)
        assert 0.1 < np.mean(noisy != quiet) < 0.3


def test_options_that_do_not_fit_are_refused():
    board = np.ones((3, 4), int)
    for options, words in [
        ({"noise": [0, 0.1]}, "need evolve"),
        ({"fixed": np.ones((4, 3))}, "does not broadcast"),
        ({"fixed": board * 2}, "fixed: row 0, column 0"),
        ({"ndim": 3}, "d, h, w"),
        ({"ndim": 1}, "2 or 3"),
        ({"ndim": 3, "rule": "B27,/S"}, "0 to 26"),
    ]:
        with pytest.raises(ValueError, match=words):
            rpento.step(board, **options)
    assert board.all()
