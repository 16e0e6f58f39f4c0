"""KSG, which fits any shape and sharp edges, in few dimensions."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from mirobust.arrays import Floats, Ints
from mirobust.data.columns import Columns
from mirobust.data.dataset import Dataset
from mirobust.data.labels import classes_of
from mirobust.estimators.ksg import row_terms
from mirobust.estimators.robust import tuning
from mirobust.estimators.robust.search import Search, View
from mirobust.estimators.robust.selection import Kind, Measurement
from mirobust.inference.folds import equal_runs
from mirobust.inference.pointwise import z_scores
from mirobust.threads import map_threads


class Rung(NamedTuple):
    """What KSG finds with k neighbours, in those questions that still need it."""

    k: int
    questions: Ints
    terms: Floats
    bias: Floats


def ksg(view: View, search: Search) -> Iterator[Measurement]:
    x, y = view.parts[0]
    numeric = (x.is_label + y.is_label).count(False)
    against_labels = all(x.is_label) or all(y.is_label)
    if not 0 < numeric <= tuning.NEIGHBOR_COLUMNS * (2 if against_labels else 1):
        return
    classes, sizes = classes_of(x.join(y).values.T[list(x.is_label + y.is_label)])
    most = int(most_neighbors(np.median(sizes[classes]), len(x), search.settings.k))
    best = search.progress.best
    is_rivalled = best and best.kind is Kind.PARAMETRIC and not search.x.as_given
    rival = np.array([best.value if best and is_rivalled else -np.inf])

    def terms_at(k: int, _: Ints) -> Floats | None:
        tried = map_threads(partial(_terms, k=k), view.parts)
        usable = [terms for terms in tried if terms is not None]
        return np.concatenate(usable)[None] if len(usable) == len(tried) else None

    for k, _, terms, bias in ladder(terms_at, most, len(x), rival, is_pair=search.is_pair):
        description = f"KSG (k={k}) on {view.description}"
        yield Measurement(terms[0], Kind.FLEXIBLE, description, view.columns, float(bias[0]))


def most_neighbors(class_size: Any, size: int, limit: int) -> Ints:
    """They must be a small share of their class, but in a small sample k=1 is too noisy."""
    share = np.asarray(class_size, np.intp) // tuning.ROWS_PER_NEIGHBOR
    return np.minimum(np.maximum(share, 3 if size < tuning.FEW_ROWS else 1), limit)


def ladder(
    terms_at: Callable[[int, Ints], Floats | None],
    most: int,
    size: int,
    rivals: Floats,
    *,
    is_pair: bool,
) -> Iterator[Rung]:
    """Ever fewer neighbours, which is noisier but resolves more, while that pays.

    It serves many questions at once, each with the value of a density model as its rival.
    `terms_at(k, questions)` has a row of terms for each, and `size` rows are searched together.
    """
    questions, before = np.arange(len(rivals)), None
    for k in sorted({most, min(most, 3), 1}, reverse=True):
        if not len(questions) or (terms := terms_at(k, questions)) is None:
            continue
        values, is_clear = terms.mean(axis=1), z_scores(terms) > tuning.CLEAR
        bias = tuning.KSG_BIAS * values.clip(0, 1)
        if size < tuning.FEW_ROWS and k == 1:  # Ranks lie on a grid, which shows near the ceiling.
            bias += np.minimum(np.exp(values) / size, tuning.GRID_BIAS)
        if before is None:
            yield Rung(k, questions, terms, bias)
        elif is_clear.any():
            yield Rung(k, questions[is_clear], terms[is_clear], bias[is_clear])
        # Far below its ceiling only a sharp edge is left to resolve, which a density would miss.
        pays = values >= np.minimum(rivals[questions] + bias, np.log(size / k) / 2)
        pays &= before is None or z_scores(terms - before) > tuning.MARGIN
        # A fast oscillation can be finer than this many neighbours.
        goes_on = np.where(is_clear, pays, is_pair and k > 3)
        questions, before = questions[goes_on], terms[goes_on]


def with_shared_noise(terms: Floats) -> Floats:
    """Spread as widely as their mean's error needs, since neighbours share their noise."""
    values = terms.mean(axis=-1, keepdims=True)
    return values + tuning.KSG_SHARED_NOISE * (terms - values)


def ksg_of_leading(view: View, search: Search) -> Iterator[Measurement]:
    """On the first column of each side, and then on the first two. A single column stays whole.

    It waits for clear dependence, or else so many tries would find luck in independent data.
    """
    if not search.is_clear or len(view.parts[0][0]) < tuning.ROWS_PER_NEIGHBOR:
        return
    whole = search.y.columns if search.y.width == 1 else None
    runs = equal_runs(search.size, len(view.parts))
    for count in range(1, view.parts[0][0].width + 1):
        parts = [
            (x.select(range(count)), whole.rows(run) if whole else y.select(range(count)))
            for (x, y), run in zip(view.parts, runs, strict=True)
        ]
        yield from ksg(View(parts, f"the leading {view.description}", view.columns), search)


def _terms(part: tuple[Columns, Columns], k: int) -> Floats | None:
    data = Dataset(*part)
    if any(data.x.is_label) and any(data.y.is_label):
        # Short of neighbours in the joint classes, it would count only the rows that agree.
        classes, sizes = classes_of(data.values[list(data.is_label)])
        if (sizes[classes] <= k).mean() > tuning.RARE_SHARE:
            return None
    return with_shared_noise(np.nan_to_num(row_terms(data, k)))
