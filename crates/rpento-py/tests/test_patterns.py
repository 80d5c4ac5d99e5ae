"""`Pattern`, `Universe`, the analysis, and long calls."""

import copy
import doctest
import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import rpento
from rpento import Pattern, Universe

ROOT = Path(__file__).parents[3]
GLIDER = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]


def test_every_source_gives_the_same_cells(tmp_path):
    path, rows = tmp_path / "glider.mc.gz", [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    Pattern("glider").save(path)
    for source in [
        "glider",
        "bo$2bo$3o!",
        ".O.\n..O\nOOO",
        path,
        str(path),
        path.read_bytes(),
        rows,
        np.array(rows, bool),
    ]:
        assert Pattern(source).cells() == GLIDER
    assert Pattern.from_cells(np.array(GLIDER)) == Pattern(rows, edges="none") == Pattern(Pattern("glider"))
    assert Pattern("xq4_153").identify().speed == "c/4 diagonal"
    assert Pattern(rows, rule="HighLife", edges="wrap").rule == "B36/S23:T3,3"
    with pytest.raises(FileNotFoundError):
        Pattern(tmp_path / "nothing.rle")
    with pytest.raises(ValueError, match="line 2"):
        Pattern("x = 1, y = 1\nC!")


def test_cells_slices_and_operators():
    pattern, far = Pattern(rule="/2/3"), -(10**40)
    pattern[far, 1], pattern[far + 1, 0] = 2, 1
    assert list(pattern) == [(far + 1, 0, 1), (far, 1, 2)] and pattern.bbox == (far, 0, 2, 2)
    assert pattern[far - 1 : far + 2, :].tolist() == [[0, 0, 1], [0, 2, 0]]
    assert np.asarray(pattern, float).tolist() == [[0, 1], [2, 0]]
    glider, block = Pattern("glider"), Pattern("block")
    for operator in ["__or__", "__and__", "__sub__", "__xor__"]:
        assert set(getattr(glider, operator)(block)) == getattr(set(glider), operator)(set(block))
    assert glider.rotated() == glider.transposed().reflected_x() != glider.reflected_y()
    assert (1, 0) in glider and not glider - glider


def test_pickles_and_copies_lose_nothing():
    board = Pattern([[0, 1, 0], [0, 0, 0]], rule="B03/S23", edges="wrap").shifted(10**30, -4).evolved(3)
    board.name, board.comments = "name", ["one", "two"]
    for again in [
        pickle.loads(pickle.dumps(board)),
        copy.deepcopy(board),
        pickle.loads(pickle.dumps(Universe(board))).snapshot(),
    ]:
        assert (again.evolved(2), again.generation, again.name, again.comments) == (
            board.evolved(2),
            3,
            "name",
            ("one", "two"),
        )


def test_a_pickle_keeps_the_margins_that_a_file_stated():
    framed = pickle.loads(pickle.dumps(Pattern("x = 8, y = 6\nbo$2bo$3o!")))
    assert Pattern(framed, edges="dead").rule == "B3/S23:P8,6"


def test_an_image_is_not_saved_under_the_name_of_another_format(tmp_path):
    with pytest.raises(ValueError, match="this image is png"):
        Pattern("glider").render().save(tmp_path / "glider.svg")
    assert not list(tmp_path.iterdir())


def test_pictures():
    assert Universe("glider")._repr_png_().startswith(b"\x89PNG")
    assert b'width="6"' in Pattern("glider").render("svg", scale=2).data
    assert Pattern("glider").animate(4)._repr_html_().count("data:image/gif;base64,R0lGOD") == 1


def test_the_infobox() -> None:
    blinker = Pattern("blinker").identify()
    assert (blinker.mod, blinker.size, blinker.symmetry) == (1, (3, 3), "D4_+1")
    assert (blinker.rotor, blinker.stator, blinker.strict_volatility, blinker.temperature) == (4, 1, 0.8, 0.8)
    assert Pattern("bi-block").identify().parts == {"xs4_33": 2}
    glider = Pattern("glider").identify()
    assert glider.rule_range.life_like == ("B3/S23", "B3678/S0235678")
    assert (glider.size, glider.rotor, glider.temperature) == (None, None, None)
    assert len({blinker, glider, Pattern("glider").identify()}) == 2


def test_analysis():
    fate = Pattern("acorn").lifespan()
    assert (fate.settled, fate.lifespan, fate.population) == (True, 5206, 633)
    assert Pattern("gosper-gun").lifespan(max_generations=300).growth[-1] == (300, 86)
    assert Pattern("acorn").identify(max_generations=300) == rpento.Identity(
        kind="unknown", generations=300, rule="B3/S23"
    )
    soup, lifespan = rpento.search(50, symmetry="C2_4").longest_lived[0]
    assert Pattern(soup).lifespan().lifespan == lifespan


ENDLESS = Pattern("soup:64x64", rule="B34/S34")


@pytest.mark.parametrize(
    "call",
    [
        lambda: Universe(ENDLESS).advance(10**18),
        lambda: ENDLESS.identify(max_generations=10**15),
        lambda: ENDLESS.lifespan(max_generations=10**15),
        lambda: rpento.search(10**15),
        lambda: rpento.evolve(rpento.soup((300, 64, 64)), 10**15, every=10**14, rule="B34/S34", edges="wrap"),
    ],
)
def test_a_long_call_releases_the_gil_and_answers_ctrl_c(call):
    # A shell starts a background job with SIGINT ignored, and Python then leaves it so.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer's thread can only run while the call is going on if the GIL is free.
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        call()


def test_progress_adds_up_and_a_stopped_universe_carries_on():
    universe, done = Universe(ENDLESS), []
    with pytest.raises(TimeoutError):
        universe.advance(10**18, time_limit=0.1, progress=done.append)
    universe.advance(3, progress=done.append)
    assert sum(done) == universe.generation and universe.snapshot() == ENDLESS.evolved(sum(done))


def test_a_forked_child_can_use_what_its_parent_has_used():
    universe = Universe(Pattern("soup:2000x2000", edges="wrap"), engine="dense", threads=2)
    universe.advance(64)

    def work():
        universe.advance(64)
        return universe.population, rpento.search(40, seed="a", threads=2).census

    forking = multiprocessing.get_context("fork")
    results = forking.Queue()
    forking.Process(target=lambda: results.put(work()), daemon=True).start()
    assert results.get(timeout=120) == work()


def test_lists_need_no_numpy():
    program = "import sys; sys.modules['numpy'] = None; import rpento; print(rpento.evolve([[1, 1], [1, 0]]), rpento.Pattern([[1]]).cells()); rpento.soup((2, 2))"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert done.stdout == "[[1, 1], [1, 1]] [(0, 0)]\n" and "ModuleNotFoundError" in done.stderr


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "docs/exercise.md", "docs/migrating.md", "docs/backwards.md"]
)
def test_the_examples_in_the_docs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for failed, tried in [doctest.testfile(str(ROOT / page), module_relative=False), doctest.testmod(rpento)]:
        assert failed == 0 < tried


