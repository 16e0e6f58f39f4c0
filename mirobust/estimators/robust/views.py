"""Views: a few numbers per row that keep what one side tells about the other.

A view is chosen on some rows and measured on others, so the choice cannot invent dependence.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, ndtri

from mirobust.columns import Columns, Floats, Ints
from mirobust.estimators.robust.ranks import Column, normal_scores

FOLDS = 3
MOST_TRAINING_ROWS = 30_000
_MOST_INDICATORS = 64
_FALSE_DIRECTION_RATE = 0.001
_NOTABLE_WEIGHT = 0.1  # Of the heaviest column's.


class Fold(NamedTuple):
    held_out: Ints
    training: Ints

    @property
    def rows(self) -> Ints:
        return np.concatenate(self)


def folds_of(size: int) -> list[Fold]:
    """The held-out rows of the folds, one after another, are all the rows in order."""
    rows = np.arange(size)
    training = min(size - -(-size // FOLDS), MOST_TRAINING_ROWS)
    return [
        Fold(part, (part[-1] + 1 + rows[:training]) % size) for part in np.array_split(rows, FOLDS)
    ]


class Side:
    """One side's ranks, as the views and the gauges need them."""

    def __init__(self, columns: list[Column], rng: np.random.Generator) -> None:
        self.columns = columns
        self.width = len(columns)
        self.levels = np.array([column.levels for column in columns], dtype=np.float64).T
        self.is_label = np.array([column.is_label for column in columns])
        self.scores = normal_scores(self.levels[:, ~self.is_label], rng)
        """The numeric columns, exactly normal."""
        blocks = [_features(column) for column in columns]
        self.features = np.concatenate(blocks).T
        """Standardised inputs for a view: normal scores that keep ties, and class indicators."""
        self.owners = np.repeat([column.position for column in columns], [*map(len, blocks)])

    @property
    def as_columns(self) -> Columns:
        """The side unreduced. A column with a few large levels is best counted as classes."""
        values = self.levels.copy()
        is_label = self.is_label | [_has_few_levels(column) for column in self.columns]
        values[:, ~is_label] = self.scores[:, ~is_label[~self.is_label]]
        return Columns(values, ("",) * self.width, tuple(is_label.tolist()))

    def weighty(self, weights: Floats) -> set[int]:
        """The positions of the columns on which these weights, a row per feature, draw."""
        sizes = np.sqrt(np.bincount(self.owners, (weights**2).sum(axis=1)))
        return set(np.flatnonzero(sizes > _NOTABLE_WEIGHT * sizes.max()).tolist())


def _has_few_levels(column: Column) -> bool:
    return len(column.counts) <= min(12, len(column.levels) / 30)


def _features(column: Column) -> Floats:
    if column.is_label:
        largest = np.argsort(-column.counts, kind="stable")[:-1][:_MOST_INDICATORS]
        features = (column.levels == largest[:, None]).astype(np.float64)
    else:
        features = column.per_row(ndtri(column.quantiles))[None]
    features -= features.mean(axis=1, keepdims=True)
    return features / features.std(axis=1, keepdims=True)


def whitener(table: Floats, floor: float) -> Floats:
    """The symmetric map to unit covariance, which inflates no variance that is below `floor`."""
    variances, axes = np.linalg.eigh(table.T @ table / len(table))
    return axes / np.sqrt(np.maximum(variances, floor)) @ axes.T


class Directions(NamedTuple):
    """Canonical directions: the pairs of linear combinations that correlate most, in order."""

    x: Floats
    y: Floats
    correlations: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats) -> "Directions":
        x, y = x - x.mean(axis=0), y - y.mean(axis=0)
        # With many columns for the rows, the thinnest directions are an accident of the sample.
        to_x, to_y = (
            whitener(side, max(side.var(), 1e-9) * max(side.shape[1] / len(side), 1e-3) ** 3)
            for side in (x, y)
        )
        left, correlations, right = np.linalg.svd(
            to_x @ (x.T @ y / len(x)) @ to_y, full_matrices=False
        )
        # LAPACK's choice of sign differs between processors.
        signs = np.where(left.sum(axis=0) < 0, -1, 1)
        return cls(to_x @ left * signs, to_y @ right.T * signs, correlations)

    def significant(self, rows: int) -> int:
        """How many pairs correlate beyond chance, by Bartlett's test, and at least one."""
        found = np.arange(len(self.correlations))
        terms = -np.log1p(-np.minimum(self.correlations**2, 1 - 1e-12))
        freedom = (len(self.x) - found) * (len(self.y) - found)
        is_real = rows * terms[::-1].cumsum()[::-1] > chdtri(freedom, _FALSE_DIRECTION_RATE)
        return max(int(np.cumprod(is_real).sum()), 1)


class Part(NamedTuple):
    """One fold's view of its rows: first those held out, then those that chose it."""

    x: Columns
    y: Columns
    held_out: int

    def leading(self, count: int) -> "Part":
        x, y = (side.select(range(min(count, side.width))) for side in (self.x, self.y))
        return Part(x, y, self.held_out)


def part_of(
    fold: Fold, sides: tuple[Side, Side], projections: list[Floats], rng: np.random.Generator
) -> Part:
    """The projections of a fold's rows as normal scores. A single column needs no reducing."""
    x, y = (
        side.as_columns.rows(fold.rows)
        if side.width == 1
        else Columns.of(normal_scores(projection, rng), "")
        for side, projection in zip(sides, projections, strict=True)
    )
    return Part(x, y, len(fold.held_out))
