"""How far some rows are from a normal vector."""

import math
from functools import lru_cache

import numpy as np

from mirobust.arrays import Floats
from mirobust.estimators.cca import whitener
from mirobust.estimators.features import standardized
from mirobust.estimators.robust import tuning
from mirobust.seeds import own_rng


def negentropy(rows: Floats) -> float:
    """The divergence in nats from the normal with the same covariance, beyond sampling noise.

    It is the larger of two estimates. Moments see a polynomial of many columns, and neighbours see
    any function of a few. Each counts only beyond `CLEAR` of its standard errors on normal rows.
    """
    white = _whitened(rows[: tuning.NORMALITY_ROWS])
    size, width = white.shape
    products = white @ white.T
    by_moments = (
        _edgeworth(products, width) - tuning.WHITENING_BIAS * _moment_count(width) / size**2
    )
    by_neighbors = _normal_log_volume(size, width) - _log_volume(products, width)
    noise = math.sqrt(2 * (tuning.LOG_VOLUME_VARIANCE + width / 4) / size)
    return max(
        _firm(by_moments, detection_limit(size, width)), _firm(by_neighbors, tuning.CLEAR * noise)
    )


def beyond_normal(x: Floats, y: Floats) -> float:
    """The information that a normal model leaves out: J(x, y) − J(x) − J(y), by negentropy J."""
    return max(negentropy(np.hstack([x, y])) - negentropy(x) - negentropy(y), 0)


def _firm(estimate: float, limit: float) -> float:
    """Firm thresholding (Gao and Bruce 1997): 0 up to the limit, and whole from 1.25 times it."""
    return min(max(5 * (estimate - limit), 0.0), abs(estimate))


def detection_limit(size: int, width: int) -> float:
    """The least negentropy that the moments show, in nats. Their noise is a chi-square's.

    Where that would hide a whole repeated column, half as much evidence is enough.
    """
    clear = tuning.CLEAR * math.sqrt(_moment_count(width) / 2) / min(size, tuning.NORMALITY_ROWS)
    return min(clear, max(clear / 2, tuning.VISIBLE_MISFIT))


def _moment_count(width: int) -> int:
    return sum(math.comb(width + order - 1, order) for order in (3, 4))


def unrepeated(variates: Floats, most: float) -> list[int]:
    """The columns that are no function of those before, by a nearest neighbour in those.

    A column's correlation with its value at that neighbour estimates the share of it that they
    explain, which must be under `most` (Dsilva et al. 2018 drop repeated directions likewise).
    """
    rows = variates[: tuning.NORMALITY_ROWS].astype(np.float32)
    distances = np.diag(np.full(len(rows), np.inf, np.float32))
    kept, left = [], list(range(rows.shape[1]))
    bounded = standardized(np.tanh(rows))
    while left:
        kept.append(left.pop(0))
        distances += np.subtract.outer(rows[:, kept[-1]], rows[:, kept[-1]]) ** 2
        explained = (bounded * bounded[distances.argmin(axis=1)]).mean(axis=0)
        left = [c for c in left if explained[c] < max(most, tuning.CLEAR / math.sqrt(len(rows)))]
    return kept


def _whitened(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=0)
    return (centred @ whitener(centred, 1e-12)).astype(np.float32)


def _edgeworth(products: Floats, width: int) -> float:
    """Half the sum of the squared Hermite moments of orders 3 and 4 (Jones and Sibson 1987).

    Mehler's formula gives each sum as a mean over pairs of rows, from their inner product g and
    their squared lengths less width/2, which add up to s:
    g³/6 − g(s − 2)/2 and g⁴/24 − g²(s − 4)/4 + s²/8 − s/2 − width/4.
    """
    size = len(products)
    own = products.diagonal().astype(np.float64)
    excess, squares = own - width / 2, products * products
    first, second = (power.sum(axis=1, dtype=np.float64) for power in (products, squares))
    third, fourth = (float(np.vdot(squares, power)) for power in (products, squares))
    every_pair = (
        third / 6
        + fourth / 24
        - first @ (excess - 1)
        - second @ (excess - 2) / 2
        + (size * excess @ excess + excess.sum() ** 2) / 4
        - size * excess.sum()
        - size**2 * width / 4
    )
    s = 2 * excess
    same_row = own**3 / 6 + own**4 / 24 - own * (s - 2) / 2 - own**2 * (s - 4) / 4
    same_row += s**2 / 8 - s / 2 - width / 4
    return float(every_pair - same_row.sum()) / (2 * size * (size - 1))


def _log_volume(products: Floats, width: int) -> float:
    """The mean of width·log(distance to the nearest row): an entropy, but for a constant."""
    own = products.diagonal().copy()
    nearness = products - own / 2
    np.fill_diagonal(nearness, -np.inf)
    squares = np.maximum(own - 2 * nearness.max(axis=1), 1e-6)  # As fine as single precision.
    return float(width * np.log(squares).mean() / 2)


@lru_cache(maxsize=1024)
def _normal_log_volume(size: int, width: int) -> float:
    """The same on normal rows, whose bias in many dimensions then cancels."""
    white = _whitened(own_rng(0, "normal rows").standard_normal((size, width)))
    return _log_volume(white @ white.T, width)
