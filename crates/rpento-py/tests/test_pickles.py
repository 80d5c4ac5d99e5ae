"""Every result pickles, and what a release has pickled still opens."""

import pickle
from pathlib import Path

import pytest
import rpento
from rpento import Pattern


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_every_result_pickles(protocol):
    def copy(result):
        return pickle.loads(pickle.dumps(result, protocol))

    gun = Pattern("gosper-gun").evolved(100)
    results = [gun, gun.canonical(), gun.identify(), gun.lifespan(), gun.objects(), gun.render()]
    for result in [*results, rpento.search(3, seed="a"), rpento.collisions()[0]]:
        assert copy(result) == result and type(copy(result)) is type(result)
    assert list(copy(gun.find("glider"))) == list(gun.find("glider")) != []
    assert copy(rpento.Universe(gun, engine="hash")).snapshot() == gun


def test_a_pickle_of_format_1_opens_whole():
    stored = pickle.loads(Path(__file__).with_name("pickles").joinpath("1.pickle").read_bytes())
    assert stored["far"] == Pattern("glider").shifted(10**30, 10**30) and stored["far"].generation == 4 * 10**30
    assert stored["board"] == Pattern([[0, 1, 2], [1, 1, 0]], rule="/2/3", edges="wrap")
    assert stored["own rule"].population == 2 and stored["own rule"].evolved().population == 0
    assert stored["golly's rule"].evolved(9).cells() == Pattern("2o$o!", rule="345/2/4").evolved(9).cells()
    assert stored["frozen"] in {Pattern("eater1").canonical()}
    assert stored["universe"].snapshot() == Pattern("acorn").evolved(100)
    assert stored["identity"] == Pattern("pulsar").identify()
    assert stored["fate"].lifespan == 1103 and stored["totals"].census["xs4_33"] == 13