def test_what_grows_has_its_fields():
    puffer = rpento.Pattern("blse")
    identity, fate = puffer.identify(), puffer.lifespan(max_generations=10**15)
    assert (identity.kind, identity.proven, identity.period, identity.heat) == ("puffer", True, 288, None)
    assert (fate.settled, fate.kind, fate.period, fate.emits) == (False, "puffer", 288, {"xs4_33": 8})
    assert fate.growth[-1] == (10**15, puffer.evolved(10**15).population)
    assert identity in {identity}


def test_a_search_takes_soups_of_any_kind():
    done = []
    totals = rpento.search(iter(["block", [[1, 1, 1]], rpento.Pattern("gosper-gun")]), progress=done.append)
    assert (totals.soups, sum(done), totals.seed, totals.unsettled) == (3, 3, None, 1)
    assert totals.census == {"xs4_33": 1, "xp2_7": 1, **totals.finds}
    # In so small a search, everything is rare.
    assert [code[:9] for code in totals.finds] == ["xp2_7", "xs4_33", "yl30_1_5_"]
    assert "@NUM_SOUPS 3\n" in totals.haul
    with pytest.raises(TypeError):
        rpento.search("glider")
    with pytest.raises(ValueError, match="seed"):
        rpento.search(["glider"], seed="mine")
