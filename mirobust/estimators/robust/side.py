"""One side's columns, in each form that a candidate needs. Each is made on first use."""

import math
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np
from scipy.special import ndtri

from mirobust.arrays import Floats, Ints
from mirobust.data.columns import Columns
from mirobust.estimators.cca import whitener
from mirobust.estimators.features import normal_scores, one_hot, standardized
from mirobust.estimators.robust import tuning
from mirobust.estimators.robust.rank_noise import rank_noise_correction
from mirobust.estimators.robust.ranks import Ranks
from mirobust.seeds import own_rng

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """`functools.cached_property` without its lock, on which threads queue in Python 3.11."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute

    def __get__(self, owner: Any, kind: type) -> Value:
        value = vars(owner)[self.compute.__name__] = self.compute(owner)
        return value


class Side:
    """The numeric columns as normal scores or, if `as_given`, as their standardised values."""

    def __init__(self, ranks: Ranks, seed: int, name: str, *, as_given: bool = False) -> None:
        self.ranks, self.seed, self.name, self.as_given = ranks, seed, name, as_given
        self.width = ranks.width
        self.numeric = ranks.select(~ranks.is_label) if ranks.is_label.any() else ranks

    @lazy
    def numbers(self) -> Floats:
        """The numeric columns with their ties kept, with shape (N, d)."""
        if self.as_given:
            values = self.numeric.values.T / (np.abs(self.numeric.values).max(axis=1))
            values -= np.median(values, axis=0)
            # Single precision rounds away what a change of units does to the last digits.
            rounded = (values / np.abs(values).max(axis=0)).astype(np.float32)
            return standardized(rounded.astype(np.float64))
        size = self.ranks.size
        scores = ndtri(np.arange(2 * size) / (2 * size))[2 * self.numeric.below + self.numeric.tied]
        scores = standardized(np.ascontiguousarray(scores.T))
        return scores + rank_noise_correction(scores)

    @lazy
    def continuous(self) -> Floats:
        """The numeric columns for a density model, which needs ranks to have their ties split."""
        has_ties = (self.numeric.distinct < self.ranks.size).any()
        if self.as_given or (self.numeric.width > 1 and not has_ties):
            return self.numbers
        scores = normal_scores(self.numeric.below.T, own_rng(self.seed, f"ties {self.name}"))
        return scores + rank_noise_correction(scores)

    @lazy
    def is_continuous(self) -> bool:
        """Whether `continuous` has no atom, on which a density could grow without bound."""
        ordered = np.sort(self.continuous[: tuning.MANY_ROWS], axis=0)
        run = math.isqrt(len(ordered))
        return bool((ordered[run:] > ordered[:-run]).all())

    @lazy
    def indicators(self) -> list[Floats]:
        """For each label, those of its largest classes. Of two classes, one says it all."""
        labels = self.ranks.select(self.ranks.is_label)
        most = np.where(labels.distinct == 2, 1, tuning.MOST_INDICATORS)
        return [one_hot(*column) for column in zip(labels.below, most, strict=True)]

    @lazy
    def features(self) -> Floats:
        """A model's inputs: `numbers`, and then the standardised `indicators`."""
        if not self.indicators:
            return self.numbers
        return np.hstack([self.numbers, standardized(np.hstack(self.indicators))])

    @lazy
    def owners(self) -> Ints:
        """The position of the column that each of the `features` comes from."""
        labels = self.ranks.positions[self.ranks.is_label]
        widths = [block.shape[1] for block in self.indicators]
        return np.concatenate([self.numeric.positions, labels.repeat(widths)])

    @lazy
    def white(self) -> Floats:
        return self.features @ whitener(self.features, tuning.THINNEST_INPUT)

    @lazy
    def radius(self) -> Floats:
        """The normal score of the Mahalanobis distance, which shows a scale that columns share.

        It has no column unless there are two numeric ones.
        """
        if self.numeric.width < 2:
            return np.empty((self.ranks.size, 0))
        squares = (self.white**2).sum(axis=1, keepdims=True)
        return normal_scores(squares, own_rng(self.seed, f"radius {self.name}"))

    @lazy
    def columns(self) -> Columns:
        """For nearest neighbours."""
        ranks, is_label = self.ranks, self.ranks.has_classes
        values = ranks.below.T.astype(np.float64)
        values[:, ~is_label] = self.continuous[:, ~is_label[~ranks.is_label]]
        return Columns(values, ("",) * self.width, tuple(is_label.tolist()))

    def notable(self, weights: Floats, owners: Ints | None = None) -> set[int]:
        """The positions of the columns whose features have much weight in a projection."""
        totals = np.sqrt(np.bincount(self.owners if owners is None else owners, weights**2))
        return set(np.flatnonzero(totals > tuning.NOTABLE_WEIGHT * totals.max()).tolist())
