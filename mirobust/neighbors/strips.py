"""Nearest neighbours in the plane.

The plane is cut into vertical strips a few radii wide, each sorted by height. A query walks
up and down its own strip, then the strips beside it while they are near enough to matter.
"""

from typing import NamedTuple

import numpy as np

from mirobust.arrays import Floats, Ints
from mirobust.compiled import inner, kernel
from mirobust.neighbors.instructions import larger, smaller
from mirobust.neighbors.shortlist import insert

_BATCH = 128


class Strips(NamedTuple):
    x: Floats
    y: Floats
    rows: Ints
    """The row of the point at each position."""
    edges: Ints
    """Strip s holds positions edges[s] to edges[s + 1], and the same ranks of x."""
    ordered_x: Floats


def cut_strips(values: Floats, order: Ints, ordered: Floats, k: int) -> Strips:
    size = values.shape[1]
    x, y, rows = np.empty(size), np.empty(size), np.empty(size, np.uint32)
    edges = np.empty(size + 1, np.int64)
    count = fill_strips(values, order, ordered, 0, 1, k, x, y, rows, edges)
    return Strips(x, y, rows, edges[: count + 1], ordered[0])


@kernel
def fill_strips(
    values: Floats,
    order: Ints,
    ordered: Floats,
    across: int,
    up: int,
    k: int,
    x: Floats,
    y: Floats,
    rows: Ints,
    edges: Ints,
) -> int:
    """Cut the plane of two columns, and return the number of strips."""
    size = len(x)
    for rank in range(size):
        y[rank] = values[up, order[across, rank]]
    strip_of = np.empty(size, np.uint32)
    free = np.empty(size, np.uint32)
    count = start = 0
    while start < size:
        # Successive points whose heights differ by less than the strip's width number about as
        # many as a square of that width holds. This finds the right width at any scale.
        stop, close = start + 8, 0
        while close < 14 + 2 * k and stop < size:
            stop = min(stop + (stop - start) // 2, size)
            width = ordered[across, stop - 1] - ordered[across, start]
            heights, close = y[start:stop], 0
            for i in range(len(heights) - 1):
                close += abs(heights[i + 1] - heights[i]) < width
        stop = min(stop, size)
        for row in order[across, start:stop]:
            strip_of[row] = count
        edges[count] = free[count] = start
        count, start = count + 1, stop
    edges[count] = size
    # Random reads get loops of their own, in which the processor can overlap them.
    for rank in range(size):
        x[rank] = strip_of[order[up, rank]]
    for rank in range(size):
        strip = np.uint32(x[rank])
        position = free[strip]
        free[strip] += 1
        y[position], rows[position] = ordered[up, rank], order[up, rank]
    for position in range(size):
        x[position] = values[across, rows[position]]
    return count


@kernel
def search_strips(
    strips: Strips, k: int, first: int, last: int, radii: Floats, indices: Ints
) -> None:
    """Find the neighbours of the points at positions first to last. `indices` may be (N, 0)."""
    x, y, rows, edges, ordered_x = strips
    reach = k + 7
    nearest, nearest_at = np.empty((k + 1, _BATCH)), np.empty((k + 1, _BATCH), np.int64)
    shortlist, shortlist_at = np.empty((1, k)), np.empty((1, k), np.int64)
    own = 0
    for batch in range(first, last, _BATCH):
        batch_stop = min(batch + _BATCH, last)
        _search_adjacent(x, y, batch, batch_stop, reach, nearest, nearest_at, indices.shape[1] > 0)
        for query in range(batch, batch_stop):
            lane = np.uint64(query - batch)
            for place in range(k):
                shortlist[0, place] = nearest[place, lane]
                shortlist_at[0, place] = nearest_at[place, lane]
            while edges[own + 1] <= query:
                own += 1
            at_x, at_y, radius = x[query], y[query], shortlist[0, k - 1]
            start, stop = edges[own], edges[own + 1]
            down, up = query - reach - 1, query + reach + 1
            left = right = own
            while True:
                for at, end, step in ((up, stop, 1), (down, start - 1, -1)):
                    while (end - at) * step > 0 and abs(y[np.uint64(at)] - at_y) < radius:
                        j = np.uint64(at)
                        distance = larger(abs(x[j] - at_x), abs(y[j] - at_y))
                        if distance < radius and abs(at - query) > reach:
                            radius = insert(shortlist, shortlist_at, 0, distance, at)
                        at += step

                left_gap = at_x - ordered_x[edges[left] - 1] if left > 0 else np.inf
                has_right = edges[right + 1] < len(x)
                right_gap = ordered_x[edges[right + 1]] - at_x if has_right else np.inf
                if left_gap >= radius and right_gap >= radius:
                    break
                leftward = left_gap < right_gap
                left, right = left - leftward, right + 1 - leftward
                strip = left if leftward else right
                start, stop = edges[strip], edges[strip + 1]
                up = _first_at_least(y, start, stop, at_y)
                down = up - 1
            row = rows[query]
            radii[row] = radius
            for place in range(indices.shape[1]):
                indices[row, place] = rows[np.uint64(shortlist_at[0, place])]


@inner
def _search_adjacent(
    x: Floats,
    y: Floats,
    start: int,
    stop: int,
    reach: int,
    nearest: Floats,
    nearest_at: Ints,
    track: bool,
) -> None:
    """Sort the points within `reach` positions of each query into its column of `nearest`.

    Most neighbours are there, and a batch of queries takes them in vector steps, free of
    branches. The last row carries each newcomer past the others.
    """
    k = len(nearest) - 1
    for place in range(k):
        for i in range(_BATCH):
            nearest[place, i] = np.inf
    carried, carried_at = nearest[k], nearest_at[k]
    for turn in range(2 * reach):
        offset = turn - reach + (turn >= reach)
        for i in range(_BATCH):
            carried[i], carried_at[i] = np.inf, start + offset + i
        first = min(max(start, -offset), stop)
        last = max(min(stop, len(x) - offset), first)
        these_x, those_x = x[first:last], x[first + offset : last + offset]
        these_y, those_y = y[first:last], y[first + offset : last + offset]
        measured = carried[first - start :]
        for i in range(last - first):
            measured[i] = larger(abs(those_x[i] - these_x[i]), abs(those_y[i] - these_y[i]))
        for place in range(min(turn + 1, k)):
            held, held_at = nearest[place], nearest_at[place]
            for i in range(len(held) * track):
                new_at, old_at = carried_at[i], held_at[i]
                swap = (new_at ^ old_at) * (carried[i] < held[i])
                held_at[i], carried_at[i] = old_at ^ swap, new_at ^ swap
            for i in range(len(held)):
                held[i], carried[i] = smaller(held[i], carried[i]), larger(held[i], carried[i])


@inner
def _first_at_least(ordered: Floats, start: int, stop: int, value: float) -> int:
    length = stop - start
    while length > 1:
        half = length // 2
        start += half * (ordered[np.uint64(start + half - 1)] < value)
        length -= half
    return start + (ordered[np.uint64(start)] < value)
