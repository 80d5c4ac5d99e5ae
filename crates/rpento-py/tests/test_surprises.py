"""Calls that look right, and either are right or say why not."""

import io

import numpy as np
import pytest
import rpento
from rpento import Pattern

pytestmark = pytest.mark.filterwarnings("error")

FADE = "@RULE Fade\n@TABLE\nn_states:2\nneighborhood:oneDimensional\nsymmetries:none\n1,0,0,0\n"


@pytest.mark.parametrize("rule", ["HighLife", "345/2/4", "B03/S23", "B03/S238"])
@pytest.mark.parametrize("grid", [":P9,8", ":T9,8", ":T9+2,8", ":K9*,8", ":S9"])
def test_evolve_takes_the_rule_and_the_grid_from_a_pattern(rule, grid):
    matrix = Pattern(rpento.soup((8, 9)), rule=rule + grid)
    for pattern in [matrix, Pattern("r-pentomino", rule=rule + grid).evolved(1)]:
        frames = [pattern.evolved(generations).to_numpy() for generations in (0, 3, 6, 7)]
        assert np.array_equal(rpento.evolve(pattern, 7), frames[-1])
        assert np.array_equal(rpento.evolve(pattern, 7, every=3), frames)
        assert np.array_equal(rpento.evolve(pattern, 6, every=3), frames[:-1])


def test_what_is_given_to_evolve_beats_the_pattern():
    board = rpento.soup((8, 9))
    pattern = Pattern(board, rule="HighLife", edges="wrap")
    for given, whole in [({"rule": "Life"}, ("Life", "wrap")), ({"edges": "dead"}, ("HighLife", "dead"))]:
        assert np.array_equal(
            rpento.evolve(pattern, 9, **given), rpento.evolve(board, 9, rule=whole[0], edges=whole[1])
        )
    twisted = Pattern(board, rule="Seeds:K9*,8")
    assert np.array_equal(rpento.evolve(twisted, 9, rule="Life"), Pattern(twisted, rule="Life").evolved(9).to_numpy())


def test_evolve_walls_in_a_pattern_of_the_plane_with_a_warning():
    acorn = Pattern("acorn")
    with pytest.warns(UserWarning, match="evolved"):
        assert np.array_equal(rpento.evolve(acorn, 3), rpento.evolve(acorn.to_numpy(), 3))
    assert np.array_equal(rpento.evolve(acorn, 3, edges="wrap"), rpento.evolve(acorn.to_numpy(), 3, edges="wrap"))


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("generations", [0, 1, 100])
def test_true_may_be_any_byte_but_zero(order, generations):
    cells = rpento.soup((40, 50))
    board = np.array(cells * np.uint8(255), order=order).view(bool)
    expected, file = rpento.evolve(cells, generations), io.BytesIO()
    np.save(file, board)
    assert Pattern(file.getvalue()) == Pattern(board) == Pattern(cells)
    assert np.array_equal(rpento.evolve(board, generations), expected)
    rpento.step(board, generations)
    assert np.array_equal(board, expected)


@pytest.mark.parametrize("dtype", ["u1", "?", "i8", "f4"])
@pytest.mark.parametrize("is_hard", [False, True])
def test_step_leaves_a_mask_as_it_is(dtype, is_hard):
    cells, mask = rpento.soup((6, 7)), rpento.soup((6, 7), seed=1).astype(bool)
    board = np.ma.array(cells.astype(dtype), mask=mask.copy(), hard_mask=is_hard)
    rpento.step(board)
    assert np.array_equal(board.mask, mask) and np.array_equal(board.data, rpento.evolve(cells))


def test_only_the_symmetries_of_hexagons_pass_without_a_warning():
    pattern = Pattern("soup:8x8", rule="B2/S34H")
    for change in [Pattern.transposed, lambda p: p.rotated(2), lambda p: p.rotated(-4)]:
        assert change(pattern).evolved(5) == change(pattern.evolved(5))
    for change in [Pattern.rotated, Pattern.reflected_x, Pattern.reflected_y, lambda p: p.rotated(-1)]:
        with pytest.warns(UserWarning, match="hexagons"):
            assert change(pattern).evolved(5) != change(pattern.evolved(5))


def test_a_rule_of_wolfram_needs_rows_to_draw_in():
    for call in [rpento.step, rpento.evolve, Pattern]:
        with pytest.warns(UserWarning, match="one row"):
            call([[0, 1, 0]], rule="W30")
    assert rpento.evolve([[0, 1, 0], [0, 0, 0]], rule="W30") == [[0, 1, 0], [1, 1, 1]]


def test_a_conversion_says_what_it_drops():
    marked = Pattern("x = 4, y = 1, rule = LifeHistory\nABC!")
    assert Pattern(marked, rule="Life").cells() == [(0, 0), (2, 0)]
    marked[3, 0] = 6
    with pytest.warns(UserWarning, match="boundary"):
        Pattern(marked, rule="Life")
    with pytest.warns(UserWarning, match="Fade.rule"):
        Pattern(f"x = 1, y = 1, rule = Fade\no!\n{FADE}").to_text("mc")


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: Pattern([(0, 0), (1, 0), (2, 0)]), "from_cells"),
        (lambda: Pattern(np.array([[0, -1], [0, 0]])), "from_cells"),
        (lambda: Pattern({(0, 0), (1, 0)}), "from_cells"),
        (lambda: rpento.step(Pattern("glider")), "evolved"),
        (lambda: rpento.step(rpento.Universe("glider")), "universe.advance"),
        (lambda: rpento.evolve("glider"), "evolved"),
        (lambda: Pattern("glider")[100], "evolved"),
    ],
)
def test_a_message_points_to_the_call_that_would_work(call, advice):
    with pytest.raises((TypeError, ValueError), match=advice):
        call()
