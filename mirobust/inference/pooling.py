"""An estimator for independent, unweighted rows, made right for dependent and weighted ones.

It runs on subsets of the rows that are such a sample, and their pointwise terms are pooled. So
folds and neighbours never meet rows that are too close, whatever the estimator does inside.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mirobust.arrays import Floats, Ints
from mirobust.data.dataset import Dataset
from mirobust.errors import MirobustError
from mirobust.inference.dependence import Dependence
from mirobust.inference.pointwise import standard_error
from mirobust.threads import map_threads

# From a dataset, and whether a quick form will do, to a term for each row. Their mean is the value.
Statistic = Callable[[Dataset, bool], Floats]

FEWEST_ROWS = 30
_SUBSETS = 8
SURROGATES = 4
_HARMLESS_NATS, _HARMLESS_SHARE = 0.01, 0.05
_KEPT_SHARE = 0.7  # Of the real dependence. Less is a loss that noise does not explain.
_CAPPED_WEIGHT = 0.02  # A share of the total. Weighting the terms makes up for it, to first order.


class Pooled(NamedTuple):
    value: float
    stderr: float
    step: int
    """Each subset has one row in this many."""
    chance: float
    """What unrelated rows read at that step. It has been subtracted."""
    naive: float
    """What the quick statistic reads on all the rows, as if they were independent."""
    pointwise: Floats
    """A term for every row, with the value as their mean."""


class Subsets:
    """Rows a step apart, each kept with a chance in proportion to its weight."""

    def __init__(self, data: Dataset) -> None:
        self.data, self.chances, self.excess = data, None, np.ones(data.size)
        if data.weights is not None:
            # Without a cap, one heavy row would make every subset tiny.
            falling = np.sort(data.weights)[::-1]
            above = np.cumsum(falling) - falling * np.arange(1, data.size + 1)
            cap = falling[above <= _CAPPED_WEIGHT * falling.sum()][-1]
            self.chances = np.minimum(data.weights / cap, 1)
            self.excess = np.maximum(data.weights / cap, 1)
        self.size = data.size if self.chances is None else int(self.chances.sum())
        if self.chances is not None and self.size < FEWEST_ROWS:
            raise MirobustError(
                f"The weights are so uneven that they leave about {self.size} effective rows, "
                f"and {FEWEST_ROWS} are needed."
            )

    def count(self, step: int) -> int:
        """How many subsets it takes to use nearly all that the rows can tell."""
        spacing = step * self.data.size / self.size
        return min(int(np.ceil(spacing)), _SUBSETS if self.size >= 200 * step else 2 * _SUBSETS)

    def rows(self, step: int, number: int = 0) -> Ints:
        size, rng = self.data.size, self.data.rng(f"subsets {step}")
        turn = number % self.count(step) / self.count(step)
        # One gap in four is a row longer, so that the step cannot keep to one phase of a cycle.
        gaps = step + (step > 1) * (rng.random(size // step + 1) < 0.25)
        rows = np.cumsum(gaps) - gaps[0] + int(turn * step)
        rows = rows[rows < size]
        if self.chances is None:
            return rows
        # Systematic sampling: over the subsets, each row is drawn as often as its weight says.
        return rows[(rng.random(size)[rows] + turn) % 1 < self.chances[rows]]

    def of(self, data: Dataset, step: int, number: int = 0) -> Dataset:
        rows = self.rows(step, number)
        return Dataset(data.x.rows(rows), data.y.rows(rows), data.given.rows(rows), data.seed)


def pooled(data: Dataset, dependence: Dependence | None, statistic: Statistic) -> Pooled:
    """The mean term over the subsets, less what surrogates read, with an error from the blocks."""
    subsets = Subsets(data)
    step, null, naive = _step(subsets, dependence, statistic) if dependence else (1, np.zeros(1), 0)
    numbers = range(subsets.count(step))
    terms = np.concatenate(
        map_threads(lambda n: statistic(subsets.of(data, step, n), False), numbers)
    )
    rows = np.concatenate([subsets.rows(step, number) for number in numbers])
    shares = subsets.excess[rows] / subsets.excess[rows].sum()
    value = shares @ terms
    # Each row's influence. A row or a block counts once, in however many subsets it is.
    pointwise = value + data.size * np.bincount(rows, shares * (terms - value), data.size)
    # Near independence the terms vanish, yet one parameter leaves a variance of 1/2N².
    error = np.sqrt(block_error(pointwise, dependence) ** 2 + null.var() + 0.5 / subsets.size**2)
    chance = float(null.mean())
    return Pooled(float(value - chance), float(error), step, chance, naive, pointwise - chance)


def block_error(pointwise: Floats, dependence: Dependence | None) -> float:
    """The standard error of a mean of terms: from the sums of blocks, unless rows give more.

    It also serves the difference of two estimates' terms on the same rows.
    """
    error = standard_error(pointwise)
    if dependence is None:
        return error
    sums = np.bincount(dependence.blocks, pointwise - pointwise.mean())
    return max(error, float(np.sqrt(sums @ sums * len(sums) / (len(sums) - 1)) / len(pointwise)))


def chance_values(
    subsets: Subsets,
    dependence: Dependence,
    statistic: Callable[[Dataset], float],
    step: int,
    numbers: range,
    harmless: float = -np.inf,
) -> Floats:
    """What the statistic reads where x and y are unrelated, and each keeps its own memory.

    What the strata tell is taken off, unless the mean is `harmless` even so.
    """
    rngs = {number: subsets.data.rng(f"surrogate {step} {number}") for number in numbers}

    def readings(parted: Callable[[Dataset, np.random.Generator], Dataset]) -> Floats:
        def reading(number: int) -> float:
            return statistic(subsets.of(parted(subsets.data, rngs[number]), step, number))

        return np.array(map_threads(reading, numbers))

    found = readings(dependence.shifted)
    if dependence.strata is None or found.mean() <= harmless:
        return found
    return found - readings(dependence.shuffled)


def harmless_chance(value: Any) -> Any:
    """What surrogates may read, and have subtracted, before rows must go."""
    return np.maximum(_HARMLESS_NATS, _HARMLESS_SHARE * value)


def _step(
    subsets: Subsets, dependence: Dependence, statistic: Statistic
) -> tuple[int, Floats, float]:
    """The least step at which surrogates read about 0, and fresh readings of them there.

    It stops sooner if fewer rows would lose more of the real dependence than chance adds.
    """

    def null(step: int, numbers: range, quick: bool, harmless: float = -np.inf) -> Floats:
        return chance_values(
            subsets, dependence, lambda d: statistic(d, quick).mean(), step, numbers, harmless
        )

    def value(step: int) -> float:
        numbers = range(min(subsets.count(step), SURROGATES))
        return float(
            np.mean([statistic(subsets.of(subsets.data, step, n), True).mean() for n in numbers])
        )

    step, reading = 1, (naive := value(1))
    while True:
        harmless = harmless_chance(reading)
        chance = null(step, range(SURROGATES), True, harmless).mean()
        if chance <= harmless and null(step, range(2), False, 2 * harmless).mean() <= 2 * harmless:
            if step == 1:
                return 1, np.zeros(1), naive
            break
        if dependence.may_be_time:
            dependence = dependence._replace(strata=None)
        wider = max(2 * step, 3)
        if subsets.size < FEWEST_ROWS * wider:
            break
        # Where x and y start anew at the same rows, surrogates show only half of what chance adds.
        if (thinner := value(wider)) < _KEPT_SHARE * (reading - 2 * chance):
            break
        step, reading = wider, thinner
    return step, null(step, range(SURROGATES, SURROGATES + _SUBSETS), False), naive
