"""Points with each column sorted once, for every search that uses the column."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mirobust.columns import Floats, Ints
from mirobust.threads import map_threads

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
        values = np.require(columns, np.float64, "CW")
        order = np.empty(values.shape, np.uint32)
        ordered = np.empty(values.shape)

        def sort(column: int) -> None:
            order[column] = rows = values[column].argsort()
            values[column].take(rows, out=ordered[column], mode="clip")

        map_threads(sort, range(len(values)), worthwhile=values.shape[1] > 2 * ROWS_PER_THREAD)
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
        order, ordered = self.order.copy(), np.take_along_axis(values, self.order, axis=1)
        if (moved := (ordered[:, 1:] < ordered[:, :-1]).any(axis=1)).any():
            _, order[moved], ordered[moved] = Points.of(values[moved])
        return Points(values, order, ordered)
