"""Penalised least squares, and the basis of an additive model."""

import numpy as np

from mirobust.arrays import Floats, Ints
from mirobust.estimators.robust import tuning
from mirobust.estimators.robust.side import Side

_PENALTIES = np.geomspace(1e-9, 1e2, 34)  # In units of the largest variance.


def additive_basis(x: Side, rows: slice = slice(None)) -> tuple[Floats, Ints] | None:
    """The features with cosines of each numeric one, and the column that each comes from.

    A faster cosine is smaller, so that ridge shrinks it more, which makes the curves smooth.
    """
    features, width = x.features[rows], x.numeric.width
    size = len(features)
    in_all = min(tuning.MOST_BASIS, size // 2, tuning.MOST_CELLS // size)
    count = min(in_all // max(width, 1), int(tuning.COSINES_PER_ROOT * np.cbrt(size)))
    if not width or count < 2:
        return None
    numbers = features[:, :width]
    angles = np.pi * (numbers - numbers.min(axis=0)) / (np.ptp(numbers, axis=0) + 1e-12)
    orders = np.arange(1, count + 1, dtype=np.float32)
    cosines = np.cos(angles[..., None].astype(np.float32) * orders) * (tuning.COSINE_SCALE / orders)
    owners = np.append(x.owners, x.numeric.positions.repeat(count))
    return np.hstack([features, cosines.reshape(size, -1)]), owners


class Ridge:
    """For centred x and y, with the penalty that generalised cross-validation chooses (Golub,
    Heath and Wahba 1979)."""

    def __init__(self, x: Floats, y: Floats, scatter: Floats | None = None) -> None:
        """`scatter` is x′x, if that is known."""
        self.x, self.y, self.is_dual = x, y, x.shape[1] > len(x)
        if self.is_dual or scatter is None:
            scatter = x @ x.T if self.is_dual else x.T @ x
        self.scatter = None if self.is_dual else scatter
        variances, axes = np.linalg.eigh(scatter)
        is_real = variances > 1e-12 * max(variances[-1], 1e-12)
        variances, axes = variances[is_real], axes[:, is_real]
        # The left singular vectors are these axes in the dual, and else x times them.
        self.axes = axes if self.is_dual else axes / np.sqrt(variances)
        along = self.axes.T @ (y if self.is_dual else x.T @ y)
        kept = variances / (variances + _PENALTIES[:, None] * variances.max(initial=1))
        errors = np.maximum((y**2).sum() - kept * (2 - kept) @ (along**2).sum(axis=1), 0)
        free = 1 - (kept.sum(axis=1) + 1) / len(x)
        # Near interpolation the criterion is all noise.
        self.kept = kept[np.where(free > 0.1, errors / np.maximum(free, 0.1) ** 2, np.inf).argmin()]
        shrunk = along * (self.kept / variances if self.is_dual else self.kept)[:, None]
        self.weights = x.T @ (self.axes @ shrunk) if self.is_dual else self.axes @ shrunk

    def left_out(self) -> Floats:
        """Each row's fit by the other rows, with the means held as they are."""
        vectors = (self.axes * np.sqrt(self.kept)).astype(np.float32)  # Ample for a leverage.
        vectors = vectors if self.is_dual else self.x.astype(np.float32) @ vectors
        leverages = np.minimum(np.vecdot(vectors, vectors), 0.99)[:, None].astype(np.float64)
        return (self.x @ self.weights - leverages * self.y) / (1 - leverages)
