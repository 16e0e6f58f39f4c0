"""Rows that were recorded more than once, told apart from rows that agree by chance."""

import numpy as np

from mirobust.arrays import Flags, Floats, Ints
from mirobust.data.dataset import Dataset
from mirobust.seeds import scrambled

_FEWEST_VALUES = 16  # Fewer are classes, whatever their type.
_FINE = 0.8  # A column with this many values for each distinct row all but identifies the row.
_NOTABLY_FEWER = 0.98
_SLACK = 10  # Records that tie in one column are more alike than those merely next to each other.
_EQUAL_STEPS = 0.03  # Of continuous values, 0.5% of successive gaps agree to 1%.


def rows_without_repeats(data: Dataset) -> Ints | None:
    """The rows to keep so that each observation counts once, or None if that is all of them.

    Codes, counts and rounded values repeat by nature, and so does an atom such as (0, 0) among
    continuous values. Those repeats carry the distribution, and stay.
    """
    points, distinct, _ = data.profile
    if max(distinct) == data.size:
        return None
    numeric = [c for c, is_label in enumerate(data.is_label) if not is_label]
    if all(distinct[c] < _FEWEST_VALUES for c in numeric):
        return None
    # Hashes find the repeats with one sort. Adding zero turns -0.0 into 0.0.
    bits = (points.values + 0.0).view(np.uint64)
    keys = scrambled(bits + scrambled(np.arange(len(bits)))[:, None]).sum(axis=0)
    _, firsts, copies = np.unique(keys, return_index=True, return_counts=True)
    usual = np.sort(copies)[len(copies) // 2]
    if copies.max() == 1 or 4 * usual**2 > len(copies):
        return None
    kept = copies // np.gcd.reduce(copies)  # Undoes a table that was appended to itself.
    is_fine = np.array([distinct[c] >= _FINE * len(copies) for c in numeric])
    records = points.values.take(firsts, axis=1)[numeric]
    if is_fine.any() and not _agree_by_chance(records, is_fine, kept.sum() - len(kept)):
        is_atom = copies > usual * (4 + np.log(len(copies)) / 2)
        kept = np.where(is_atom, np.ceil(copies / copies[~is_atom].mean()), 1)
    if kept.sum() == data.size:
        return None
    by_class = np.argsort(keys, kind="stable")
    nth_copy = np.arange(data.size) - np.repeat(np.cumsum(copies) - copies, copies)
    return np.sort(by_class[nth_copy < np.repeat(kept, copies)])


def may_repeat(copies: Ints, distinct: Ints) -> Flags:
    """Where `rows_without_repeats` might drop many rows, for many tables at once.

    `copies` tells for each table how often each row occurs, and `distinct` how many values its
    finest column has.
    """
    records = (1 / copies).sum(axis=1)
    found = (distinct >= _FINE * records) & (records < _NOTABLY_FEWER * copies.shape[1])
    has_no_single = copies.min(axis=1) > 1
    found[has_no_single] |= np.gcd.reduce(copies[has_no_single], axis=1) > 1
    return found & (distinct >= _FEWEST_VALUES)


def _agree_by_chance(records: Floats, is_fine: Flags, surplus: int) -> bool:
    """Whether `surplus` rows could agree in full, judged by how many distinct `records` nearly do.

    Either a fine column ties in enough records that differ elsewhere, or its values crowd a grid,
    like flight numbers, and the other numbers are often alike in records next to each other on it.
    """
    levels = np.array([np.unique(column, return_inverse=True)[1] for column in records])
    fine = np.flatnonzero(is_fine)
    grid = next((c for c in fine if _is_on_grid(records[c])), None)
    pivot = fine[levels[fine].max(axis=1).argmax()] if grid is None else grid
    steps = np.abs(np.diff(levels[:, levels[pivot].argsort(kind="stable")]))
    tied, others = np.sum(steps[pivot] == 0), np.delete(steps, pivot, axis=0).max(axis=0, initial=0)
    if surplus <= _SLACK * tied * np.mean(others == 0):
        return True
    # A second fine column must follow the first. Coarse ones need only agree now and then.
    return grid is not None and bool(np.mean(others <= 2) >= (0.5 if len(fine) > 1 else 0.02))


def _is_on_grid(column: Floats) -> bool:
    """Whether successive gaps are often equal, which a smooth map of the grid leaves true."""
    gaps = np.diff(np.unique(column) / 2)
    equal = np.count_nonzero(np.abs(np.diff(gaps)) < gaps[1:] / 100)
    return bool(equal >= max(_EQUAL_STEPS * len(gaps), 4))
