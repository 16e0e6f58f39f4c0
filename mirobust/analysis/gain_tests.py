"""Paired tests of whether a term improves a regression of the target, on the same rows.

A row's log-likelihood with a little of the term, less that without it, is the term's residual times
the target's. The mean of these differences in its standard errors is the generalised covariance
measure (Shah and Peters 2020). For a linear gain it is the t-test of least squares.
"""

import numpy as np
from scipy import sparse
from scipy.special import chdtrc, log_ndtr

from mirobust.analysis.regression import Fitted
from mirobust.arrays import Flags, Floats, Ints

_SPENT = 1e-4  # A function of which the model leaves less variance than this is in the model.


class GainTests:
    """`blocks` gives each row's group or stretch, if the rows depend on each other."""

    def __init__(self, size: int, blocks: Ints | None) -> None:
        self.size, self.members = size, None
        if blocks is not None:
            ones = np.ones(size, np.float32)
            self.members = sparse.csr_array((ones, (np.arange(size), blocks)))

    def squares(self, a: Floats, b: Floats) -> Floats:
        """z² of the mean product of each row of `a` with each row of `b`, all of unit variance.

        The variance is the larger of what independence implies and what the products show.
        """
        b = b.astype(np.float32)
        sums = a @ b.T
        return np.minimum(
            sums**2 / np.maximum((a**2) @ (b**2).T, self.size), self._by_blocks(a, b, sums)
        )

    def _term_squares(self, a: Floats, b: Floats, is_bounded: bool, is_design: Flags) -> Floats:
        """The same for single terms, where the products must exceed their own noise to count.

        Against a bounded target they are taken with the term fitted, as in White (1980), or else a
        rare class's own effect would count as noise. A design's classes are no sample of blocks.
        """
        b = b.astype(np.float32)
        sums, powers = a @ b.T, a**2
        shown = powers @ (b**2).T
        if is_bounded:
            slopes, fourth = sums / self.size, np.vecdot(powers, powers)[:, None]
            shown += slopes * (slopes * fourth - 2 * (powers * a) @ b.T)
        found = sums**2 / np.maximum(shown - 2 * np.sqrt(8 * self.size), self.size)
        return np.where(is_design[:, None], found, np.minimum(found, self._by_blocks(a, b, sums)))

    def _by_blocks(self, a: Floats, b: Floats, sums: Floats) -> Floats | float:
        """Student's t of the blocks' sums, as a normal z² (Wallace 1959)."""
        if self.members is None:
            return np.inf
        squares = [np.vecdot(own := (a * row) @ self.members, own) for row in b]
        count = self.members.shape[1]
        share = sums**2 / np.maximum(count * np.reshape(squares, sums.T.shape).T, 1e-12)
        return -(count - 1.5) * np.log1p(-np.minimum(share, 1 - 1e-6))

    def standard_error(self, terms: Floats) -> float:
        """Of their mean."""
        centred = terms - terms.mean()
        sums = centred if self.members is None else centred @ self.members
        return float(np.sqrt(max(sums @ sums, centred @ centred)) / self.size)

    def nested(
        self, white: Floats, response: Floats, fitted: Fitted, depths: Ints, is_design: Flags
    ) -> Floats:
        """log p that the first few of each column's (d, k, N) functions add, for each depth."""
        free, count = self.size - fitted.axes.shape[1], response.shape[1]
        is_bounded = response is fitted.residuals and fitted.logits is None
        functions, of_design = white.reshape(-1, self.size), is_design.repeat(white.shape[1])
        squares = self._term_squares(functions, response.T, is_bounded, of_design)
        totals = squares.sum(axis=1).reshape(white.shape[:2]).cumsum(axis=1)[:, depths - 1]
        freedom = white.any(axis=2).cumsum(axis=1)[:, depths - 1] * count
        shares = np.minimum(totals.astype(float) / (self.size * max(count, 1)), 1 - 1e-9)
        ratio = -np.log1p(-shares) * np.maximum(free * count - freedom / 2 - 1, 0)  # Bartlett's
        return log_p(np.minimum(ratio, 2 * self.size * fitted.room), freedom)

    def products(self, a: Floats, b: Floats, fitted: Fitted) -> Floats:
        """log p that the product of a row of `a` and a row of `b` adds, with shape (a, b)."""
        responses = fitted.residuals[:, :3].T
        best = np.zeros((len(a), len(b)), np.float32)
        for response in responses:
            np.maximum(best, self.squares(a, b * response), out=best)
        # A product's own variance is above 1 where its factors are large together.
        best /= np.maximum((a**2) @ (b**2).T / (2 * self.size), 1)
        best = np.minimum(
            best * (1 - fitted.axes.shape[1] / self.size), 2 * self.size * fitted.room
        )
        found = np.zeros(best.shape)
        notable = best > 4
        found[notable] = log_ndtr(-np.sqrt(best[notable])) + np.log(2 * max(len(responses), 1))
        return found


def whitened(functions: Floats) -> Floats:
    """Each column's (d, k, N) functions made orthonormal in turn. A spent one becomes 0."""
    size, identity = functions.shape[2], np.eye(functions.shape[1])
    gram = (functions @ functions.mT / size).astype(np.float64)
    factor = np.linalg.cholesky(gram + _SPENT / 3 * identity)
    is_new = np.diagonal(factor, axis1=1, axis2=2) ** 2 > 3 * _SPENT
    return (np.linalg.inv(factor) * is_new[:, :, None]).astype(np.float32) @ functions


def log_p(chi_square: Floats, freedom: Ints) -> Floats:
    """Beyond the range of floats, it keeps only the order of the tests."""
    k = np.maximum(freedom, 1)
    exact = chdtrc(k, chi_square)
    far = np.log(1e-300) - (chi_square - k) / 2
    return np.where(exact > 1e-300, np.log(np.maximum(exact, 1e-300)), far) * (freedom > 0)
