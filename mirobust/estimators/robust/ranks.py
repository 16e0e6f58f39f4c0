"""Columns reduced to their ranks, in an arrangement that the user's own cannot affect."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mirobust.arrays import Flags, Floats, Ints
from mirobust.data.labels import numbered
from mirobust.estimators.robust import tuning
from mirobust.neighbors import Points
from mirobust.seeds import scrambled


class Ranks(NamedTuple):
    """Some columns. Each array has an entry for each, and the last three have shape (d, N)."""

    positions: Ints
    """Where each stands among the data's columns."""
    distinct: Ints
    is_label: Flags
    """A column of two values counts as a label, since their order says nothing."""
    below: Ints
    """How many rows have a smaller value. It also serves as the name of the value."""
    tied: Ints
    """How many rows have the same value, the row itself included."""
    values: Floats

    @classmethod
    def of(cls, points: Points, is_label: Sequence[bool] | Flags | bool = False) -> "Ranks":
        below, tied, distinct = points.ties()
        labels = np.asarray(is_label) | (distinct == 2)
        return cls(np.arange(len(below)), distinct, labels, below, tied, points.values)

    @property
    def width(self) -> int:
        return self.below.shape[0]

    @property
    def size(self) -> int:
        return self.below.shape[1]

    @property
    def has_classes(self) -> Flags:
        """For nearest neighbours, which do best to count a few large levels as classes."""
        few = min(tuning.MOST_LEVELS, self.size / tuning.ROWS_PER_NEIGHBOR)
        return self.is_label | (self.distinct <= few)

    @property
    def quantiles(self) -> Floats:
        """The middle of each value's share of the unit interval."""
        return (self.below + self.tied / 2) / self.size

    @property
    def centred(self) -> Ints:
        """Twice the distance from the middle rank. A decreasing map changes just its sign."""
        return 2 * self.below + self.tied - np.int64(self.size)

    def select(self, index: Any) -> "Ranks":
        return Ranks(*(field[index] for field in self))

    def join(self, other: "Ranks") -> "Ranks":
        return Ranks(*(np.concatenate(both) for both in zip(self, other, strict=True)))

    def reordered(self, rows: Ints) -> "Ranks":
        below, tied = self.below.take(rows, axis=1), self.tied.take(rows, axis=1)
        return self._replace(below=below, tied=tied, values=self.values.take(rows, axis=1))

    def subsample(self, rows: Ints | slice) -> "Ranks":
        """Ranked afresh among these rows."""
        ranked = Ranks.of(Points.of(self.below[:, rows].astype(np.float64)), self.is_label)
        return ranked._replace(positions=self.positions, values=self.values[:, rows])


def without_copies(ranks: Ranks) -> Ranks:
    """The first of each set of columns that are one-to-one, monotone functions of each other.

    Constant columns go too.
    """
    if (ranks.distinct == 1).any():
        ranks = ranks.select(ranks.distinct > 1)
    if ranks.width < 2:
        return ranks
    keys = np.abs(_column_keys(ranks, scrambled(np.arange(ranks.size))))
    return ranks.select(np.sort(np.unique(keys, return_index=True)[1]))


def arranged(x: Ranks, y: Ranks, rng: np.random.Generator) -> tuple[Ranks, Ranks, Ints]:
    """Both sides, narrower last, with rows, columns, signs and classes in a canonical order.

    The orders come from hashes of the ranks, so the random choices that follow are the same
    however the data was laid out. Also returns the original row at each new place.
    """
    unsigned = (np.where(s.is_label[:, None], s.tied, np.abs(s.centred)) for s in (x, y))
    row_keys = scrambled(sum(scrambled(side).sum(axis=0) for side in unsigned))
    sides = sorted(
        (_oriented(side, row_keys) for side in (x, y)),
        key=lambda found: (-found[0].width, found[0].distinct.min(), found[1][0]),
    )
    for side, keys in sides:
        row_keys += scrambled(side.below + keys[:, None]).sum(axis=0)
    rows = row_keys.argsort()[rng.permutation(len(row_keys))]
    return sides[0][0].reordered(rows), sides[1][0].reordered(rows), rows


def _column_keys(ranks: Ranks, row_keys: Ints) -> Ints:
    """A hash of each column, which ignores the names of classes and turns with a column's sign."""
    keys = (ranks.centred.view(np.uint64) * row_keys).sum(axis=1)
    for c in np.flatnonzero(ranks.is_label):
        classes = numbered(ranks.below[c])[1]
        keys[c] = scrambled(_class_keys(classes, row_keys))[classes].sum() >> np.uint64(1)
    return keys.view(np.int64)


def _class_keys(classes: Ints, row_keys: Ints) -> Ints:
    """For each class, a hash of the set of its rows."""
    small = (row_keys >> 40).astype(np.float64)  # So that they add up exactly, in any order.
    return np.bincount(classes, small).astype(np.int64)


def _oriented(ranks: Ranks, row_keys: Ints) -> tuple[Ranks, Ints]:
    """With a canonical order, direction and class numbering, and the key of each column."""
    keys = _column_keys(ranks, row_keys)
    order = np.abs(keys).argsort(kind="stable")
    ranks, turned = ranks.select(order), keys[order] < 0
    ranks.below[turned] = ranks.size - ranks.below[turned] - ranks.tied[turned]
    ranks.values[turned] *= -1
    for c in np.flatnonzero(ranks.is_label):
        names, classes = numbered(ranks.below[c])
        by_key = (_class_keys(classes, row_keys) * ranks.size + names).argsort()
        sizes = np.bincount(classes)[by_key]
        ranks.below[c] = (np.cumsum(sizes) - sizes)[by_key.argsort()][classes]
    return ranks, np.abs(keys[order])
