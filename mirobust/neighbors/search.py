"""The two searches, each sent to the kernels that suit its dimension."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mirobust.columns import Floats, Ints
from mirobust.neighbors.blocks import BLOCK, Blocks, cut_blocks
from mirobust.neighbors.boxes import search_home, sweep_boxes
from mirobust.neighbors.intervals import rank_intervals
from mirobust.neighbors.points import ROWS_PER_THREAD, Points
from mirobust.neighbors.strips import cut_strips, search_strips
from mirobust.threads import map_threads, run_ranges


class Neighbors(NamedTuple):
    """Each row's k nearest other rows, nearest first. Both arrays have shape (N, k)."""

    distances: Floats
    indices: Ints


def nearest(points: Points, k: int) -> Neighbors:
    """The k nearest neighbours of every point, for k below the number of points."""
    found = _shortlists(points.size, k)
    if points.dimension <= 2:
        if points.dimension == 1:  # A line is a single strip of no width.
            flat = np.zeros_like(points.values)
            points = Points(
                np.vstack([flat, points.values]),
                np.vstack([points.order, points.order]),
                np.vstack([flat, points.ordered]),
            )
        strips = cut_strips(*points, k)
        run_ranges(
            lambda first, last: search_strips(strips, first, last, *found),
            points.size,
            least=ROWS_PER_THREAD,
        )
        return found

    # A first guess from nearby points bounds each radius; all that can beat it lies in that box.
    blocks = cut_blocks(points)
    values = points.values.take(blocks.rows, axis=1)
    _over_blocks(points, lambda first, last: search_home(values, first, last, *found))
    if points.size > BLOCK:
        _sweep(points, blocks, found.distances[:, -1].copy(), values, found)
    position = np.empty(points.size, np.intp)
    position[blocks.rows] = np.arange(points.size)
    return Neighbors(
        found.distances.take(position, axis=0), blocks.rows[found.indices.take(position, axis=0)]
    )


def count_within(points: Points, radii: Floats) -> Ints:
    """How many other points lie strictly within each point's radius."""
    radii = np.ascontiguousarray(radii)
    if points.dimension == 1:
        low, high = _boxes(points, points.order, radii)
        return high[0] - low[0] - 1
    blocks = cut_blocks(points)
    counts = np.empty(points.size, np.uint32)
    counts[blocks.rows] = _sweep(
        points, blocks, radii[blocks.rows], points.values, _shortlists(0, 0)
    )
    return counts - 1


def _shortlists(size: int, k: int) -> Neighbors:
    return Neighbors(np.empty((size, k)), np.empty((size, k), np.uint32))


def _boxes(points: Points, order: Ints, radii: Floats) -> tuple[Ints, Ints]:
    low, high = np.empty_like(order), np.empty_like(order)
    map_threads(
        lambda c: rank_intervals(points.ordered[c], order[c], radii, low[c], high[c]),
        range(points.dimension),
        worthwhile=points.dimension > 1 and points.size > 2 * ROWS_PER_THREAD,
    )
    return low, high


def _sweep(points: Points, blocks: Blocks, radii: Floats, values: Floats, found: Neighbors) -> Ints:
    low, high = _boxes(points, blocks.order, radii)
    counts = np.zeros(points.size, np.uint32)
    _over_blocks(
        points,
        lambda first, last: sweep_boxes(blocks, low, high, first, last, counts, values, *found),
    )
    return counts


def _over_blocks(points: Points, kernel: Callable[[int, int], None]) -> None:
    run_ranges(kernel, -(-points.size // BLOCK), least=2)
