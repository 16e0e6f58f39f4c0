"""Rows that are merely sorted, or laid out by a design, told apart from a series in time."""

from typing import NamedTuple

import numpy as np

from mirobust.arrays import Flags, Floats, Ints
from mirobust.data.columns import Columns
from mirobust.data.dataset import Dataset
from mirobust.data.labels import classes_of
from mirobust.inference.serial import autocorrelations, is_serial, signals

_MOST_CLASSES = 10  # More runs of rows that are alike are rather subjects than classes.
_SMALLEST_STRATUM = 5
_EDGE_ROWS = 15
_RHYTHM = 0.65  # An autocorrelation. Classes that take turns, 2.7 deviations apart, give less.
_JUDGED_RUNS = 1000
_REGULAR = 0.85  # A share of the runs. A missing row spoils one or two of them.
_CLEAR = 4.0  # In standard errors.


class Order(NamedTuple):
    """What explains the order of the rows, short of time."""

    is_key: Flags
    """For each column of x and y, whether it is sorted or repeats a fixed pattern."""
    strata: Ints | None
    """The classes of the keys."""
    bins: Ints | None
    """Short runs of rows, if a key has too many values to make classes. Or else the strata."""
    may_be_time: bool
    """Whether numbers, such as years, have a part in making the strata."""


def order_of(data: Dataset) -> Order:
    """The columns by which the rows are sorted or laid out, and the strata that those make."""
    values = data.values
    keys = np.array([*map(is_key, values, data.is_label)])
    strata: Ints = np.zeros(data.size, dtype=np.intp)
    is_fine = has_numbers = False
    # Labels first: of countries and years, only one can make the strata.
    for at in sorted(np.flatnonzero(keys), key=lambda at: not data.is_label[at]):
        classes, sizes = classes_of(np.array([strata, values[at]]))
        if sizes.mean() < _SMALLEST_STRATUM:
            is_fine = True
        elif classes.max() > strata.max():
            strata, has_numbers = classes, has_numbers or not data.is_label[at]
    found = strata if strata.any() else None
    runs = np.arange(data.size) // np.clip(data.size // 100, 8, 30)
    bins = classes_of(np.array([strata, runs]))[0] if is_fine else found
    return Order(keys[: data.x.width + data.y.width], found, bins, has_numbers)


def class_strata(*sides: Columns) -> Ints | None:
    """The classes of the first column whose few values each make one run of rows, if any does."""
    for side in sides:
        changes = side.values[1:] != side.values[:-1]
        counts = changes.sum(axis=0)
        for at in np.flatnonzero((counts > 0) & (counts < _MOST_CLASSES)):
            if len(np.unique(side.values[:, at])) > counts[at]:
                return np.r_[0, np.cumsum(changes[:, at])]
    return None


def is_key(column: Floats, is_label: bool) -> bool:
    """Whether it is sorted, as a whole or in parts, or repeats a fixed pattern."""
    rises, falls = column[1:] > column[:-1], column[1:] < column[:-1]
    if not (rises.any() and falls.any()):
        return True
    if _is_sorted_in_parts(np.diff(column / 2)):
        return True
    starts = np.r_[True, rises | falls]
    runs = starts.sum()
    if (is_label or runs <= _MOST_CLASSES) and len(np.unique(column[starts])) == runs:
        return True  # Each class is one run.
    firsts = np.flatnonzero(starts)[:_JUDGED_RUNS]
    has_classes = is_label or len(np.unique(column[firsts])) <= _MOST_CLASSES
    if has_classes and _takes_turns(column[firsts], np.diff(firsts)):
        return True
    text = column.tobytes()
    period = text.find(text[: len(column) // 2 * 8], 8)
    return 0 < period <= len(text) / 3 and text[period:] == text[:-period]


def _takes_turns(classes: Floats, lengths: Ints) -> bool:
    """Whether each class nearly always keeps one length of run and one successor.

    That is a fixed pattern from which some rows are missing.
    """
    habits, counts = np.unique([classes[:-1], lengths, classes[1:]], axis=1, return_counts=True)
    usual = np.maximum.reduceat(counts, np.unique(habits[0], return_index=True)[1])
    return bool(usual.min() >= 3 and usual.sum() >= _REGULAR * len(lengths))


def _is_sorted_in_parts(steps: Floats) -> bool:
    """Small steps all one way, and now and then a leap back. A trend falls back in small steps."""
    few, many = sorted((steps[steps > 0], -steps[steps < 0]), key=len)
    return len(few) <= len(many) / 10 and np.quantile(few, 0.1) > 5 * np.median(many)


def is_sorted_by_unseen_class(x: Columns, y: Columns) -> bool:
    """Whether a few runs of rows explain the order, and x and y jump at the start of the same one.

    Unrelated series would not change their level at the very same row.
    """
    sides = [_slowest(signals(side)) for side in (x, y)]
    cuts = _change_points(np.hstack(sides))
    if not 0 < len(cuts) < _MOST_CLASSES:
        return False
    runs = np.searchsorted(cuts, np.arange(len(x)), side="right")
    # Within the runs, only a drift or a rhythm counts: cases and controls may well take turns.
    within = [signals(side, runs) for side in (x, y)]
    if min(np.abs(autocorrelations(series, 5)[1:]).max() for series in within) > _RHYTHM:
        return False
    slowest = (autocorrelations(_slowest(series), 5)[1:] for series in within)
    drifts = [max(found[0].mean(), found.mean()) for found in slowest]
    is_shared = any(all(_jumps_at(side, cut) for side in sides) for cut in cuts)
    return is_shared and min(drifts) < max(0.15, 2 / np.sqrt(len(x)))


def _slowest(series: Floats) -> Floats:
    return series[:, np.argsort(-(series[1:] * series[:-1]).sum(axis=0))[:2]]


def _change_points(series: Floats) -> list[int]:
    """Where the mean changes, by binary segmentation of the cumulative sums."""
    cuts: list[int] = []
    waiting = [(0, len(series))]
    while waiting and len(cuts) < _MOST_CLASSES:
        start, stop = waiting.pop()
        part = series[start:stop] - series[start:stop].mean(axis=0)
        left = np.arange(1, len(part))[:, None]
        squares = part.cumsum(axis=0)[:-1] ** 2 * len(part) / (left * left[::-1])
        scores = squares / (part.var(axis=0) + 1e-9)
        if len(part) > _EDGE_ROWS and scores.max() > _CLEAR**2:
            cuts.append(cut := start + 1 + int(scores.sum(axis=1).argmax()))
            waiting += [(start, cut), (cut, stop)]
    return sorted(cuts)


def _jumps_at(series: Floats, cut: int) -> bool:
    before, after = series[max(cut - _EDGE_ROWS, 0) : cut], series[cut : cut + _EDGE_ROWS]
    variance = before.var(axis=0) / len(before) + after.var(axis=0) / len(after)
    jump = after.mean(axis=0) - before.mean(axis=0)
    return min(len(before), len(after)) > 4 and bool((jump**2 > _CLEAR**2 * variance).any())


def are_serial(x: Columns, y: Columns, order: Order) -> bool:
    """Whether both sides depend on earlier rows in a way that the order does not explain."""
    for side, keys in zip((x, y), np.split(order.is_key, [x.width]), strict=True):
        free = side.select(np.flatnonzero(~keys).tolist())
        if not free.width or not is_serial(signals(free, order.bins)):
            return False
    return not is_sorted_by_unseen_class(x, y)
