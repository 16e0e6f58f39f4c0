"""Which pairs of columns can be worked on together, given the gaps in them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from mirobust.analysis.pair_tests import Pairing, Ranked
from mirobust.arrays import Flags, Floats, Ints
from mirobust.data.columns import Columns
from mirobust.estimators.robust import FEWEST_ROWS
from mirobust.seeds import own_rng

_CELLS_AT_ONCE = 2**17  # Their cosines stay in the cache.
_FEWEST_SHARING = 8  # Fewer pairs on the same rows gain less from shared ranks than a call costs.


class Batch(NamedTuple):
    """Some pairs, by their places in x and in y, and a function that ranks them."""

    in_x: Ints
    in_y: Ints
    ranked: Callable[[], Pairing]


class _Side:
    def __init__(self, columns: Columns, name: str, seed: int) -> None:
        self.values, self.is_label = columns.values.T, np.array(columns.is_label)
        self.name, self.seed, self.present = name, seed, ~np.isnan(self.values)
        alike: dict[bytes, list[int]] = {}
        for at, gaps in enumerate(np.packbits(self.present, axis=1)):
            alike.setdefault(gaps.tobytes(), []).append(at)
        most = int(np.clip(_CELLS_AT_ONCE // len(columns), 4, 128))
        # Columns with the same gaps, in even runs of a size that suits the cache.
        self.runs = [r for c in alike.values() for r in np.array_split(c, -(-len(c) // most))]
        self.run_of = np.empty(columns.width, np.intp)
        for number, run in enumerate(self.runs):
            self.run_of[run] = number
        self.kept: dict[int, Ranked] = {}

    def run_on(self, number: int, rows: Flags, *, keep: bool) -> Ranked:
        """A run ranked on some rows. On all that it has, that is done once if `keep`."""
        places = self.runs[number]
        keep = keep and np.array_equal(rows, self.present[places[0]])
        if keep and number in self.kept:
            return self.kept[number]
        found = self._ranked(self.values[places].compress(rows, axis=1), places)
        return self.kept.setdefault(number, found) if keep else found

    def each_on(self, places: Ints, rows: Flags) -> Ranked:
        """Each column ranked on rows of its own, of which all have the same number."""
        return self._ranked(self.values[places][rows].reshape(len(places), -1), places)

    def _ranked(self, values: Floats, places: Ints) -> Ranked:
        rng = own_rng(self.seed, f"ties {self.name} {places[0]}")
        return Ranked.of(values, self.is_label[places], rng)


def batches(x: Columns, y: Columns | None, seed: int) -> Iterator[Batch]:
    """Each column of x with each of y or, without y, with each other one, if they have the rows."""
    a = _Side(x, "x", seed)
    b = a if y is None else _Side(y, "y", seed)
    firsts = [side.present[[run[0] for run in side.runs]].astype(np.float32) for side in (a, b)]
    sizes = (firsts[0] @ firsts[1].T).astype(np.intp)  # Of the rows that two runs share
    counts = np.outer([*map(len, a.runs)], [*map(len, b.runs)])
    is_due = sizes >= FEWEST_ROWS
    is_scattered = (counts < _FEWEST_SHARING) & (sizes < len(x))
    for left, right in np.argwhere(is_due & ~is_scattered).tolist():
        i, j = np.indices((len(a.runs[left]), len(b.runs[right]))).reshape(2, -1)
        if y is None and left >= right:
            i, j = np.triu_indices(len(a.runs[left]) * (left == right), 1)
        if len(i):
            yield Batch(a.runs[left][i], b.runs[right][j], partial(_block, a, left, i, b, right, j))

    # Where each pair has other rows, those with equally many are stacked.
    wanted = (is_due & is_scattered)[np.ix_(a.run_of, b.run_of)]
    i, j = np.nonzero(np.triu(wanted, 1) if y is None else wanted)
    own_sizes = sizes[a.run_of[i], b.run_of[j]]
    for size in np.unique(own_sizes):
        alike = np.flatnonzero(own_sizes == size)
        for at in np.array_split(
            alike, min(2 * len(alike) * len(x) // _CELLS_AT_ONCE + 1, len(alike))
        ):
            yield Batch(i[at], j[at], partial(_stack, a, i[at], b, j[at]))


def _block(a: _Side, left: int, i: Ints, b: _Side, right: int, j: Ints) -> Pairing:
    rows = a.present[a.runs[left][0]] & b.present[b.runs[right][0]]
    first = a.run_on(left, rows, keep=len(b.runs) > 1 and a is b)
    is_square = a is b and left == right
    return Pairing(first, i, first if is_square else b.run_on(right, rows, keep=True), j)


def _stack(a: _Side, i: Ints, b: _Side, j: Ints) -> Pairing:
    rows, each = a.present[i] & b.present[j], np.arange(len(i))
    return Pairing(a.each_on(i, rows), each, b.each_on(j, rows), each)
