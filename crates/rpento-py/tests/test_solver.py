import numpy as np
import pytest
import rpento


def kaggle_boards(counts, side=10):
    return rpento.evolve(rpento.soup((len(counts), side, side), seed=3), np.add(counts, 20), edges="wrap")


@pytest.mark.parametrize("form", [np.ndarray.tolist, np.asfortranarray, lambda a: a.astype(bool), lambda a: a * 1.0])
def test_a_board_gives_one_of_its_own_kind(form):
    board = form(kaggle_boards([1])[0, :, :])
    before = rpento.predecessor(board, edges="wrap")
    assert type(before) is type(board) and np.asarray(before).dtype == np.asarray(board).dtype
    assert np.array_equal(rpento.evolve(before, edges="wrap"), board)


def test_a_pattern_keeps_its_rule_and_its_grid():
    for target in [
        rpento.Pattern("lwss").shifted(10**30, 0),
        rpento.Pattern("soup:8x8", rule="B36/S23:C8,8").evolved(3),
    ]:
        assert rpento.predecessor(target, 2).evolved(2) == target
    assert rpento.predecessor("blinker", margin=0) is None
    assert [before.population for before in rpento.predecessor("block", [0, 1], fewest=True)] == [4, 3]


def test_a_batch_has_a_count_and_a_rule_for_each_board():
    counts = np.array([1, 2, 0, 1, 2, 1])
    boards, done = kaggle_boards(counts), []
    before = rpento.predecessor(boards, counts, edges="wrap", progress=done.append)
    assert np.array_equal(rpento.evolve(before, counts, edges="wrap"), boards) and sum(done) == 6
    assert rpento.predecessor([[1, 0]], rule=[["B3/S23", "B/S0"]]) == [[None, [[1, 0]]]]
    assert rpento.predecessor(boards[:0]) == []


def test_a_stop_keeps_what_was_found():
    class Enough(Exception):
        pass

    def stop(_):
        raise Enough

    boards = np.stack([kaggle_boards([1], 24)[0], np.zeros((24, 24), np.uint8)])
    with pytest.raises(Enough) as stopped:
        rpento.predecessor(boards, [6, 1], edges="wrap", progress=stop)
    assert stopped.value.results[0] is ... and not stopped.value.results[1].any()
    with pytest.raises(TimeoutError):
        rpento.predecessor(boards[0], 6, edges="wrap", time_limit=0.05)
    with pytest.raises(TimeoutError) as stopped:
        rpento.solve(19, (12, 12), all=True, time_limit=0.05)
    assert stopped.value.results == []


def test_the_fewest_so_far_comes_with_a_warning():
    field = np.tile(np.pad(np.ones((2, 2), np.uint8), 1), (6, 6))
    with pytest.warns(UserWarning, match="best so far"):
        before = rpento.predecessor(field, fewest=True, time_limit=1)
    assert np.array_equal(rpento.evolve(before), field)


def test_solve():
    assert rpento.solve(4, (4, 4), move=(1, 1)).identify().apgcode == "xq4_153"
    assert rpento.solve(3, box=(5, 5)) is None
    codes = {each.identify().apgcode for each in rpento.solve(2, (4, 4), symmetry="C2_4", all=True)}
    assert codes == {"xp2_7e", "xp2_318c", "xp2_2a54"}
    assert rpento.solve(1, (3, 4), move=(1, 0), rule="Seeds").population == 4


@pytest.mark.parametrize(
    "call, error",
    [
        (lambda: rpento.predecessor([[1]], -1), ValueError),
        (lambda: rpento.predecessor([[2]]), ValueError),
        (lambda: rpento.predecessor([[1]], rule="B2/S/C3"), ValueError),
        (lambda: rpento.predecessor("glider", 10**30), MemoryError),
        (lambda: rpento.solve(2, (4, 4), symmetry="D3"), ValueError),
    ],
)
def test_bad_arguments(call, error):
    with pytest.raises(error):
        call()
