"""A problem as points in which neighbours are well defined."""

import numpy as np

from mirobust.columns import Floats
from mirobust.errors import MirobustError
from mirobust.estimators.problem import Problem
from mirobust.neighbors import Points

JITTER = 1e-10
MAX_NEIGHBOR_CELLS = 1_000_000_000


def check_k(k: int, rows: int) -> None:
    if rows <= k:
        raise MirobustError(f"k={k} needs at least {k + 1} rows, and there are {rows}.")
    if rows * k > MAX_NEIGHBOR_CELLS:
        raise MirobustError(
            f"k={k} is too large for {rows:,} rows: k × rows is limited to {MAX_NEIGHBOR_CELLS:,}."
        )


def spread(column: Floats) -> float:
    """The standard deviation, even where squares would overflow or vanish."""
    largest = np.abs(column).max()
    return float(largest * (column / largest).std()) if largest else 0.0


def points_of(problem: Problem, *, standardize: bool = False) -> Points:
    """All columns, with ties broken and the classes of each label set far apart.

    Classes lie farther apart than any two rows of one class. Neighbours are then found within
    a class, and KSG's formula becomes that of Ross (2014) for a label.
    """
    points, distinct, _ = problem.profile
    extent = max(points.ordered[:, -1].max(), -points.ordered[:, 0].min())
    is_plain = min(distinct) == problem.size and not any(problem.is_label)
    if is_plain and not standardize and extent < 1e290:
        return points

    # A power of two is exact, and leaves room for differences and for the classes' offsets.
    values = points.values * (1.0 if extent < 1e290 else 2.0**-64)
    rng = problem.rng("jitter")
    widest = 0.0
    for c in np.flatnonzero(np.logical_not(problem.is_label)):
        column = values[c]
        is_tied = distinct[c] < problem.size
        if is_tied or standardize:
            column -= column[points.order[c, problem.size // 2]]
            scale = spread(column) or 1.0
            if is_tied:
                column += JITTER * scale * rng.random(problem.size)
            if standardize:
                column /= scale
        widest = max(widest, np.ptp(column))
    for c in np.flatnonzero(problem.is_label):
        values[c] = points.values[c] * (4 * widest or 1.0)
    return points.with_values(values)
