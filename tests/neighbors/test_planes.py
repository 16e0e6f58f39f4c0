import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mirobust.neighbors import Points, count_in_planes, count_on_lines
from tests import brute_force

cases = given(
    k=st.integers(1, 12),
    spare=st.integers(1, 300),
    digits=st.sampled_from([0, 1, 15]),
    seed=st.integers(0, 2**32),
)


def sample(rng, size, digits):
    return (rng.standard_normal((4, size)) + 2 * rng.standard_normal(size)).round(digits)


@settings(max_examples=60, derandomize=True, deadline=None)
@cases
def test_counts_in_planes_equal_brute_force(k, spare, digits, seed):
    rng = np.random.default_rng(seed)
    columns, (first, second) = sample(rng, k + spare, digits), rng.integers(4, size=(2, 5))
    found = count_in_planes(Points.of(columns), first, second, k)
    for at, pair in enumerate(zip(first, second, strict=True)):
        radii = brute_force.radii(columns[list(pair)].T, k)
        expected = [brute_force.counts(columns[c], radii) for c in pair]
        np.testing.assert_array_equal(found[:, at], expected)


@settings(max_examples=60, derandomize=True, deadline=None)
@cases
def test_counts_on_lines_equal_brute_force(k, spare, digits, seed):
    rng, size = np.random.default_rng(seed), k + spare
    columns, chosen = sample(rng, size, digits), rng.integers(4, size=3)
    classes = (rng.zipf(1.5, (3, size)) % size).astype(np.int32)
    found = count_on_lines(Points.of(columns), chosen, classes, k)
    for counts, column, own in zip(found, columns[chosen], classes, strict=True):
        radii = np.zeros(size)
        for members in (own == name for name in np.unique(own)):
            if members.sum() > 1:
                radii[members] = brute_force.radii(column[members], min(k, members.sum() - 1))
        np.testing.assert_array_equal(counts, brute_force.counts(column, radii))
