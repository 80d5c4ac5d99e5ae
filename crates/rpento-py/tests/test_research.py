"""`measure`, `settle`, `elementary`, noise and broadcasting, against numpy models that share nothing with them."""

import numpy as np
import pytest
import rpento
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")

LIFE = 1 << 3 | 1 << 11 | 1 << 12
EDGES = st.sampled_from(["dead", "wrap"])
SEEDS = st.integers(0, 2**32)
# In a batch, a last axis of 1 after a longer one is taken for a channel, and refused.
SIDES = st.tuples(st.integers(1, 7), st.integers(1, 7)).filter(lambda sides: sides[0] < 4 or sides[1] > 1)
LEADING = st.sampled_from([(), (1,), (5,), (2, 1), (130,), (3, 200)])


def next_boards(boards, rules, edges):
    height, width = boards.shape[-2:]
    padded = np.pad(boards, [(0, 0)] * (boards.ndim - 2) + [(1, 1)] * 2, "wrap" if edges == "wrap" else "constant")
    counts = sum(padded[..., y : y + height, x : x + width] for y in range(3) for x in range(3)) - boards
    return np.asarray(rules)[..., None, None] >> (counts + 9 * boards) & 1


def film(boards, generations, rules, edges):
    frames = [np.broadcast_to(boards, np.broadcast_shapes(boards.shape[:-2], np.shape(rules)) + boards.shape[-2:])]
    for _ in range(generations):
        frames.append(next_boards(frames[-1], rules, edges))
    return np.stack(frames, axis=-3)


def some_boards(seed, leading, sides):
    """Boards, with Life or with a rule each."""
    random = np.random.default_rng(seed)
    return random.integers(0, 2, leading + sides), random.integers(0, 2**18, leading) if seed % 2 else LIFE


@given(SEEDS, LEADING, SIDES, EDGES, st.integers(0, 9), st.integers(1, 4), st.sampled_from(["u1", "?", "i8"]))
def test_measure(seed, leading, sides, edges, generations, every, dtype):
    boards, rules = some_boards(seed, leading, sides)
    frames, given = film(boards, generations, rules, edges), boards.astype(dtype)
    changes = np.diff(frames, axis=-3, prepend=frames[..., :1, :, :])
    expected = {"deaths": changes < 0, "population": frames, "births": changes > 0}
    found = rpento.measure(given, generations, every=every, stats=tuple(expected), rule=rules, edges=edges)
    assert list(found) == list(expected) and np.array_equal(given, boards)
    for name, cells in expected.items():
        assert np.array_equal(found[name], cells.sum((-2, -1))[..., [*range(0, generations, every), generations]])


@given(SEEDS, LEADING, SIDES, EDGES, st.sampled_from([2, 5, 16, 40]))
def test_settle(seed, leading, sides, edges, most):
    boards, rules = some_boards(seed, leading, sides)
    frames = film(boards, most + 2, rules, edges)
    start, period = rpento.settle(boards, most, rule=rules, edges=edges)
    assert start.shape == period.shape == leading
    for index in np.ndindex(leading):
        seen, expected = {}, (-1, -1)
        for time, frame in enumerate(frames[index]):
            first = seen.setdefault(frame.tobytes(), time)
            if first < time:
                is_plain = first <= most and time - first <= 2 and not frame.any()
                expected = (first, time - first) if time <= most or is_plain else expected
                break
        assert (start[index], period[index]) == expected


def test_settle_agrees_with_identify():
    boards = rpento.soup((60, 9, 9), seed=3)
    for board, *found in zip(boards, *rpento.settle(boards, 50, edges="wrap"), strict=True):
        identity = rpento.Pattern(board, edges="wrap").identify(max_generations=50)
        assert found == ([-1, -1] if identity.period is None else [identity.start, identity.period])


@given(SEEDS, mutually_broadcastable_shapes(num_shapes=3, max_side=4), st.integers(1, 140), EDGES)
def test_elementary(seed, shapes, width, edges):
    random, (of_rows, of_rules, of_counts) = np.random.default_rng(seed), shapes.input_shapes
    rows, rules = random.integers(0, 2, (*of_rows, width)), random.integers(0, 256, of_rules)
    counts, frames = random.integers(0, 71, of_counts), [np.broadcast_to(rows, (*shapes.result_shape, width))]
    for _ in range(70):
        padded = np.pad(
            frames[-1], [(0, 0)] * (frames[-1].ndim - 1) + [(1, 1)], "wrap" if edges == "wrap" else "constant"
        )
        frames.append(rules[..., None] >> (4 * padded[..., :-2] + 2 * padded[..., 1:-1] + padded[..., 2:]) & 1)
    frames, ends = np.stack(frames, axis=-2), np.broadcast_to(counts, shapes.result_shape)[..., None, None]
    found = rpento.elementary(rows, counts, rule=rules, edges=edges)
    assert np.array_equal(found, np.take_along_axis(frames, ends, axis=-2)[..., 0, :])
    recorded = rpento.elementary(frames[..., 0, :], 70, rule=rules, edges=edges, every=33)
    assert np.array_equal(recorded, frames[..., [0, 33, 66, 70], :])


