"""The order of each column, several times faster than `argsort` on large ones.

NumPy sorts integers with vector instructions. So each value's leading bits and its row go into
one integer, and the few values that agree in those bits are put in order afterwards.
"""

import numpy as np

from mirobust.arrays import Floats, Ints
from mirobust.compiled import kernel


def sort_columns(values: Floats, order: Ints, ordered: Floats) -> None:
    """Fill `order` and `ordered` for values of shape (d, N)."""
    row_mask = np.uint64(2 ** values.shape[1].bit_length() - 1)
    keys = ordered.view(np.int64)
    _pack(values.view(np.int64), row_mask, keys)
    keys.sort()
    if not _unpack(values, keys, row_mask, order, ordered):
        order[:] = values.argsort()
        ordered[:] = np.take_along_axis(values, order, axis=1)


@kernel
def _pack(bits: Ints, row_mask: np.uint64, keys: Ints) -> None:
    for c in range(len(bits)):
        for row in range(bits.shape[1]):
            # Negative floats run backwards as integers, so all but their sign is flipped.
            rising = bits[c, row] ^ ((bits[c, row] >> 63) & (2**63 - 1))
            keys[c, row] = rising & ~np.int64(row_mask) | row


@kernel
def _unpack(values: Floats, keys: Ints, row_mask: np.uint64, order: Ints, ordered: Floats) -> bool:
    """False if too many values share their leading bits, as beside a large offset."""
    size = values.shape[1]
    for c in range(len(values)):
        rows, ascending, moves = order[c], ordered[c], 0
        for rank in range(size):
            rows[rank] = keys[c, rank] & np.int64(row_mask)
        for rank in range(size):
            ascending[rank] = values[c, rows[rank]]
        for rank in range(1, size):
            at = rank
            while at > 0 and ascending[at - 1] > ascending[at]:
                ascending[at - 1], ascending[at] = ascending[at], ascending[at - 1]
                rows[at - 1], rows[at] = rows[at], rows[at - 1]
                at -= 1
            moves += rank - at
            if moves > 4 * size:
                return False
    return True


@kernel
def count_ties(order: Ints, ordered: Floats, below: Ints, tied: Ints, distinct: Ints) -> None:
    width, size = order.shape
    for c in range(width):
        start = 0
        for stop in range(1, size + 1):
            if stop == size or ordered[c, stop] != ordered[c, start]:
                for place in range(start, stop):
                    below[c, order[c, place]], tied[c, order[c, place]] = start, stop - start
                distinct[c] += 1
                start = stop
