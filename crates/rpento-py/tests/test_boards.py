"""`step`, `evolve` and `soup`, against a numpy implementation that shares nothing with them."""

import json
import subprocess
import sys

import numpy as np
import pytest
import rpento
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.lib.stride_tricks import as_strided

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

DTYPES = ["?", "u1", "i1", "u2", ">i2", "i4", "u4", "i8", "u8", "f2", "f4", ">f8", "f8", "g"]
RULES = st.tuples(*[st.sets(st.integers(0, 8))] * 2)
EDGES = st.sampled_from(["dead", "wrap"])
BOARDS = arrays("u1", st.tuples(st.integers(1, 9), st.integers(1, 70)), elements=st.integers(0, 1))


def spelt(rule):
    return "B{}/S{}".format(*("".join(map(str, sorted(counts))) for counts in rule))


def plainly(board, generations, rule=({3}, {2, 3}), edges="dead"):
    board = np.array(board).astype(int)
    height, width = board.shape
    for _ in range(generations):
        padded = np.pad(board, 1, mode="wrap" if edges == "wrap" else "constant")
        counts = sum(padded[y : y + height, x : x + width] for y in range(3) for x in range(3)) - board
        board = np.where(board, np.isin(counts, list(rule[1])), np.isin(counts, list(rule[0]))).astype(int)
    return board


@given(BOARDS, st.integers(0, 40), RULES, EDGES, st.sampled_from([int, bool, float]))
def test_lists_keep_their_rows_and_their_kind_of_number(start, generations, rule, edges, kind):
    board = start.astype(kind).tolist()
    rows, options = list(board), {"rule": spelt(rule), "edges": edges}
    result = rpento.evolve(board, generations, **options)
    assert board == start.tolist()
    assert rpento.step(board, generations, **options) is None
    assert board == result == plainly(start, generations, rule, edges).tolist()
    assert all(row is same and type(row[0]) is kind for row, same in zip(rows, board, strict=True))


@given(
    BOARDS,
    st.integers(0, 40),
    RULES,
    EDGES,
    st.sampled_from(DTYPES),
    st.sampled_from("CF"),
    st.tuples(*[st.sampled_from([1, 1, -1, 2, -3])] * 2),
)
def test_arrays_of_every_type_and_layout(start, generations, rule, edges, dtype, order, strides):
    whole = np.ones(np.multiply(start.shape, np.abs(strides)), dtype, order)
    part = np.s_[:: strides[0], :: strides[1]]
    view, expected = whole[part], whole.copy()
    view[...], expected[part] = start, plainly(start, generations, rule, edges)
    result = rpento.evolve(view, generations, rule=spelt(rule), edges=edges)
    assert result.dtype == view.dtype and np.array_equal(view, start)
    rpento.step(view, generations, rule=spelt(rule), edges=edges)
    assert np.array_equal(whole, expected) and np.array_equal(result, view)
    assert result.strides == np.empty_like(view).strides


@given(BOARDS, st.integers(0, 3), st.sampled_from(DTYPES), st.sampled_from(DTYPES), st.sampled_from("CF"))
def test_the_result_goes_to_out_whatever_its_type_and_order(start, generations, dtype, out_dtype, order):
    board, out = start.astype(dtype), np.ones(start.shape, out_dtype, order)
    assert rpento.evolve(board, generations, out=out) is out
    assert np.array_equal(out, plainly(start, generations)) and np.array_equal(board, start)
    film = np.ones((generations + 1, *start.shape), out_dtype, order)
    assert np.array_equal(rpento.evolve(start.tolist(), generations, every=1, out=film)[-1], out)
    rpento.evolve(board, generations, out=board[::-1])
    assert np.array_equal(board[::-1], out)


def test_an_out_that_cannot_take_the_result_is_refused_and_left_alone():
    board, out = np.ones((2, 3), int), np.zeros((2, 3), bool)
    for options, error, message in [
        ({"out": out.T}, ValueError, r"out has the shape \[3, 2\]"),
        ({"out": out, "every": 1}, ValueError, r"the result has \[2, 2, 3\]"),
        ({"out": out, "rule": "/2/3"}, TypeError, "out: bool cannot hold"),
        ({"out": out.tolist()}, TypeError, "out is a numpy array"),
        ({"out": np.broadcast_to(out[0], (2, 3))}, ValueError, "out: some cells"),
    ]:
        with pytest.raises(error, match=message):
            rpento.evolve(board, **options)
    with pytest.raises(ValueError, match="row 0, column 0"):
        rpento.evolve(2 * board, out=out)
    assert not out.any()


def test_a_broadcast_view_gives_a_result_in_c_order():
    start = rpento.soup((5, 7))
    result = rpento.evolve(np.broadcast_to(start, (3, 5, 7)))
    assert result.flags.c_contiguous and np.array_equal(result[2], plainly(start, 1))


def test_only_the_cells_of_a_list_that_change_are_stored():
    board = [[np.int64(1), 1.0, True], [0, False, 0.0]]
    rpento.step(board)
    assert repr(board) == "[[0, 1.0, False], [0, True, 0.0]]"
    block = [[np.int8(1), 1.0], [True, 1]]
    cells = [*block[0], *block[1]]
    rpento.step(block)
    assert all(new is old for new, old in zip([*block[0], *block[1]], cells, strict=True))