@given(SEEDS, mutually_broadcastable_shapes(num_shapes=3, max_side=5), SIDES, EDGES)
def test_rules_and_counts_broadcast(seed, shapes, sides, edges):
    random, (of_boards, of_rules, of_counts) = np.random.default_rng(seed), shapes.input_shapes
    boards, rules = random.integers(0, 2, of_boards + sides), random.integers(0, 2**18, of_rules)
    counts, leading = random.integers(0, 6, of_counts), shapes.result_shape
    frames = film(np.broadcast_to(boards, leading + sides), 5, rules, edges)
    expected = np.take_along_axis(frames, np.broadcast_to(counts, leading)[..., None, None, None], -3)[..., 0, :, :]
    if (of_boards, of_rules) == ((), (1,)):
        leading = of_counts
    expected, options = expected.reshape(leading + sides), {"rule": rules, "edges": edges}
    assert np.array_equal(rpento.evolve(boards, counts, **options), expected)
    assert rpento.evolve(boards.tolist(), counts.tolist(), **options) == expected.tolist()
    if leading == of_boards:
        rpento.step(boards, counts, **options)
        assert np.array_equal(boards, expected)
    else:
        with pytest.raises(ValueError, match="step cannot"):
            rpento.step(boards, counts, **options)


@pytest.mark.parametrize("shape", [(700, 24, 23), (600, 641)])
@pytest.mark.parametrize(("update", "noise"), [(0.5, 0), (0.3, 0), (1, 0.01), (0.9, 0.25), (0, 1), (0, 0)])
def test_chance_has_its_rates(shape, update, noise):
    options = {"update_probability": update, "noise": noise, "edges": "wrap", "every": 1}
    frames = rpento.evolve(rpento.soup(shape), 2, seed=1, **options).astype(int)
    departures = []
    for time in range(2):
        before, after = frames[..., time, :, :], frames[..., time + 1, :, :]
        would_change, has_changed = next_boards(before, LIFE, "wrap") != before, after != before
        for cells, rate in (would_change, update * (1 - noise) + (1 - update) * noise), (~would_change, noise):
            assert abs(has_changed[cells].mean() - rate) <= 5 * (rate * (1 - rate) / cells.sum()) ** 0.5
        departures.append(np.where(would_change, has_changed - has_changed[would_change].mean(), 0))
    # No toss depends on that of the generation before, or on that of the next cell along any axis.
    for other in departures[1], *(np.roll(departures[0], 1, axis) for axis in range(len(shape))):
        assert abs((departures[0] * other).mean()) < 0.002
    assert np.array_equal(frames, rpento.evolve(rpento.soup(shape), 2, seed=1, threads=1, **options))


def test_the_tosses_of_a_seed_are_fixed():
    """This is the recipe in noise.rs, which can never change."""

    def mix(key, index):
        bits = (key + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        return bits ^ bits >> 31

    def tosses(coin, chance):
        key = mix(mix(mix(9, 1), 0), coin)
        words = [[mix(mix(key, digit), word) for digit in range(32)] for word in range(6)]
        numbers = [[sum((one >> bit & 1) << at for at, one in enumerate(word)) for bit in range(64)] for word in words]
        return (np.reshape(numbers, (3, 128))[:, :70] < round(chance * 2**32)).reshape(3, 7, 10)

    # Under this rule every cell would be born.
    found = rpento.evolve(np.zeros((3, 7, 10), bool), rule="B0/S", update_probability=0.75, noise=0.3, seed=9)
    assert np.array_equal(found, ~tosses(0, 0.25) ^ tosses(1, 0.3))
    unseeded = [rpento.evolve(found, noise=0.5) for _ in range(2)]
    assert not np.array_equal(*unseeded)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"rule": [LIFE] * 4}, ValueError, "4 rules.*do not broadcast"),
        ({"generations": [1, 2]}, ValueError, "2 counts.*do not broadcast"),
        ({"generations": [[1, 2, 3], [1]]}, ValueError, "ragged"),
        ({"generations": [1, -2, 3]}, ValueError, "-2"),
        ({"generations": 1.5}, TypeError, "1.5 is not an integer"),
        ({"rule": 2**18}, ValueError, "262143"),
        ({"rule": True}, TypeError, "bool"),
        ({"update_probability": 1.1}, ValueError, "update_probability.*1.1"),
        ({"noise": float("nan")}, ValueError, "noise.*NaN"),
        ({"noise": 0.1, "rule": "/2/3"}, ValueError, "two states"),
        ({"generations": 1e18, "noise": 0.1, "time_limit": 0.01}, TimeoutError, "time limit"),
    ],
)
def test_a_refusal_changes_nothing(options, error, cause):
    boards = rpento.soup((3, 8, 8))
    with pytest.raises(error, match=cause):
        rpento.step(boards, **options)
    assert np.array_equal(boards, rpento.soup((3, 8, 8)))


