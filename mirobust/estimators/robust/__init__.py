"""The default estimator: the best of several lower bounds, each from a projection of the data.

docs/robust.md explains the method, and `candidates` lists what it tries.
"""

import math
from collections.abc import Iterator

import numpy as np

from mirobust.data.dataset import Dataset
from mirobust.errors import MirobustError
from mirobust.estimators.fit import Fit
from mirobust.estimators.gaussian import label_entropy
from mirobust.estimators.options import Count
from mirobust.estimators.robust import candidates, tuning
from mirobust.estimators.robust.conditional import conditional
from mirobust.estimators.robust.ranks import Ranks, without_copies
from mirobust.estimators.robust.search import Settings, Trait, measure
from mirobust.estimators.robust.selection import Kind, Measurement, within_bounds
from mirobust.estimators.robust.side import Side
from mirobust.inference.pointwise import standard_error
from mirobust.threads import serial_blas

FEWEST_ROWS = 10
_BEYOND_CHANCE = 1.5  # In 1/√N: five times the spread of KSG (k=10) on independent columns.
_AMPLE_ROWS_PER_COLUMN = 20


def robust(data: Dataset, *, k: Count = tuning.MOST_NEIGHBORS, quick: bool = False) -> Fit:
    """Unmoved by units, increasing maps, copies and noise columns. It needs no tuning.

    `k` is the most neighbours that it tries where it measures with KSG. `quick` leaves out the
    nonlinear models, which take most of the time.
    """
    found = best_measurement(data, k=k, quick=quick)
    is_real = found.is_clear or found.value > _BEYOND_CHANCE / np.sqrt(data.size)
    x_names, y_names = (
        tuple(data.names[c] for c in side if is_real and c in found.columns)
        for side in data.positions[:2]
    )
    # Near independence the terms vanish, yet one parameter leaves a spread of 1/(√2·N).
    stderr = math.hypot(standard_error(found.pointwise_mi), 0.5**0.5 / data.size)
    value = float(within_bounds(found.value, stderr, label_entropy(data)))
    return Fit(
        value,
        ceiling=value if found.at_ceiling else np.inf,
        notes=tuple(_notes(found, len(data.names), data.size)),
        stderr=stderr,
        view=found.description,
        x_columns=x_names,
        y_columns=y_names,
        pointwise=found.pointwise_mi + (value - found.value),
        shortfall=found.shortfall,
    )


def best_measurement(
    data: Dataset, *, k: int = tuning.MOST_NEIGHBORS, quick: bool = False
) -> Measurement:
    if data.size < FEWEST_ROWS:
        raise MirobustError(f"Method 'robust' needs {FEWEST_ROWS} rows, and there are {data.size}.")
    x, y, z = _ranked(data)
    if not (x.width and y.width):
        return Measurement.nothing(data.size, "one side is constant")
    settings = Settings(data.seed, k, candidates.CANDIDATES)
    settings = settings.without(Trait.COSTLY) if quick else settings
    with serial_blas():
        return conditional(x, y, z, settings) if z.width else measure(x, y, settings)


def reads_alike(a: Dataset, b: Dataset) -> bool:
    """Whether two tables have the same ranks and standardised values: all that it reads."""

    def is_same(own: Ranks, other: Ranks) -> bool:
        if not (np.array_equal(own.below, other.below) and all(own.is_label == other.is_label)):
            return False
        a, b = (Side(ranks, 0, "", as_given=True).numbers for ranks in (own, other))
        return bool(own.is_label.all() or np.allclose(a, b, rtol=1e-6, atol=1e-6))

    return a.size == b.size and all(map(is_same, _ranked(a), _ranked(b)))


def _ranked(data: Dataset) -> list[Ranks]:
    ranks = Ranks.of(data.profile.points, data.is_label)
    return [without_copies(ranks.select(slice(s.start, s.stop))) for s in data.positions]


def _notes(found: Measurement, width: int, size: int) -> Iterator[str]:
    if width > 2 and size < _AMPLE_ROWS_PER_COLUMN * width:
        yield f"{size:,} rows are few for {width:,} columns, so some dependence may be missed."
    elif found.kind is Kind.CRITIC:
        yield "No simple model holds this dependence, so the value is likely to be somewhat low."
