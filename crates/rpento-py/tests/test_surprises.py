"""Calls that look right, and either are right or say why not."""

import io
from contextlib import nullcontext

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


def test_a_pattern_of_the_plane_is_walled_in_only_if_edges_are_given():
    acorn = Pattern("acorn")
    for call in [
        lambda: rpento.evolve(acorn, 3),
        lambda: rpento.evolve(acorn, 3, rule="HighLife"),
        lambda: rpento.evolve(Pattern(acorn, rule="Life:T0,9")),
        lambda: rpento.settle(acorn, 3),
        lambda: rpento.measure(acorn, 3, stats="births"),
    ]:
        with pytest.raises(ValueError, match="evolved"):
            call()
    assert np.array_equal(rpento.evolve(acorn, 3, edges="wrap"), rpento.evolve(acorn.to_numpy(), 3, edges="wrap"))
    expected = [acorn.evolved(generations).population for generations in (0, 2000, 4000, 5206)]
    assert rpento.measure(acorn, 5206, every=2000)["population"].tolist() == expected


def test_one_rule_is_not_taken_for_a_list_of_rules():
    board = rpento.soup((8, 8))
    table = [[0, 0, 0, 1, 0, 0, 0, 0, 0], [0, 0, 1, 1, 0, 0, 0, 0, 0]]
    for rule in table, np.ravel(table), ([3], [2]), (3, 2, 3), ("B3", "S23"), {"B": [3], "S": [2, 3]}, {2, 3}:
        with pytest.raises((TypeError, ValueError), match="rule"):
            rpento.evolve(board, rule=rule)
    assert rpento.evolve(board, rule=range(4)).shape == (4, 8, 8)
    assert rpento.evolve(board, rule=["B3/S", "B2/S", "B3/S"]).shape == (3, 8, 8)


def test_a_channel_is_not_taken_for_a_row_of_one_cell():
    for shape in (16, 16, 1), (2, 16, 16, 1):
        with pytest.raises(ValueError, match="axis"):
            rpento.evolve(np.zeros(shape))
    assert rpento.evolve(np.ones((3, 1))).tolist() == [[0], [1], [0]]


def test_a_generator_gives_each_call_its_own_seed():
    def run(seed):
        return rpento.evolve(rpento.soup((32, 32)), update_probability=0.5, seed=seed)

    generator = np.random.default_rng(1)
    first, second = run(generator), run(generator)
    assert not np.array_equal(first, second) and np.array_equal(first, run(np.random.default_rng(1)))


def test_a_search_runs_its_patterns_under_their_own_rule():
    block = Pattern("block", rule="HighLife")
    assert rpento.search([block, "3o!"]).rule == "B36/S23"
    assert rpento.search([block], rule="Life").rule == "B3/S23"
    with pytest.raises(ValueError, match="B36/S23"):
        rpento.search(["x = 3, y = 1, rule = Life\n3o!", block])


def test_a_universe_is_read_from_its_own_progress():
    universe, seen = rpento.Universe("soup:600x600"), []
    universe.advance(2000, progress=lambda done: seen.append((done, universe.generation, universe.population)))
    assert np.cumsum([done for done, _, _ in seen]).tolist() == [generation for _, generation, _ in seen]
    assert seen[-1][1:] == (2000, Pattern("soup:600x600").evolved(2000).population)


@pytest.mark.parametrize(
    ("source", "option", "value", "population"),
    [
        ("x = 3, y = 9\nbo$2bo$\n", "force", True, 2),
        ("x = 9, y = 1, rule = Life:T4,4\n9o!", "clip", True, 4),
        ("OXO\nOOX\nXXX\n", "alive", "X", 5),
        ("5,7\n6,7\n", "coordinates", True, 2),
    ],
)
def test_a_refusal_names_the_keyword_that_goes_on(source, option, value, population):
    with pytest.raises(ValueError, match=f"{option}="):
        Pattern(source)
    with pytest.warns(UserWarning, match="cut short") if option == "force" else nullcontext():
        assert Pattern(source, **{option: value}).population == population


def test_inverted_cells_are_written_only_by_force(tmp_path):
    odd = Pattern("glider", rule="B01/S2").evolved(1)
    for write in odd.to_text, lambda format, **options: odd.save(tmp_path / f"p.{format}", **options):
        with pytest.raises(ValueError, match="B0.*force=True"):
            write("cells")
    assert odd.to_text("cells", force=True).count("O") == odd.population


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


def test_only_the_symmetries_of_hexagons_pass_without_force():
    pattern = Pattern("soup:8x8", rule="B2/S34H")
    for change in [Pattern.transposed, lambda p: p.rotated(2), lambda p: p.rotated(-4)]:
        assert change(pattern).evolved(5) == change(pattern.evolved(5))
    for change in [Pattern.rotated, Pattern.reflected_x, Pattern.reflected_y]:
        with pytest.raises(ValueError, match="hexagons"):
            change(pattern)
        assert change(pattern, force=True).evolved(5) != change(pattern.evolved(5), force=True)


def test_a_rule_of_wolfram_needs_rows_to_draw_in():
    for call in [rpento.step, rpento.evolve, rpento.Universe]:
        with pytest.raises(ValueError, match="one row"):
            call([[0, 1, 0]], rule="W30")
    with pytest.raises(ValueError, match="elementary"):
        rpento.evolve([[0, 1, 0]], rule=30)
    assert rpento.evolve([[1, 1, 1]], rule=6152) == [[0, 1, 0]]
    assert rpento.evolve([[0, 1, 0], [0, 0, 0]], rule="W30") == [[0, 1, 0], [1, 1, 1]]


def test_a_conversion_says_what_it_drops():
    marked = Pattern("x = 4, y = 1, rule = LifeHistory\nABC!")
    assert Pattern(marked, rule="Life").cells() == [(0, 0), (2, 0)]
    marked[3, 0] = 6
    with pytest.raises(ValueError, match="boundary"):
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


def test_counts_and_tables_are_not_taken_for_rules_in_any_dress():
    row = [0, 0, 1, 0, 0]
    with pytest.raises(ValueError, match="one rule"):
        rpento.evolve(rpento.soup((8, 8)), rule=(3, 23))
    with pytest.raises(ValueError, match="one rule"):
        rpento.elementary(row, rule=[0, 1, 1, 1, 1, 0, 0, 0])
    with pytest.raises(ValueError, match="elementary"):
        rpento.evolve([row], rule=[30])


def test_a_list_or_an_array_may_be_coordinates():
    for pairs in [[0, 1], [5, 0]], np.array([[0, 1], [5, 0]]):
        assert Pattern(pairs, coordinates=True) == Pattern.from_cells([(0, 1), (5, 0)])