def test_each_long_call_has_a_time_limit():
    boards, chaos = rpento.soup((600, 32, 32)), rpento.Pattern("soup:64x64", rule="B34/S34")
    for call in (
        lambda **limit: rpento.measure(boards, 1e18, every=1e17, noise=0.1, **limit),
        lambda **limit: rpento.settle(boards, 1e18, rule="B2/S", edges="wrap", **limit),
        lambda **limit: rpento.elementary(boards, 1e18, **limit),
        lambda **limit: rpento.search(1e18, **limit),
        lambda **limit: rpento.collisions(3, max_delay=9000, **limit),
        lambda **limit: chaos.evolved(1e18, **limit),
        lambda **limit: chaos.lifespan(max_generations=1e18, **limit),
    ):
        with pytest.raises(TimeoutError):
            call(time_limit=0.01)


def test_other_shapes():
    boards = rpento.soup((2, 1, 5, 6), density=[[0.2], [0.9]])
    assert all(np.array_equal(boards[i], rpento.soup((2, 5, 6), density=p)[[i]]) for i, p in enumerate([0.2, 0.9]))
    assert rpento.soup((5, 6), density=[0, 1]).sum((1, 2)).tolist() == [0, 30]

    several, expected = [board[0].astype(bool) for board in boards], rpento.evolve(boards[:, 0], 2)
    assert isinstance(rpento.evolve(several), list) and np.array_equal(rpento.evolve(several, 2), expected)
    rpento.step(several, 2e0)
    assert np.array_equal(several, expected)
    with pytest.raises(ValueError, match="one count"):
        rpento.evolve(boards, [1, 2], every=1)

    glider = rpento.Pattern("glider")
    assert glider.evolved(4e30) == glider.shifted(10**30, 10**30)
    universe = rpento.Universe(boards[0, 0], rule="HighLife", edges="wrap")
    universe.advance(3)
    assert np.array_equal(universe, rpento.evolve(boards[0, 0], 3, rule="HighLife", edges="wrap"))
    assert rpento.elementary([0, 1, 0, 0]) == [1, 1, 1, 0]


@pytest.mark.parametrize("most", range(4))
def test_settle_at_the_shortest_limits_agrees_with_identify(most):
    boards, rules = rpento.soup((300, 2, 3), density=0.2), np.random.default_rng(0).integers(0, 2**18, 300)
    alone = [rpento.settle(board, most, rule=rule) for board, rule in zip(boards, rules, strict=True)]
    assert np.array_equal(np.transpose(rpento.settle(boards, most, rule=rules)), alone)


def test_more_answers_than_fit_in_memory():
    with pytest.raises(MemoryError):
        rpento.settle(np.zeros((10**6, 10**6, 0, 4), "u1"), 1)


def test_views_that_share_cells_are_not_stepped():
    boards = rpento.soup((4, 10, 12))
    before = boards.copy()
    for views in [boards[0], boards[0]], [boards[0, :6], boards[1, :6], boards[0, :3:-1]]:
        with pytest.raises(ValueError, match="shares cells"):
            rpento.step(views)
    assert np.array_equal(boards, before)
    rpento.step([boards[..., 0], boards[..., 1]])
    assert np.array_equal(boards[..., 1], rpento.evolve(before[..., 1]))


def test_bools_are_measured_under_a_rule_of_more_states():
    board = rpento.soup((9, 9))
    found, expected = (rpento.measure(one, 5, rule="/2/3")["population"] for one in (board.astype(bool), board))
    assert np.array_equal(found, expected)
