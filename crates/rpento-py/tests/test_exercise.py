"""`check`, `cases` and `trace`. The library's tests have each classic mistake."""

import contextlib
import pickle
import time

import numpy as np
import pytest
import rpento


def test_a_solution_may_change_the_board_or_return_another():
    for solution in [rpento.step, rpento.evolve, lambda board: rpento.evolve(np.array(board, bool))]:
        assert str(rpento.check(solution)) == "passed: 36 of 36 right"
    seen = []
    verdict = rpento.check(lambda board: seen.append(board) or rpento.evolve(board, edges="wrap"), cases=50, seed=3)
    assert (bool(verdict), verdict.diagnosis) == (False, "wraps") and pickle.loads(pickle.dumps(verdict)) == verdict
    assert [(board, rpento.evolve(board)) for board in seen[:50]] == rpento.cases(cases=50, seed=3)


def test_a_solution_that_gives_no_board_has_a_verdict():
    def spins(board):
        while True:
            with contextlib.suppress(Exception):
                board[0][0] += 1

    def swallows(board):
        while not releases:
            with contextlib.suppress(BaseException):
                time.sleep(0.01)

    def is_interrupted(board):
        raise KeyboardInterrupt

    assert rpento.check(spins, timeout=0.05).diagnosis == "too-slow"
    releases = []
    assert rpento.check(swallows, timeout=0.05).diagnosis == "too-slow"
    releases.append(True)
    assert rpento.check(lambda board: "done").diagnosis == "unreadable"
    crash = rpento.check(lambda board: board[len(board)])
    assert (crash.diagnosis, crash.board) == ("crashes", [[0]]) and "IndexError" in str(crash)
    with pytest.raises(KeyboardInterrupt):
        rpento.check(is_interrupted)


def test_every_textbook_algorithm_shows_its_counts():
    for engine, marks in [("copy", [[1, 1, 1]]), ("sign", [[2, 1, 2]]), ("plus-two", [[1, 3, 1]])]:
        working = rpento.trace([[1, 1, 1]], engine)
        assert (working.counts, working.marks) == ([[1, 2, 1]], marks) and "  1  2  1" in str(working)
    assert rpento.trace("o!", "set").counts == [[1, 1, 1], [1, 0, 1], [1, 1, 1]]
    for source, engine in [("glider", "sign"), ([[1]], "dense")]:
        with pytest.raises(ValueError):
            rpento.trace(source, engine)
