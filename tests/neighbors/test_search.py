import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirobust import threads
from mirobust.neighbors import Points, count_within, nearest
from tests import brute_force

SHAPES = {
    "normal": lambda table, rng: table,
    "ties": lambda table, rng: np.round(table * rng.choice([0.5, 2, 10])),
    "decimal ties": lambda table, rng: np.round(table, 1),
    "copied columns": lambda table, rng: table[:, rng.integers(2, size=table.shape[1]) - 1],
    "copied rows": lambda table, rng: table[rng.integers(len(table) // 3 + 1, size=len(table))],
    "extreme scales": lambda table, rng: table * 10.0 ** rng.integers(-300, 300, table.shape[1]),
    "mixed units": lambda table, rng: table * 10.0 ** rng.integers(-3, 4, table.shape[1]),
    "far offset": lambda table, rng: table * 1e-6 + 1.7e9,
    "heavy tails": lambda table, rng: table / rng.standard_normal((len(table), 1)) ** 2,
    "a line": lambda table, rng: table[:, :1] + 1e-9 * table,
    "constant": lambda table, rng: table * (rng.random(table.shape[1]) < 0.5),
}


def assert_exact(table, k, rng):
    distances = brute_force.pair_distances(table)
    points = Points.of(table.T)
    found, smallest = nearest(points, k, listed=True), np.sort(distances, axis=1)[:, :k]
    np.testing.assert_array_equal(found.radii, smallest[:, -1])
    np.testing.assert_array_equal(nearest(points, k).radii, smallest[:, -1])
    np.testing.assert_array_equal(np.take_along_axis(distances, found.indices, 1), smallest)
    assert np.diff(np.sort(found.indices, axis=1), axis=1).all()

    # Radii that equal a real distance are the ones where < and <= part.
    any_distance = distances[np.arange(len(table)), rng.integers(len(table), size=len(table))]
    radius = found.radii
    for radii in (radius, np.nextafter(radius, np.inf), any_distance, np.zeros(len(table))):
        expected = (distances < radii[:, None]).sum(axis=1)
        np.testing.assert_array_equal(count_within(points, radii), expected)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    shape=st.sampled_from(sorted(SHAPES)),
    dimension=st.integers(1, 4) | st.integers(1, 60),
    k=st.integers(1, 20),
    spare=st.integers(0, 3) | st.integers(0, 600),
    seed=st.integers(0, 2**32),
)
def test_radii_and_counts_equal_brute_force(shape, dimension, k, spare, seed):
    rng = np.random.default_rng(seed)
    assert_exact(SHAPES[shape](rng.standard_normal((k + 1 + spare, dimension)), rng), k, rng)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("size", "dimension", "k"), [(1281, 2, 3), (1025, 3, 150), (1500, 5, 4)])
def test_many_blocks_on_several_threads(shape, size, dimension, k):
    rng = np.random.default_rng(size)
    with threads.limit(3):
        assert_exact(SHAPES[shape](rng.standard_normal((size, dimension)), rng), k, rng)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [1, 2, 1024, 40_000])
def test_columns_are_sorted_exactly(shape, size):
    rng = np.random.default_rng(size)
    columns = SHAPES[shape](rng.standard_normal((size, 3)), rng).T
    points = Points.of(columns)
    np.testing.assert_array_equal(points.ordered, np.sort(columns))
    np.testing.assert_array_equal(np.take_along_axis(columns, points.order, 1), points.ordered)
    assert (np.sort(points.order) == np.arange(size)).all()


@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_large_samples_agree_with_scipy(dimension):
    from scipy.spatial import KDTree

    table = np.random.default_rng(dimension).standard_t(3, (20_000, dimension))
    tree, points = KDTree(table), Points.of(table.T)
    radii = tree.query(table, k=[21], p=np.inf)[0][:, 0]
    with threads.limit(3):
        np.testing.assert_array_equal(nearest(points, 20).radii, radii)
        assert (count_within(points, radii) == 19).all()
