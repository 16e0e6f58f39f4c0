"""Tests of independence for many pairs of columns at once.

They are the smooth tests by which `robust` links columns (Kallenberg and Ledwina 1999): chi-squares
of the products of the first few cosines of the ranks, and whether rows that are adjacent in one
column are alike in the other. A pair's p-value is the least of these, each over its weight.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtr, ndtri

from mirobust.arrays import Flags, Floats, Ints
from mirobust.compiled import kernel
from mirobust.data.ties import merged
from mirobust.estimators.robust.independence import cosine_basis
from mirobust.estimators.robust.ranks import Ranks
from mirobust.neighbors import Points

_DEPTHS = np.array([1, 2, 4, 8])
# Half of the level goes to a monotone relation, a tenth to adjacent rows, and the rest to curves.
_BY_DEPTHS = np.r_[0.5, np.full(15, 0.4 / 15)].reshape(4, 4)
# Classes have no order, so a label takes all its functions, with the weight of every depth.
_POOLING = np.eye(4), np.outer(np.eye(4)[-1], np.ones(4))
_WEIGHTS = np.array([[(a @ _BY_DEPTHS @ b.T).ravel() for b in _POOLING] for a in _POOLING])
_ADJACENT_WEIGHT = 0.1
_MOST_INDICATORS = 200
_GATHER_COST = 4  # Of a pair on its own, beside one in a product of all with all.
SURE = 0.002  # A p-value below which the best of the tests owes little to luck.


class Ranked(NamedTuple):
    """Columns without gaps, ranked once for all the pairs that they are in."""

    ranks: Ranks
    scores: Points
    """Normal scores, with ties split at random."""
    cosines: Floats

    @classmethod
    def of(cls, columns: Floats, is_label: Flags, rng: np.random.Generator) -> "Ranked":
        """From values of shape (d, N)."""
        points, size = Points.of(columns), columns.shape[1]
        if (values := merged(points.values, points.ordered)) is not points.values:
            points = Points.of(values)
        ranks, order = Ranks.of(points, is_label), points.order
        if (has_ties := ranks.distinct < size).any():
            split = ranks.below[has_ties] + rng.random((has_ties.sum(), size))
            order[has_ties] = Points.of(split).order
        ladder = ndtri((np.arange(size) + rng.uniform(0.499, 0.501, size)) / size)
        # A unit of its own for each column, or else distances along two of them would tie.
        ladder = np.outer(
            1 + 1e-9 * rng.random(len(columns)), (ladder - ladder.mean()) / ladder.std()
        )
        scores = np.empty_like(ladder)
        np.put_along_axis(scores, order, ladder, axis=1)
        cosines = cosine_basis(ranks, _DEPTHS[-1], bound=np.inf)
        return cls(ranks, Points(scores, order, ladder), cosines)


class Pairing(NamedTuple):
    """Columns i of `a`, each with its column j of `b`, on the same number of rows."""

    a: Ranked
    i: Ints
    b: Ranked
    j: Ints

    def select(self, index: Flags) -> "Pairing":
        return self._replace(i=self.i[index], j=self.j[index])

    def turned(self) -> "Pairing":
        return Pairing(self.b, self.j, self.a, self.i)

    def both(self, of_ranks: Callable[[Ranks], Any]) -> np.ndarray:
        """A property of each pair's two columns, with shape (2, pairs)."""
        return np.array([of_ranks(self.a.ranks)[self.i], of_ranks(self.b.ranks)[self.j]])

    def products(self, a: Floats, b: Floats) -> Floats:
        """Σ f·g of each pair's functions, from (d, p, N) and (d, q, N) to (pairs, p, q)."""
        if _GATHER_COST * len(self.i) < len(a) * len(b):
            return a[self.i] @ b[self.j].mT
        every = a.reshape(-1, a.shape[2]) @ b.reshape(-1, b.shape[2]).T
        return every.reshape(*a.shape[:2], *b.shape[:2])[self.i, :, self.j]

    def correlations(self, centred: Callable[[Ranked], Floats]) -> Floats:
        """Of each pair, in some centred form of the columns. With a constant it is 0."""
        a, b = centred(self.a), centred(self.b)
        lengths = np.sqrt(np.vecdot(a, a)[self.i] * np.vecdot(b, b)[self.j])
        return self.products(a[:, None], b[:, None])[:, 0, 0] / np.maximum(lengths, 1e-300)


