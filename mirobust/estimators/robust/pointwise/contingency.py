"""The information in a table of counts."""

from collections.abc import Iterator

import numpy as np

from mirobust.arrays import Flags, Floats, Ints
from mirobust.compiled import kernel
from mirobust.data.labels import classes_of
from mirobust.estimators.counting import digamma, digamma_plus_one
from mirobust.estimators.robust import tuning
from mirobust.estimators.robust.pointwise.infonce import hedged
from mirobust.estimators.robust.ranks import Ranks
from mirobust.estimators.robust.search import Search
from mirobust.estimators.robust.selection import Kind, Measurement

_PRIOR_STEPS = np.linspace(0, 1, 20)[:, None]  # On a log scale, from 0.01 to 10·N.


def repeating_classes(side: Ranks) -> Ints | None:
    """Each row's combination of values, numbered, unless they hardly repeat."""
    if side.distinct.max() > side.size / 2:
        return None
    for columns in (side.below[:16], side.below)[: 1 + (side.width > 16)]:  # A quick look first.
        classes, sizes = classes_of(columns)
        if len(sizes) > side.size / 2:
            return None
    return classes


def combinations(search: Search) -> list[Ints] | None:
    y = repeating_classes(search.y.ranks)
    x = None if y is None else repeating_classes(search.x.ranks)
    return None if x is None or y is None else [y, x]


def contingency(classes: list[Ints], search: Search) -> Iterator[Measurement]:
    y, x = (side[None] for side in classes)
    terms, is_sparse = contingency_terms(x, y)
    kind = Kind.PREDICTIVE if is_sparse[0] else Kind.PARAMETRIC
    yield Measurement(terms[0], kind, "the counts of each combination", search.columns)


def contingency_terms(x: Ints, y: Ints) -> tuple[Floats, Flags]:
    """ψ(n_xy) + ψ(N) − ψ(n_x) − ψ(n_y) (Grassberger 1988), or leave-one-out if cells are sparse.

    x and y have a row for each question, with classes numbered below N. The flags tell the sparse.
    """
    size, (in_x, in_y, in_cell) = x.shape[1], others_alike(x, y)
    terms = digamma_plus_one(in_cell, size) + digamma(size)
    terms -= digamma_plus_one(in_x, size) + digamma_plus_one(in_y, size)
    is_sparse = (in_cell == 0).mean(axis=1) > tuning.RARE_SHARE / 2
    for at in np.flatnonzero(is_sparse):
        cells = classes_of(np.array([y[at], x[at]]))[0]
        both = _left_out(x[at], y[at], cells), _left_out(y[at], x[at], cells)
        terms[at] = hedged(max(both, key=np.mean))
    return terms, is_sparse


def others_alike(x: Ints, y: Ints) -> Ints:
    """How many other rows share each row's class of x, of y, and of both, as a first axis."""
    others = np.empty((3, *x.shape), np.intp)
    _count_others(x.astype(np.intp), y.astype(np.intp), *others)
    return others


@kernel
def _count_others(x: Ints, y: Ints, in_x: Ints, in_y: Ints, in_cell: Ints) -> None:
    size = x.shape[1]
    rows = np.empty(size, np.intp)
    for q in range(len(x)):
        of_x, of_y = np.zeros(size, np.intp), np.zeros(size, np.intp)
        for row in range(size):
            of_x[x[q, row]] += 1
            of_y[y[q, row]] += 1
        ends, total = np.empty(size, np.intp), 0
        for name in range(size):
            ends[name], total = total, total + of_x[name]
        for row in range(size):
            in_x[q, row], in_y[q, row] = of_x[x[q, row]] - 1, of_y[y[q, row]] - 1
            rows[ends[x[q, row]]] = row
            ends[x[q, row]] += 1
        within, start = np.zeros(size, np.intp), 0
        while start < size:
            members = rows[start : ends[x[q, rows[start]]]]
            for row in members:
                within[y[q, row]] += 1
            for row in members:
                in_cell[q, row] = within[y[q, row]] - 1
            for row in members:
                within[y[q, row]] = 0
            start += len(members)


def _left_out(x: Ints, y: Ints, cells: Ints) -> Floats:
    """log q(y|x)/p(y), with q from the other rows by absolute discounting (Ney et al. 1994).

    q(y|x) = [(n_xy − δ)⁺ + (α + Σ min(n_xy′, δ))·p(y)] / (n_x + α), at the best δ and α.
    """
    sizes = np.bincount(cells)
    first = np.empty(len(sizes), np.intp)
    first[cells] = np.arange(len(cells))
    x, in_x, in_y = x[first], np.bincount(x)[x[first]] - 1, np.bincount(y)[y[first]] - 1
    share = np.maximum(in_y, 1) / (len(cells) - 1)
    priors = 0.01 * (1000 * len(cells)) ** _PRIOR_STEPS

    def at_best_prior(discount: float) -> Floats:
        taken, own = np.minimum(sizes, discount), np.minimum(sizes - 1, discount)
        weight = (sizes - 1 - own) / share + np.bincount(x, taken)[x] - taken + own
        tried = np.log((weight + priors) / (in_x + priors))
        return tried[(tried @ sizes).argmax()]

    return max(map(at_best_prior, (0, 0.5, 1, 2, 4, 8)), key=sizes.dot)[cells]
