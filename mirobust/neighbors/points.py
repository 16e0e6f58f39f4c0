"""Points with each column sorted once, for every search that uses the column."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mirobust.arrays import Floats, Ints
from mirobust.neighbors.sorting import count_ties, sort_columns
from mirobust.threads import run_ranges

ROWS_PER_THREAD = 2000  # With fewer, waking a thread costs more than it saves.


class Points(NamedTuple):
    """N points in d dimensions. Every array has shape (d, N)."""

    values: Floats
    order: Ints
    """The rows in increasing order of each column."""
    ordered: Floats
    """The values in that order."""

    @classmethod
    def of(cls, columns: Floats) -> "Points":
        """From finite values of shape (d, N)."""
        values = np.require(columns, np.float64, ["C", "W"])  # Read-only would compile anew.
        order = np.empty(values.shape, np.uint32)
        ordered = np.empty(values.shape)
        run_ranges(
            lambda a, b: sort_columns(values[a:b], order[a:b], ordered[a:b]),
            len(values),
            least=-(-8 * ROWS_PER_THREAD // values.shape[1]),
        )
        return cls(values, order, ordered)

    @property
    def dimension(self) -> int:
        return self.values.shape[0]

    @property
    def size(self) -> int:
        return self.values.shape[1]

    def select(self, columns: Sequence[int]) -> "Points":
        is_run = isinstance(columns, range)
        index = slice(columns[0], columns[-1] + 1) if is_run else list(columns)
        return Points(self.values[index], self.order[index], self.ordered[index])

    def with_values(self, values: Floats) -> "Points":
        """These points moved. Only a column whose order changed is sorted again."""
        order, ordered = self.order.copy(), np.empty_like(values)
        for c, column in enumerate(values):
            moved = column.take(order[c], out=ordered[c], mode="clip")
            if (moved[1:] < moved[:-1]).any():
                sort_columns(values[c : c + 1], order[c : c + 1], ordered[c : c + 1])
        return Points(values, order, ordered)

    def join(self, other: "Points") -> "Points":
        return Points._make(map(np.concatenate, zip(self, other, strict=True)))

    def ties(self) -> tuple[Ints, Ints, Ints]:
        """For each value, how many are smaller and how many equal; and each column's distinct."""
        below, tied = np.empty((2, *self.values.shape), np.int32)
        distinct = np.zeros(self.dimension, np.int32)
        count_ties(self.order, self.ordered, below, tied, distinct)
        return below, tied, distinct
