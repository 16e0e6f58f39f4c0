"""The default estimator: the best of several lower bounds, each taken in a small view of the ranks.

docs/robust.md explains the method.
"""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from mirobust.errors import MirobustError
from mirobust.estimators.gaussian import label_entropy
from mirobust.estimators.problem import Fit, Problem
from mirobust.estimators.robust.groups import related_groups
from mirobust.estimators.robust.ranks import Column, arranged, rank_column, without_copies
from mirobust.estimators.robust.reading import Reading, better, is_clear, standard_error, total
from mirobust.estimators.robust.search import NETWORK, readings
from mirobust.estimators.robust.views import Side
from mirobust.threads import serial_blas

FEWEST_ROWS = 10
_BEYOND_CHANCE = 1.5  # In 1/√N: five times the spread of KSG (k=10) on independent columns.
_ROWS_PER_COLUMN = 20


def robust(problem: Problem) -> Fit:
    """Unmoved by units, increasing maps, copies and noise columns. It needs no tuning."""
    if problem.size < FEWEST_ROWS:
        raise MirobustError(
            f"Method 'robust' needs {FEWEST_ROWS} rows, and there are {problem.size}."
        )
    x, y, z = (_ranked(problem, side) for side in problem.positions)
    with serial_blas():
        found = _given(x, y, z, problem) if z else _between(x, y, problem)
    is_real = is_clear(found.scores) or found.value > _BEYOND_CHANCE / np.sqrt(problem.size)
    used = found.columns if is_real else set()
    x_names, y_names = (
        tuple(problem.names[c] for c in side if c in used) for side in problem.positions[:2]
    )
    value = min(found.value, label_entropy(problem))
    notes = tuple(_notes(found, len(x + y + z), problem.size))
    ceiling = value if found.at_ceiling else np.inf
    return Fit(value, ceiling, notes, standard_error(found.scores), found.view, x_names, y_names)


def _notes(found: Reading, width: int, size: int) -> Iterator[str]:
    if width > 2 and size < _ROWS_PER_COLUMN * width:
        yield f"{size:,} rows are few for {width:,} columns, so some dependence may be missed."
    elif NETWORK in found.view:
        yield "No simple view holds this dependence, so the value is likely to be somewhat low."


def _ranked(problem: Problem, side: Sequence[int]) -> list[Column]:
    return without_copies([rank_column(problem.profile, c, problem.is_label[c]) for c in side])


def _given(x: list[Column], y: list[Column], z: list[Column], problem: Problem) -> Reading:
    """I(x; y | z) = I(x, z; y) − I(z; y), with the narrower side as y, or each in turn."""
    x, y = (without_copies(z + side)[len(z) :] for side in (x, y))
    if not (x and y):
        return Reading(np.zeros(problem.size), "one side only repeats the given columns", set())
    differences = []
    for source, target in ((x, y), (y, x)):
        if len(target) <= len(source):
            more = _between(z + source, target, problem)
            gain = more.scores - _between(z, target, problem).scores
            # z alone is also a view of x and z together, so a clear loss is no loss.
            differences.append(more._replace(scores=gain - gain.mean() * is_clear(-gain)))
    scores = np.mean([reading.scores for reading in differences], axis=0)
    views = " and ".join(sorted({reading.view for reading in differences}))
    columns = set[int]().union(*(reading.columns for reading in differences))
    view = f"{views}, less what the given columns tell alone"
    return Reading(scores, view, columns, at_ceiling=any(r.at_ceiling for r in differences))


def _between(x: list[Column], y: list[Column], problem: Problem, *, split: bool = True) -> Reading:
    rng = problem.rng("robust")
    wide, narrow, rows = arranged(x, y, rng)
    summed = None
    groups = related_groups(wide, narrow) if split and len(wide) > 1 else []
    if groups and sum(map(len, groups[0])) < len(x + y):
        summed = total([_between(*group, problem, split=False) for group in groups])
        summed = summed._replace(scores=summed.scores[rows])
    rivals = readings(Side(wide, rng), Side(narrow, rng), rng)
    best = reduce(better, rivals, summed or next(rivals))
    scores = np.empty(problem.size)
    scores[rows] = best.scores
    is_sum = summed is not None and best.view == summed.view
    at_ceiling = best.at_ceiling if is_sum else _is_at_ceiling(best.value, wide, narrow)
    return best._replace(scores=scores, at_ceiling=at_ceiling)


def _is_at_ceiling(value: float, wide: list[Column], narrow: list[Column]) -> bool:
    """Ranks resolve 1/N along one column, and only 1/√N along a combination of columns."""
    size = len(wide[0].levels)
    if any(all(len(c.counts) < size / 10 for c in side) for side in (wide, narrow)):
        return False
    one_column, combined = np.log(size) - 2.2, len(narrow) * (np.log(size) / 2 - 0.5)
    return value > max(min(one_column, combined if len(wide) > 1 else np.inf), 1)
