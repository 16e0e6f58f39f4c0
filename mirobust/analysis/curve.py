"""How the informative columns' total is shared out among them, in the order of their entry.

The regression tells each column's share, and the estimator how much there is to share: after the
first column, after the last, and in between where the two disagree.
"""

from itertools import pairwise

import numpy as np

from mirobust.analysis.roles import MOST_ESTIMATED, Roles, z_of
from mirobust.arrays import Floats
from mirobust.data.labels import classes_of
from mirobust.estimators.readable import entropy_of

_LEAST_SHARE = 0.5  # Of the regression's gain, if its test has shown as much.
_MOST_ANCHORS = 3
_NOTABLE = 0.1  # Of the total.


def least_gains(roles: Roles, modelled: Floats) -> Floats:
    """What each column's test has shown, which a low estimate must not take from it."""
    sample = roles.sample
    shown = np.log1p(z_of(roles.p_values[roles.informative]) ** 2 / sample.size) / 2
    least = np.minimum(shown, _LEAST_SHARE * modelled)
    # Least squares does not know that a target of few values has only so much to tell.
    entropy = entropy_of(tuple(classes_of(sample.y.values.T)[1] / sample.size))
    return least * _LEAST_SHARE * entropy / max(least.sum(), _LEAST_SHARE * entropy, 1e-12)


def shared_out(roles: Roles, modelled: Floats, least: Floats, total: float, first: float) -> Floats:
    """Gains that add up to `total`. `first` is the first column's value, or NaN if unknown."""
    totals = {0: 0.0, len(modelled): max(total, least.sum())}
    ends = np.cumsum([len(entry) for entry in roles.entries]).tolist()

    def inside(start: int, stop: int) -> list[int]:
        return [end for end in ends if start < end < stop]

    def anchor(start: int, end: int, stop: int, value: float) -> None:
        low, high = totals[start] + least[start:end].sum(), totals[stop] - least[end:stop].sum()
        totals[end] = min(max(value, low), high)

    def misfit(run: tuple[int, int]) -> float:
        gap = totals[run[1]] - totals[run[0]] - modelled[slice(*run)].sum()
        return abs(gap) * bool(inside(*run))

    if 1 in inside(0, len(modelled)):
        first = roles.estimate(roles.informative[:1]).value if np.isnan(first) else first
        anchor(0, 1, len(modelled), first)
    for _ in range(_MOST_ANCHORS if 1 < len(modelled) <= MOST_ESTIMATED else 0):
        start, stop = run = max(pairwise(sorted(totals)), key=misfit)
        if misfit(run) <= max(_NOTABLE * total, 2 * (roles.everything.stderr or 0)):
            break
        end = (within := inside(*run))[len(within) // 2]
        anchor(start, end, stop, roles.estimate(roles.informative[:end]).value)

    gains, above = least.copy(), modelled - least
    for start, stop in pairwise(sorted(totals)):
        spare = totals[stop] - totals[start] - least[start:stop].sum()
        gains[start:stop] += max(spare, 0) * above[start:stop] / above[start:stop].sum()
    return gains
