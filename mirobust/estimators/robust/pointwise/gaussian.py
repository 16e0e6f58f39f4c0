"""The information of a normal vector: −½ Σ log(1 − ρ²) over its canonical correlations."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.special import digamma

from mirobust.arrays import Floats
from mirobust.estimators.cca import CanonicalPairs
from mirobust.estimators.robust import tuning
from mirobust.estimators.robust.normality import beyond_normal, unrepeated
from mirobust.estimators.robust.pointwise.density_ratio import (
    Density,
    fits_by_construction,
    is_at_ceiling,
    unproven,
)
from mirobust.estimators.robust.search import Search, View
from mirobust.estimators.robust.selection import Kind, Measurement


def gaussian(view: View, search: Search) -> Iterator[Measurement]:
    """Less its exact bias, so it needs no rows held out. On ranks it is a Gaussian copula.

    If some pairs repeat others, it also tries the rest alone.
    """
    x, y = (side.values - side.values.mean(axis=0) for side in view.parts[0])
    (size, p), q = x.shape, y.shape[1]
    if size <= tuning.ROWS_PER_COLUMN * (p + q):
        return
    pairs = CanonicalPairs.of(x, y)
    floor = tuning.VALUE_RESOLUTION if search.x.as_given else rank_resolution(size)
    information = pairs.information(floor)
    u, v, rho = x @ pairs.x, y @ pairs.y, np.sqrt(-np.expm1(-2 * information))
    real = pairs.significant(size, tuning.FALSE_LINK_RATE)
    each = normal_log_ratio(u, v, pairs.correlations, floor)

    def of_pairs(kept: list[int]) -> tuple[Floats, float]:
        bias = wishart_bias(size, p, q) - wishart_bias(size, p - len(kept), q - len(kept))
        terms = each[:, kept].sum(axis=1) - bias
        if fits_by_construction(p, q, search) or terms.mean() < search.value:
            return terms, 0.0
        checked = [pair for pair in kept if pair < real]  # The others would only blunt the tests.
        covariance = np.eye(2 * len(checked)) + np.kron([[0, 1], [1, 0]], np.diag(rho[checked]))
        model = Density.single(np.zeros(len(covariance)), covariance)
        doubted = unproven(model, np.hstack([u[:, checked], v[:, checked]]), len(checked), search)
        return terms - doubted, float(doubted.mean())

    terms, doubted = of_pairs(list(range(len(rho))))
    if doubted > 1 / np.sqrt(size) and real > 1:
        leading = (u + v)[:, : min(real, tuning.MOST_VARIATES)] / 2
        share = tuning.REPEATED_SHARE
        for kept in {tuple(unrepeated(leading, most)) for most in (share, 4 * share)}:
            terms = max(terms, of_pairs(list(kept))[0], key=np.mean)

    columns = set[int]()
    for side, weights in ((search.x, pairs.x), (search.y, pairs.y)):
        loadings = np.linalg.norm((weights * rho)[:, :real], axis=1)
        is_own = len(loadings) == side.numeric.width
        columns |= side.notable(loadings, side.numeric.positions) if is_own else view.columns
    description = f"a normal model of {view.description}"
    ceiling = is_at_ceiling(information[0], search)
    shortfall = partial(beyond_normal, *(s[: tuning.NORMALITY_ROWS, :real].copy() for s in (u, v)))
    yield Measurement(
        terms, Kind.PARAMETRIC, description, columns, at_ceiling=ceiling, shortfall=shortfall
    )


def correlation(view: View, search: Search) -> Iterator[Measurement]:
    """−½ log(1 − ρ²) of the leading held-out pair. No pair with normal margins has less.

    The pair was chosen to correlate positively, so a negative ρ counts against it, and chance
    averages out to 0.
    """
    u, v = (np.vstack([part[side].values for part in view.parts]) for side in (0, 1))
    u, v = (side / np.sqrt((side**2).mean()) for side in (u, v))
    rho = (u * v).mean(axis=0)
    terms = np.sign(rho) * normal_log_ratio(u, v, rho, rank_resolution(len(u)))[:, 0]
    description = f"the correlation of the leading {view.description}"
    yield Measurement(terms, Kind.PARAMETRIC, description, view.columns)


def rank_resolution(size: int) -> float:
    """The least 1 − ρ² that is credited to ranks."""
    return tuning.RANK_RESOLUTION / size**2


def wishart_bias(freedom: int, p: int, q: int) -> float:
    """The mean excess of the sample's value on normal rows, from E log det of a Wishart matrix."""
    log_det = np.r_[0, np.cumsum(digamma((freedom - 1 - np.arange(p + q)) / 2))]
    return float(log_det[p] + log_det[q] - log_det[p + q]) / 2


def normal_log_ratio(u: Floats, v: Floats, rho: Floats, floor: float) -> Floats:
    """log p(u, v)/p(u)p(v) of each row and each standard normal pair."""
    residual = np.maximum(1 - rho**2, floor)
    misfit = (v - rho * u) ** 2 / residual
    # Centred, or else the misfit would vanish where the floor binds, and add half a nat.
    return (v**2 - (v**2).mean(axis=0) - misfit + misfit.mean(axis=0) - np.log(residual)) / 2
