"""How the rows depend on each other, and surrogates that keep that but part x from y."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mirobust.arrays import Flags, Ints
from mirobust.data.dataset import Dataset
from mirobust.inference.order import are_serial, order_of
from mirobust.inference.serial import cycle_length, is_serial, memory, signals

_FEWEST_BLOCKS = 12  # Two of their standard errors still cover 93%.
MOST_BLOCKS = 200
_MEMORIES_PER_BLOCK = 4


class Dependence(NamedTuple):
    """Rows in groups, or in a series. Rows of one group must follow each other."""

    blocks: Ints
    """For each row, its group or its stretch of the series. Blocks are nearly independent."""
    is_grouped: bool = False
    strata: Ints | None = None
    """Classes by which a series is sorted. What they tell is real, and surrogates keep it."""
    cycle: int | None = None
    """The row at which y is most like its start again, and so where a turned series is joined."""
    may_be_time: bool = False
    """Whether numbers make the strata, such as years. In a true series, they are no classes."""
    design: Flags | None = None
    """If labels make the strata, the columns of x and y by which the rows are laid out."""

    def shifted(self, data: Dataset, rng: np.random.Generator) -> Dataset:
        """y turned round in time, or taken from another group of a like size and turned there."""
        runs = self.blocks if self.is_grouped else self.strata
        runs = np.zeros(data.size, dtype=np.intp) if runs is None else runs
        members, sizes = np.argsort(runs, kind="stable"), np.bincount(runs)
        starts, partner = np.cumsum(sizes) - sizes, np.arange(len(sizes))
        if self.is_grouped:
            by_size = np.argsort(np.log(sizes) + rng.random(len(sizes)) / 2)
            partner[by_size] = np.roll(by_size, 1)
        if len(sizes) == 1:
            sizes[0] = self.cycle or data.size
        low = 0 if self.is_grouped else 0.1  # A small turn would leave the series together.
        turns = (rng.uniform(low, 1 - low, len(sizes)) * sizes).astype(np.intp)
        own = runs[members]
        places = (np.arange(data.size) - starts[own] + turns[own]) % sizes[partner[own]]
        rows = np.empty_like(members)
        rows[members] = members[starts[partner[own]] + places]
        return replace(data, y=data.y.rows(rows))

    def shuffled(self, data: Dataset, rng: np.random.Generator) -> Dataset:
        """y shuffled within the strata, which leaves what they tell and nothing else."""
        assert self.strata is not None
        rows = np.empty(data.size, dtype=np.intp)
        rows[np.argsort(self.strata, kind="stable")] = np.argsort(
            self.strata + rng.random(data.size)
        )
        return replace(data, y=data.y.rows(rows))


def dependence_of(data: Dataset, recorded: Dataset) -> Dependence | None:
    """None for independent rows. `data` may hold residuals of the `recorded` columns.

    Chance agreement needs a memory on both sides: against independent rows, any series is harmless.
    """
    if data.independent:
        return None
    if data.groups is not None:
        return Dependence(np.unique(data.groups, return_inverse=True)[1], is_grouped=True)
    if not _has_order(data):
        return None
    order = order_of(recorded)
    if not are_serial(data.x, data.y, order):
        return None
    count = np.clip(data.size // (_MEMORIES_PER_BLOCK * memory(data)), _FEWEST_BLOCKS, MOST_BLOCKS)
    blocks, cycle = equal_blocks(data.size, int(count)), cycle_length(data.y)
    design = None if order.strata is None or order.may_be_time else order.is_key
    return Dependence(blocks, False, order.strata, cycle, order.may_be_time, design)


def timeless_parts(data: Dataset, dependence: Dependence) -> Iterator[Dataset]:
    """The question with one side cut down to its design and the columns that have no memory.

    Such a part needs no thinning, and the whole holds at least what it does.
    """
    design = np.zeros(len(data.names), bool) if dependence.design is None else dependence.design
    strata = None if dependence.design is None else dependence.strata
    for name, places in zip("xy", data.positions, strict=False):
        side = data.sides[name]
        kept = [
            at
            for at, place in enumerate(places)
            if design[place] or not is_serial(signals(side.select([at]), strata))
        ]
        cut: dict[str, Any] = {name: side.select(kept)}
        if kept and not dependence_of(part := replace(data, **cut), part):
            yield part


def null_of(data: Dataset) -> Dependence:
    """What surrogates must keep. Where no dependence shows, they still keep the rows' order.

    But not that of a sorted table or a repeating design, in which a turned y would still follow x.
    """
    if found := dependence_of(data, data):
        return found
    if _has_order(data) or order_of(data).is_key.any():
        return Dependence(np.arange(data.size), is_grouped=True)
    return Dependence(equal_blocks(data.size, 1))


def _has_order(data: Dataset) -> bool:
    sides = sorted((data.x, data.y), key=lambda side: side.width)
    return all(is_serial(signals(side)) for side in sides)


def settled(data: Dataset) -> Dataset:
    """The dataset, declared independent if its rows are found to be.

    For an analysis that goes on to drop or mix columns, which may hide the key of a sorted table.
    """
    is_independent = not data.given.width and dependence_of(data, data) is None
    return replace(data, independent=data.independent or is_independent)


def equal_blocks(size: int, count: int) -> Ints:
    return np.arange(size) * min(count, size) // size
