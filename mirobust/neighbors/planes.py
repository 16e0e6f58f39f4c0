"""KSG's counts for many pairs of columns in one call, since a small pair takes less than a call."""

import numpy as np

from mirobust.arrays import Floats, Ints
from mirobust.compiled import kernel
from mirobust.neighbors.intervals import rank_intervals
from mirobust.neighbors.points import Points
from mirobust.neighbors.strips import Strips, fill_strips, search_strips


def count_in_planes(points: Points, first: Ints, second: Ints, k: int) -> Ints:
    """Along each column of each pair, how many other rows are closer than a row's k-th neighbour.

    The pairs are given by the positions of their columns, and the shape is (2, pairs, N).
    """
    counts = np.empty((2, len(first), points.size), np.uint32)
    _count_in_planes(*points, np.column_stack([first, second]), k, counts)
    return counts


def count_on_lines(points: Points, columns: Ints, classes: Ints, k: int) -> Ints:
    """Along each column, how many other rows are closer than a row's k-th neighbour in its class.

    `classes` has a row for each of `columns`, numbered below N. A class of k rows or fewer offers
    its farthest.
    """
    counts = np.empty(classes.shape, np.uint32)
    _count_on_lines(points.order, points.ordered, columns, classes, k, counts)
    return counts


@kernel
def _count_in_planes(
    values: Floats, order: Ints, ordered: Floats, pairs: Ints, k: int, counts: Ints
) -> None:
    size = values.shape[1]
    x, y, radii = np.empty(size), np.empty(size), np.empty(size)
    rows, edges = np.empty(size, np.uint32), np.empty(size + 1, np.int64)
    unlisted = np.empty((size, 0), np.uint32)
    first = len(rows[:0])  # A literal 0 would compile the search anew.
    for at in range(len(pairs)):
        a, b = pairs[at, 0], pairs[at, 1]
        count = fill_strips(values, order, ordered, a, b, k, x, y, rows, edges)
        strips = Strips(x, y, rows, edges[: count + 1], ordered[a])
        search_strips(strips, k, first, size, radii, unlisted)
        rank_intervals(ordered[a], order[a], radii, counts[0, at], rows[:0])
        rank_intervals(ordered[b], order[b], radii, counts[1, at], rows[:0])


@kernel
def _count_on_lines(
    order: Ints, ordered: Floats, columns: Ints, classes: Ints, k: int, counts: Ints
) -> None:
    size = order.shape[1]
    line, radii, rows = np.empty(size), np.empty(size), np.empty(size, np.uint32)
    for at in range(len(columns)):
        column, own, ends = columns[at], classes[at], np.zeros(size + 1, np.int64)
        for row in range(size):
            ends[own[row] + 1] += 1
        for name in range(size):
            ends[name + 1] += ends[name]
        for rank in range(size):  # Each class becomes a sorted run, and its start moves to its end.
            row = order[column, rank]
            rows[ends[own[row]]], line[ends[own[row]]] = row, ordered[column, rank]
            ends[own[row]] += 1
        start = 0
        while start < size:
            low, stop = start, ends[own[rows[start]]]
            reach = min(k, stop - start - 1)
            for place in range(start, stop):  # The neighbours are a window, which only moves on.
                here = line[place]
                while low + reach + 1 < stop and line[low + reach + 1] - here < here - line[low]:
                    low += 1
                radii[rows[place]] = max(here - line[low], line[low + reach] - here)
            start = stop
        rank_intervals(ordered[column], order[column], radii, counts[at], rows[:0])
