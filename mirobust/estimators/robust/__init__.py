"""The default estimator: the best of several lower bounds, each taken in a small view of the ranks.

docs/robust.md explains the method.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from mirobust.errors import MirobustError
from mirobust.estimators.gaussian import label_entropy
from mirobust.estimators.problem import Fit, Problem
from mirobust.estimators.robust import search
from mirobust.estimators.robust.groups import related_groups
from mirobust.estimators.robust.ranks import Column, arranged, rank_column, without_copies
from mirobust.estimators.robust.search import Reading, is_clear
from mirobust.estimators.robust.views import Side
from mirobust.threads import serial_blas

FEWEST_ROWS = 10


def robust(problem: Problem) -> Fit:
    """Unmoved by units, increasing maps, copies and noise columns. It needs no tuning."""
    if problem.size < FEWEST_ROWS:
        raise MirobustError(f"Method 'robust' needs {FEWEST_ROWS} rows, and there are {problem.size}.")
    x, y, z = (_ranked(problem, side) for side in problem.positions)
    with serial_blas():
        found = _given(x, y, z, problem) if z else _between(x, y, problem)
    used = found.columns if is_clear(found.scores) else set()
    x_names, y_names = (
        tuple(problem.names[c] for c in side if c in used) for side in problem.positions[:2]
    )
    value = min(found.value, label_entropy(problem))
    return Fit(value, scores=found.scores, view=found.view, x_columns=x_names, y_columns=y_names)


def _ranked(problem: Problem, side: Sequence[int]) -> list[Column]:
    columns = (rank_column(problem.profile, c, problem.is_label[c]) for c in side)
    return without_copies([column for column in columns if len(column.counts) > 1])


def _given(x: list[Column], y: list[Column], z: list[Column], problem: Problem) -> Reading:
    """I(x; y | z) = I(x, z; y) − I(z; y), with the narrower side as y, or each in turn."""
    differences = []
    for source, target in ((x, y), (y, x)):
        if len(target) <= len(source):
            more = _between(without_copies(z + source), target, problem)
            gain = more.scores - _between(z, target, problem).scores
            # z alone is also a view of x and z together, so a clear loss is no loss.
            differences.append(more._replace(scores=gain - gain.mean() * is_clear(-gain)))
    scores = np.mean([reading.scores for reading in differences], axis=0)
    views = " and ".join(sorted({reading.view for reading in differences}))
    columns = set[int]().union(*(reading.columns for reading in differences))
    return Reading(scores, f"{views}, less what the given columns tell alone", columns)


def _between(x: list[Column], y: list[Column], problem: Problem, *, split: bool = True) -> Reading:
    rng = problem.rng("robust")
    wide, narrow, rows = arranged(x, y, rng)
    best = None
    groups = related_groups(wide, narrow) if split and len(wide) > 1 else []
    if groups and sum(map(len, groups[0])) < len(x + y):
        best = _sum([_between(*group, problem, split=False) for group in groups])
    best = reduce(search.better, search.readings(Side(wide, rng), Side(narrow, rng), rng), best)
    assert best is not None
    scores = np.empty(problem.size)
    scores[rows] = best.scores
    return best._replace(scores=scores)


def _sum(readings: list[Reading]) -> Reading:
    views = "; ".join(dict.fromkeys(reading.view for reading in readings))
    return Reading(
        np.sum([reading.scores for reading in readings], axis=0),
        views if len(readings) == 1 else f"the sum over {len(readings)} independent groups: {views}",
        set[int]().union(*(reading.columns for reading in readings)),
    )
