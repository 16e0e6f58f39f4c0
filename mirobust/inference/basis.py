"""Smooth functions of each column's rank, on which the tests of dependence rest."""

import numpy as np

from mirobust.arrays import Floats
from mirobust.neighbors import Points


def quantiles(table: Floats) -> Floats:
    """(rank − ½)/N of each value of an (N, d) array. Tied values share their mean rank."""
    below, tied, _ = Points.of(table.T).ties()
    return ((below + tied / 2) / len(table)).T


def cosines(table: Floats, count: int) -> Floats:
    """cos(π·j·quantile) for j = 1 … count, centred, with shape (N, d, count).

    They are bounded, so no outlier sways them. The first is nearly linear in the rank, the second
    tells the tails from the middle, and K − 1 of them span all functions of K classes.
    """
    angles = (np.pi * quantiles(table).T).astype(np.float32)
    waves = np.cos(np.arange(1, count + 1, dtype=np.float32)[:, None] * angles[:, None])
    waves -= waves.mean(axis=2, keepdims=True, dtype=np.float64).astype(np.float32)
    return waves.transpose(2, 0, 1)  # The rows stay adjacent in memory, which makes sums quick.


def unit_columns(table: Floats) -> Floats:
    """Each column of a centred array with a mean square of 1, or 0 if it is all rounding error."""
    spread = np.sqrt(np.mean(table**2, axis=0))
    return table * ((spread > 1e-4) / np.maximum(spread, 1e-4))
