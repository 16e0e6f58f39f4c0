"""Which points lie in each query's box of ranks, a block at a time.

For each column, a table holds the bit set of a block's first j points. Two look-ups then give
the points within an interval, and an AND over the columns gives those within the box. Counting
takes the set's size; a neighbour search measures the few points in it.
"""

import numpy as np

from mirobust.columns import Floats, Ints
from mirobust.compiled import inner, kernel
from mirobust.neighbors.blocks import BLOCK, Blocks
from mirobust.neighbors.instructions import bit_count, larger
from mirobust.neighbors.shortlist import insert

_WORDS = BLOCK // 64


@inner
def _home(block: int, k: int, size: int) -> tuple[int, int]:
    """The whole blocks around one in which its queries look first: well over k points."""
    margin = 4 * k // BLOCK * BLOCK
    start, stop = max(block * BLOCK - margin, 0), min((block + 1) * BLOCK + margin, size)
    return (max(start - BLOCK, 0) if stop - start < BLOCK else start), stop


@kernel
def search_home(values: Floats, first: int, last: int, distances: Floats, indices: Ints) -> None:
    """Start the shortlists of blocks first to last by brute force over the points around them."""
    dimension, size = values.shape
    k = distances.shape[1]
    scratch = np.empty(2 * BLOCK + 8 * k)
    for block in range(first, last):
        start, stop = _home(block, k, size)
        span = scratch[: stop - start]
        for query in range(block * BLOCK, min((block + 1) * BLOCK, size)):
            for i in range(len(span)):
                span[i] = 0.0
            for c in range(dimension):
                centre, column = values[c, query], values[c, start:stop]
                for i in range(len(span)):
                    span[i] = larger(span[i], abs(column[i] - centre))
            span[query - start] = radius = np.inf
            for place in range(k):
                distances[query, place] = np.inf
            # Points next in order are the likeliest neighbours; meeting them first saves moves.
            pivot = max(query - start - 16, 0)
            for i in range(pivot, len(span)):
                if span[np.uint64(i)] < radius:
                    radius = insert(distances, indices, query, span[np.uint64(i)], start + i)
            for i in range(pivot - 1, -1, -1):
                if span[np.uint64(i)] < radius:
                    radius = insert(distances, indices, query, span[np.uint64(i)], start + i)


@kernel
def sweep_boxes(
    blocks: Blocks,
    low: Ints,
    high: Ints,
    first: int,
    last: int,
    counts: Ints,
    values: Floats,
    distances: Floats,
    indices: Ints,
) -> None:
    """For the queries of blocks first to last, add the points in each box to `counts`.

    Given shortlists (k > 0), offer the points to those instead.
    """
    dimension, size = low.shape
    k = distances.shape[1]
    hull = np.empty((last - first, dimension, 2), np.uint32)
    for group in range(first, last):
        for c in range(dimension):
            least, most = np.uint32(size), np.uint32(0)
            for query in range(group * BLOCK, min((group + 1) * BLOCK, size)):
                least = min(least, low[c, np.uint64(query)])
                most = max(most, high[c, np.uint64(query)])
            hull[group - first, c, 0], hull[group - first, c, 1] = least, most

    floor, ceiling = np.empty(dimension, np.uint32), np.empty(dimension, np.uint32)
    points_below = np.empty((dimension, size + 1), np.uint16)
    prefix_sets = np.empty((dimension, BLOCK + 1, _WORDS), np.uint64)
    touches = np.empty(BLOCK, np.uint32)
    active = np.empty(BLOCK + 1, np.uint32)
    found = np.empty((BLOCK, _WORDS), np.uint64)
    for block in range((size + BLOCK - 1) // BLOCK):
        start, stop = block * BLOCK, min((block + 1) * BLOCK, size)
        for c in range(dimension):
            floor[c], ceiling[c] = blocks.ranks[c, start], blocks.ranks[c, stop - 1] + 1
        tabulated = False
        for group in range(first, last):
            home_start, home_stop = _home(group, k, size)
            skip = k > 0 and home_start <= start < home_stop
            for c in range(dimension):
                skip |= hull[group - first, c, 0] >= ceiling[c]
                skip |= hull[group - first, c, 1] <= floor[c]
            if skip:
                continue
            queries = _touching(low, high, group, floor, ceiling, touches, active)
            if queries and not tabulated:
                _tabulate(blocks, start, stop, points_below, prefix_sets)
                tabulated = True
            for i in range(queries):
                query = active[i]
                w0 = w1 = w2 = w3 = ~np.uint64(0)
                for c in range(dimension):
                    a = points_below[c, max(low[c, query], floor[c])]
                    b = points_below[c, min(high[c, query], ceiling[c])]
                    w0 &= prefix_sets[c, a, 0] ^ prefix_sets[c, b, 0]
                    w1 &= prefix_sets[c, a, 1] ^ prefix_sets[c, b, 1]
                    w2 &= prefix_sets[c, a, 2] ^ prefix_sets[c, b, 2]
                    w3 &= prefix_sets[c, a, 3] ^ prefix_sets[c, b, 3]
                if k == 0:
                    counts[query] += bit_count(w0) + bit_count(w1) + bit_count(w2) + bit_count(w3)
                else:
                    found[i, 0], found[i, 1], found[i, 2], found[i, 3] = w0, w1, w2, w3
            if k > 0:
                _offer(found, active, queries, start, values, distances, indices)


@inner
def _touching(
    low: Ints, high: Ints, group: int, floor: Ints, ceiling: Ints, touches: Ints, active: Ints
) -> int:
    """List in `active` the group's queries whose boxes meet the block's. Returns how many."""
    start = group * BLOCK
    length = min(BLOCK, low.shape[1] - start)
    for i in range(length):
        touches[i] = 1
    for c in range(len(floor)):
        bottom, top = floor[c], ceiling[c]
        for i in range(length):
            query = np.uint64(start + i)
            touches[i] &= np.uint32((low[c, query] < top) & (high[c, query] > bottom))
    count = 0
    for i in range(length):
        active[np.uint64(count)] = start + i
        count += touches[i]
    return count


@inner
def _tabulate(blocks: Blocks, start: int, stop: int, points_below: Ints, prefix_sets: Ints) -> None:
    for c in range(len(points_below)):
        for word in range(_WORDS):
            prefix_sets[c, 0, word] = 0
        filled = np.int64(blocks.ranks[c, start])
        for j in range(stop - start):
            rank, slot = np.int64(blocks.ranks[c, start + j]), blocks.slots[c, start + j]
            for between in range(filled, rank + 1):
                points_below[c, np.uint64(between)] = j
            filled = rank + 1
            for word in range(_WORDS):
                bit = np.uint64(slot // 64 == word) << np.uint64(slot % 64)
                prefix_sets[c, j + 1, word] = prefix_sets[c, j, word] | bit
        points_below[c, filled] = stop - start


@inner
def _offer(
    found: Ints,
    active: Ints,
    queries: int,
    start: int,
    values: Floats,
    distances: Floats,
    indices: Ints,
) -> None:
    one = np.uint64(1)
    for i in range(queries):
        if found[i, 0] | found[i, 1] | found[i, 2] | found[i, 3] == 0:
            continue
        query = active[i]
        radius = distances[query, -1]
        for word in range(_WORDS):
            bits = found[i, word]
            while bits:
                point = np.uint64(start + 64 * word + bit_count(~bits & (bits - one)))
                bits &= bits - one
                distance = 0.0
                for c in range(len(values)):
                    distance = larger(distance, abs(values[c, point] - values[c, query]))
                if distance < radius:
                    radius = insert(distances, indices, query, distance, point)