@settings(max_examples=40)
@given(
    st.sampled_from([0, 1, 3, 65, 257, 513]),
    st.integers(2, 9),
    st.integers(0, 7),
    st.integers(1, 4),
    st.lists(RULES, min_size=1),
    EDGES,
)
def test_trajectories_of_batches_with_a_rule_a_board(count, width, generations, every, rules, edges):
    boards, rules = rpento.soup((count, 5, width)), [rules[index % len(rules)] for index in range(count)]
    film = rpento.evolve(boards, generations, every=every, rule=map(spelt, rules), edges=edges)
    times = [*range(0, generations, every), generations]
    assert film.shape == (count, len(times), 5, width)
    for frames, board, rule in list(zip(film, boards, rules, strict=True))[::-16]:
        assert np.array_equal(frames, [plainly(board, time, rule, edges) for time in times])


def test_large_boards_and_many_states():
    board = rpento.soup((1100, 2100), seed=1)
    assert np.array_equal(rpento.evolve(board, threads=2), plainly(board, 1))
    assert np.array_equal(rpento.evolve(board, 3, edges="wrap", threads=3), plainly(board, 3, edges="wrap"))
    assert rpento.evolve([[[1, 1, 0], [2, 0, 0]]] * 2, rule="/2/3") == [[[2, 2, 0], [0, 1, 0]]] * 2
    assert rpento.evolve([[0, 1, 0]] * 3, 10**30 + 1) == [[0, 0, 0], [1, 1, 1], [0, 0, 0]]
    assert rpento.evolve([]) == [] and rpento.evolve(np.zeros((4, 0))).shape == (4, 0)


def test_a_soup_is_that_of_the_command():
    line = "-m rpento run soup:70x6 --seed 9 --density 0.3 -g 0 --edges dead --to json"
    printed = subprocess.check_output([sys.executable, *line.split()])
    assert rpento.soup((6, 70), seed=9, density=0.3).tolist() == json.loads(printed)
    assert rpento.soup((2, 3, 70), seed=9, density=0.3).reshape(6, 70).tolist() == json.loads(printed)


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("board", "options", "error", "cause"),
    [
        ([[1, 1], [1]], {}, ValueError, "row 1"),
        ([[1, 1], [1, 2]], {}, ValueError, "row 1, column 1.*2"),
        ([[1, 1], [10**30, 0]], {}, ValueError, "row 1, column 0"),
        ([[1, "1"]], {}, TypeError, "row 0, column 1"),
        ([(1, 1)], {}, TypeError, "row 0"),
        ([1, 1], {}, TypeError, "row 0"),
        ([[1] * 3] * 3, {}, ValueError, "same list"),
        ("glider", {}, TypeError, "list of lists"),
        (np.array([[[1, 1]], [[1, 2]]], "u1"), {}, ValueError, "board 1, row 0, column 1"),
        (np.array([[1, np.nan]]), {}, ValueError, "column 1.*NaN"),
        (np.array([[1, 0.5]]), {}, ValueError, "0.5"),
        (np.array([[1, 257]]), {}, ValueError, "257"),
        (np.array([[1, -1]], "i1"), {}, ValueError, "-1"),
        (np.ones(3), {}, ValueError, "shape"),
        (np.ones((2, 2), complex), {}, TypeError, "complex"),
        (np.ones((2, 2), bool), {"rule": "/2/3"}, TypeError, "3 states"),
        (read_only(np.ones((2, 2))), {}, ValueError, "read-only"),
        (as_strided(np.ones(9), (3, 3), (8, 16)), {}, ValueError, "same memory"),
        (as_strided(np.ones(3), (3, 3), (0, 8)), {}, ValueError, "same memory"),
        ([[1]], {"rule": "Lief"}, ValueError, "unknown rule Lief"),
        ([[1]], {"rule": ["Life"] * 2}, ValueError, "2 rules"),
        ([[1]], {"edges": "torus"}, ValueError, "wrap"),
        ([[1]], {"generations": -1}, ValueError, "-1"),
        ([[1]], {"threads": 0}, ValueError, "threads"),
        ([[1]], {"progress": lambda done: 1 / 0}, ZeroDivisionError, "zero"),
    ],
)
def test_bad_input_is_named_and_untouched(board, options, error, cause):
    before = repr(board)
    with pytest.raises(error, match=cause):
        rpento.step(board, **options)
    assert repr(board) == before


@pytest.mark.parametrize("shape", [(1100, 1000), (3, 1100, 1000), (600, 20, 20)])
@pytest.mark.parametrize("generations", [1, 3])
@pytest.mark.parametrize("threads", [1, 2])
def test_an_array_stepped_a_piece_at_a_time_equals_a_copy_stepped_whole(shape, generations, threads):
    board = rpento.soup(shape)
    expected = rpento.evolve(board, generations, edges="wrap", threads=1)
    rpento.step(board, generations, edges="wrap", threads=threads)
    assert np.array_equal(board, expected)

    board.flat[-2] = 2
    before = board.copy()
    with pytest.raises(ValueError, match=f"row {shape[-2] - 1}, column {shape[-1] - 2}"):
        rpento.step(board, generations, threads=threads)
    assert np.array_equal(board, before)
