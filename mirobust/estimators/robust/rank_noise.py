"""Learning each column's monotone map more exactly than its ranks give it.

A normal score is off by about 1/√N, along a random curve of its own for each column. That is
harmless, unless the information lies in a combination of columns which is as thin as the error.
"""

from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtri

from mirobust.arrays import Floats
from mirobust.estimators.robust import tuning

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_FEWEST_KNOTS = 8  # Fewer cannot follow the curve.
_ROUNDS = 6


def rank_noise_correction(scores: Floats) -> Floats | float:
    """For each column, the small function of it that makes all the most nearly normal together.

    It is the posterior mode under the Brownian bridge that an empirical distribution function
    follows (Donsker 1952). It looks at one side only, so it adds no information about the other.
    """
    size, width = scores.shape
    in_all = min(tuning.NOISE_KNOTS, size // tuning.ROWS_PER_KNOT)
    count = min(in_all // max(width, 1), tuning.NOISE_KNOTS // 5)
    if width < 2 or count < _FEWEST_KNOTS:
        return 0.0
    sample = scores[: tuning.MOST_TRAINING_ROWS]
    if np.linalg.eigvalsh(_moments(sample))[0] > min(tuning.THIN_IN_ROWS / size, 0.05):
        return 0.0
    knots = np.linspace(-1, 1, count) * -ndtri(1 / size)
    hats = _hat_functions(sample, knots)
    # A shift or a stretch of a column changes nothing, and must not be mistaken for a gain. So the
    # basis is the hats less those parts, and its moments follow from theirs, which are sparse.
    owner, own = np.repeat(np.arange(width), count), np.arange(width * count)
    lines = np.column_stack([sample, np.ones(len(sample))])
    among, crossed = _moments(lines), hats.T @ lines / len(sample)
    parts = np.zeros_like(crossed)
    parts[own, owner], parts[:, -1] = crossed[own, owner], crossed[:, -1]
    with_lines = crossed - parts @ among
    overlaps = (hats.T @ hats).toarray() / len(sample) - parts @ crossed.T - with_lines @ parts.T
    with_scores = with_lines[:, :width]

    # The bridge's log-density is minus half its mean squared slope.
    step, middles = knots[1] - knots[0], (knots[1:] + knots[:-1]) / 2
    shares = np.exp(-(middles**2) / 2) / np.sqrt(2 * np.pi) * step
    slopes = np.diff(np.eye(count), axis=0) / step
    bridge = slopes.T * shares @ slopes * size / len(sample) + 1e-9 * np.eye(count)

    prior, heights = np.kron(np.eye(width), bridge), np.zeros((width * count, width))
    for _ in range(_ROUNDS):
        shift = heights.T @ with_scores
        moved = among[:width, :width] + shift + shift.T + heights.T @ overlaps @ heights
        precision = np.linalg.inv(moved + 1e-7 * np.eye(width))
        system = overlaps * precision.repeat(count, axis=0).repeat(count, axis=1) + prior
        heights[own, owner] = -np.linalg.solve(system, (with_scores * precision[owner]).sum(axis=1))
    each = heights[own, owner].reshape(width, count)
    curves = np.array([np.interp(s, knots, h) for s, h in zip(scores.T, each, strict=True)]).T
    removed = heights.T @ parts
    return curves - removed[:, -1] - scores * removed.diagonal()


def _hat_functions(table: Floats, knots: Floats) -> "csr_array":
    """For each row, the hat function of each of some evenly spaced knots in each column."""
    from scipy.sparse import csr_array

    (size, width), places = table.shape, (table - knots[0]) / (knots[1] - knots[0])
    below = np.floor(places).clip(0, len(knots) - 2).astype(np.int32)
    near = np.stack([below, below + 1], axis=2)
    values = np.maximum(1 - np.abs(places[..., None] - near), 0)
    near += np.arange(width, dtype=np.int32)[:, None] * len(knots)
    starts = np.arange(size + 1, dtype=np.int32) * 2 * width
    return csr_array((values.ravel(), near.ravel(), starts), (size, width * len(knots)))


def _moments(table: Floats) -> Floats:
    return table.T @ table / len(table)
