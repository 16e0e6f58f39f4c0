"""Splitting the columns into groups that are independent of each other.

Two columns share a group if a test finds them dependent, on their own or together with others.
The tests are smooth tests of independence (Kallenberg and Ledwina 1999) on a cosine basis, with a
Bonferroni correction.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np
from scipy.special import chdtri, ndtri

from mirobust.arrays import Flags, Floats, Ints
from mirobust.estimators.robust import tuning
from mirobust.estimators.robust.ranks import Ranks

_DEPTHS = (1, 2, 4, 12)  # How many cosines a test of two columns takes of each.


def group_numbers(ranks: Ranks, narrower: range) -> Ints:
    """The group of each column. Interactions are sought only with the `narrower` side."""
    if ranks.size > tuning.MOST_TRAINING_ROWS:
        ranks = ranks.subsample(slice(tuning.MOST_TRAINING_ROWS))
    count = int(np.clip(np.sqrt(tuning.TEST_WORK) // ranks.width, 2, _DEPTHS[-1]))
    basis = cosine_basis(ranks, count)
    group = np.arange(ranks.width)
    for linked in itertools.chain(
        _pairs(basis),
        _partial_pairs(ranks),
        _adjacent_rows(ranks, basis, narrower),
        _triples(basis, narrower),
        _quadruples(basis[:, 0], narrower),
    ):
        group[np.isin(group, group[linked])] = group[linked].min()
        if not group.any():
            break
    return group


def cosine_basis(ranks: Ranks, count: int, size: int | None = None, bound: float = 4) -> Floats:
    """Orthonormal functions of each column's rank, smoothest first, with shape (d, count, N).

    They are bounded, so their moments are close to normal even in small samples, and a rare value
    does not pass for a strong signal. A column with too few values has zeros for the rest.
    """
    angles = (np.pi * ranks.quantiles * ranks.size / (size or ranks.size)).astype(np.float32)
    has_ties, orders = ranks.distinct < ranks.size, np.arange(1, count + 1, dtype=np.float32)
    basis = np.empty((ranks.width, count, ranks.size), np.float32)
    basis[~has_ties] = np.float32(np.sqrt(2)) * np.cos(orders[:, None] * angles[~has_ties, None])
    if has_ties.any():  # Then cosines are not orthogonal.
        tied = _polynomials(np.cos(angles[has_ties]), ranks.distinct[has_ties], count)
        basis[has_ties] = tied.clip(-bound, bound)
    return basis


def _polynomials(levels: Floats, distinct: Ints, count: int) -> Floats:
    """Orthonormal ones in each row of `levels`. In cos θ, they span what cos θ, cos 2θ … do.

    Each comes from the one before (Arnoldi). On crowded ranks the cosines themselves are so alike
    that rounding would pass for further functions.
    """
    width, size = levels.shape
    found = np.ones((width, count + 1, size), np.float32)
    levels = levels - levels.mean(axis=1, keepdims=True)
    for degree in range(1, count + 1):
        own, earlier = (levels * found[:, degree - 1])[:, None], found[:, :degree]
        for _ in range(2):  # The second pass removes the rounding error of the first.
            own -= own @ earlier.mT / size @ earlier
        spread = np.sqrt(np.vecdot(own, own) / size)
        is_new = (spread > 1e-3) & (degree < distinct[:, None])
        found[:, degree] = own[:, 0] * (is_new / np.maximum(spread, 1e-3))
    return found[:, 1:]


def _links(linked: Flags) -> Iterator[Ints]:
    """Each column with those that a square matrix links it to."""
    np.fill_diagonal(linked, True)
    return (np.flatnonzero(row) for row in linked[linked.sum(axis=1) > 1])


def _pairs(basis: Floats) -> Iterator[Ints]:
    """Chi-square tests between the first few cosines of two columns, at several depths."""
    width, count, size = basis.shape
    flat = basis.reshape(-1, size)
    squares = ((flat @ flat.T) ** 2 / size).reshape(width, count, width, count)
    totals = squares.cumsum(axis=1).cumsum(axis=3)
    present = basis.any(axis=2).cumsum(axis=1)
    depths = sorted({min(depth, count) - 1 for depth in _DEPTHS})
    tests = math.comb(width, 2) * len(depths) ** 2
    limits = chdtri(np.maximum(np.arange(count**2 + 1), 1), tuning.FALSE_LINK_RATE / tests)
    linked = np.zeros((width, width), dtype=bool)
    for a, b in itertools.product(depths, repeat=2):
        linked |= totals[:, a, :, b] > limits[np.outer(present[:, a], present[:, b])]
    yield from _links(linked)


def _partial_pairs(ranks: Ranks) -> Iterator[Ints]:
    """Partial correlations: a weak column can matter greatly once a strong one is allowed for."""
    freedom = ranks.size - ranks.width - 1
    if freedom >= ranks.width:
        covariance = np.cov(ndtri(ranks.quantiles)) + 1e-5 * np.eye(ranks.width)
        precision = np.linalg.inv(covariance)
        squares = precision**2 / np.outer(np.diag(precision), np.diag(precision))
        level = tuning.FALSE_LINK_RATE / math.comb(ranks.width, 2)
        yield from _links(freedom * squares > chdtri(1, level))


def _adjacent_rows(ranks: Ranks, basis: Floats, narrower: range) -> Iterator[Ints]:
    """Whether rows that are adjacent in one column are alike in another, at any frequency."""
    width, _, size = basis.shape
    if width * len(narrower) > tuning.TEST_WORK / 100:  # Gathering rows is that much slower.
        return
    by_row = np.ascontiguousarray(basis[:, 0].T)
    limit = -ndtri(tuning.FALSE_LINK_RATE / (2 * width * len(narrower)))
    for a, column in enumerate(ranks.below):
        others = slice(0, narrower.start) if a in narrower else slice(narrower.start, width)
        ordered = by_row[(column * np.int64(size) + np.arange(size)).argsort(), others]
        products = ordered[1:] * ordered[:-1]
        spread = np.sqrt(np.maximum((products**2).sum(axis=0), size))
        yield np.append(others.start + np.flatnonzero(products.sum(axis=0) > limit * spread), a)


def _triples(basis: Floats, thirds: range) -> Iterator[Ints]:
    """Three-way moments, which show dependence like XOR's that no pair of columns has."""
    width, available, size = basis.shape
    count = min(int(np.cbrt(2 * tuning.TEST_WORK / (width**2 * len(thirds)))), 3, available)
    if not count:
        return
    flat = np.ascontiguousarray(basis[:, :count]).reshape(-1, size)
    owner = np.repeat(np.arange(width), count)
    # If one of the three is independent of the others, the variance is that of their product.
    pair_variance = np.maximum((flat**2) @ (flat**2).T / size, 1)
    limit = chdtri(1, tuning.FALSE_LINK_RATE / (len(flat) ** 2 / 2 * len(thirds) * count))
    for third in np.flatnonzero(np.isin(owner, thirds)):
        variance = np.maximum(pair_variance, np.maximum.outer(*[pair_variance[third]] * 2))
        is_strong = ((flat * flat[third]) @ flat.T) ** 2 / size > limit * variance
        is_other = owner != owner[third]
        is_strong &= (owner[:, None] != owner) & is_other & is_other[:, None]
        yield np.append(owner[is_strong.any(axis=0)], owner[third])


def _quadruples(cosines: Floats, fourths: range) -> Iterator[Ints]:
    """Four-way moments of the smoothest cosine, for the parity of three columns."""
    wider, size = cosines[: fourths.start], cosines.shape[1]
    tests = len(fourths) * math.comb(len(wider), 3)
    if not 0 < tests < tuning.TEST_WORK / 20:  # Its small products are that much slower.
        return
    limit = chdtri(1, tuning.FALSE_LINK_RATE / tests)
    among = wider @ wider.T / size
    for fourth, a in itertools.product(fourths, range(len(wider) - 2)):
        later = wider[a + 1 :]
        weighted = later * (wider[a] * cosines[fourth])
        variance = np.maximum((weighted**2) @ (later**2).T, size)
        # Two unrelated pairs also have a four-way moment: the product of their correlations.
        to_fourth = wider[a:] @ cosines[fourth] / size
        crossed = np.outer(among[a, a + 1 :], to_fourth[1:])
        pairs = to_fourth[0] * among[a + 1 :, a + 1 :] + crossed + crossed.T
        excess = weighted @ later.T - size * pairs
        for b, c in np.argwhere(np.triu(excess**2 > limit * variance, 1)):
            yield np.array([fourth, a, a + 1 + b, a + 1 + c])