def pair_tests(pairs: Pairing) -> tuple[Floats, Floats]:
    """For each pair, the p-value and the mean square contingency φ².

    φ² is that of the best test where p is small, and else that of the plainest, which is unbiased.
    """
    p, excess = _smooth(pairs, pairs.a.cosines)
    z = np.empty((2, len(p)))
    for own, adjacent in zip((pairs, pairs.turned()), z, strict=True):
        ranks = own.a.ranks
        for at in np.flatnonzero(ranks.is_label & (ranks.distinct > _DEPTHS[-1] + 1)):
            if (has_it := own.i == at).any():
                p[has_it], excess[has_it] = _smooth(
                    own.select(has_it), _indicators(ranks.below[at])
                )
        _adjacent(own.a.scores.order, own.i, own.b.cosines, own.j, adjacent)
    p = np.minimum(p, 2 * ndtr(-z.max(axis=0)) / _ADJACENT_WEIGHT)
    return np.minimum(p, 1), excess / pairs.a.ranks.size


def _smooth(pairs: Pairing, a: Floats) -> tuple[Floats, Floats]:
    """The weighted p-value, and the chi-square's excess over its mean, of the best test.

    `a` has functions for each column of its side, or one set for all the pairs.
    """
    b, (count, depth, size) = pairs.b.cosines, a.shape
    is_label = pairs.both(lambda ranks: ranks.is_label)
    weights = _WEIGHTS[is_label[0] * 1, is_label[1] * 1]
    pairs = pairs._replace(i=np.zeros_like(pairs.i)) if count == 1 else pairs
    squares = pairs.products(a, b) ** 2 / size
    within_a = np.arange(depth) < np.r_[_DEPTHS[:-1], depth][:, None]
    within_b = np.arange(b.shape[1]) < _DEPTHS[:, None]
    totals = squares.reshape(len(squares), -1) @ np.kron(within_a, within_b).T.astype(float)
    of_a, of_b = (a.any(axis=2) * 1) @ within_a.T, (b.any(axis=2) * 1) @ within_b.T
    freedom = (of_a[pairs.i, :, None] * of_b[pairs.j, None]).reshape(totals.shape)
    rarity = _unevenness(a, within_a)[pairs.i, :, None] * _unevenness(b, within_b)[pairs.j, None]
    totals = _as_deviance(totals, freedom, rarity.reshape(totals.shape) / size)
    counts, p = (weights > 0) & (freedom > 0) & (totals > freedom), np.ones(totals.shape)
    p[counts] = chdtrc(freedom[counts], totals[counts]) / weights[counts]
    best = p.min(axis=1)
    chosen = np.where(best < SURE, p.argmin(axis=1), (weights > 0).argmax(axis=1))
    return best, (totals - freedom)[np.arange(len(p)), chosen]


def _unevenness(functions: Floats, within: Flags) -> Floats:
    """For each column and depth, the variance of the rows' leverage, over its mean."""
    leverages = within.astype(np.float32) @ functions**2
    means = leverages.mean(axis=2)
    return (np.vecdot(leverages, leverages) / functions.shape[2] - means**2) / np.maximum(means, 1)


def _as_deviance(totals: Floats, freedom: Ints, rarity: Floats) -> Floats:
    """Chi-squares, held down where rare values meet: one meeting is no strong signal.

    Meetings are a Poisson count of mean 1/`rarity`, whose deviance grows more slowly than its
    square does (Bennett 1962).
    """
    excess = (totals - freedom + 1).clip(0)
    u = np.sqrt(np.maximum(excess * rarity, 1e-8))
    return totals - excess * (1 - 2 * ((1 + u) * np.log1p(u) - u) / u**2)


def _indicators(column: Ints) -> Floats:
    """Helmert's orthonormal contrasts, which span the largest classes, as (1, K − 1, N)."""
    _, classes, sizes = np.unique(column, return_inverse=True, return_counts=True)
    by_size = np.argsort(-sizes, kind="stable")
    places, sizes = by_size.argsort()[classes], sizes[by_size]
    # Each class against all the smaller ones together.
    own = np.arange(min(len(sizes) - 1, _MOST_INDICATORS))[:, None]
    share = (sizes / np.cumsum(sizes[::-1])[::-1])[own]
    scale = np.sqrt(len(column) / (sizes[own] * (1 - share)))
    table = ((own == np.arange(len(sizes))) - share * (own <= np.arange(len(sizes)))) * scale
    return table.astype(np.float32).take(places, axis=1)[None]


@kernel
def _adjacent(orders: Ints, i: Ints, cosines: Floats, j: Ints, z: Floats) -> None:
    """The autocorrelation of each j's first cosine in the order of its i, in standard errors."""
    size = orders.shape[1]
    for at in range(len(z)):
        order, level = orders[i[at]], cosines[j[at], 0]
        total = squares = before = 0.0
        for row in order:
            product, before = level[row] * before, level[row]
            total += product
            squares += product * product
        z[at] = total / np.sqrt(max(squares, size))
