"""Shuffling rows, and drawing some of them."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field

from mirobust.errors import MirobustError
from mirobust.simulation.sample import Names, Sample
from mirobust.simulation.transforms.targets import Selection, Sides, targets


def shuffle(
    sample: Sample,
    rng: Generator,
    *,
    columns: Selection = None,
    fraction: Annotated[float, Field(ge=0, le=1)] = 1.0,
    together: bool = True,
    side: Sides = "x",
) -> Sample:
    """Shuffle a fraction of the rows in some columns, which turns those columns into noise.

    The columns move together, or with together: false each on its own within the same rows.
    """
    for name, table, chosen in targets(sample, side, columns):
        # A larger fraction takes the same rows and more, which pairs a sweep's trials.
        rows = rng.permutation(len(table))[: round(fraction * len(table))]
        if len(rows) < 2:
            continue
        cells = rows[:, None], chosen
        values = table.values.copy()
        values[cells] = (rng.permutation if together else rng.permuted)(values[cells], axis=0)
        names = table.select(chosen).names
        parents = {n: Names() if fraction == 1 else Names([n]) for n in names}
        sample = sample.changed(name, table.with_values(values), parents)
    return sample


def subsample(
    sample: Sample,
    rng: Generator,
    *,
    n: Annotated[int, Field(ge=2)] | None = None,
    fraction: Annotated[float, Field(gt=0, le=1)] | None = None,
    consecutive: bool = False,
) -> Sample:
    """Keep n of the rows, or a fraction of them, drawn at random and left in their order.

    With consecutive: true they are one stretch, which keeps a series evenly spaced.
    """
    if (n is None) == (fraction is None):
        raise MirobustError("subsample needs either n or fraction, and not both.")
    total = len(sample.x)
    size = n or round((fraction or 1) * total)
    if not 2 <= size <= total:
        raise MirobustError(f"Cannot keep {size:,} of the sample's {total:,} rows.")
    if consecutive:
        return _rows(sample, rng.integers(total - size + 1) + np.arange(size))
    return _rows(sample, rng.permutation(total)[:size])


def balance(sample: Sample, rng: Generator) -> Sample:
    """Drop rows at random until every class of y is as large as the smallest."""
    if not all(sample.y.is_label):
        raise MirobustError("balance needs y to be a class label.")
    _, label, sizes = np.unique(sample.y.values, axis=0, return_inverse=True, return_counts=True)
    order = rng.permutation(len(sample.y))
    by_class = order[np.argsort(label.ravel()[order], kind="stable")]
    starts = np.cumsum(sizes) - sizes
    balanced = _rows(sample, by_class[np.add.outer(starts, np.arange(sizes.min())).ravel()])
    # Other class shares make another distribution, unless they were equal but for rounding.
    return balanced if np.ptp(sizes) <= 1 else Sample(balanced.data)


def _rows(sample: Sample, rows: NDArray[Any]) -> Sample:
    return replace(sample, data=replace(sample.data.rows(np.sort(rows)), time=None))
