"""Target coding (Micci-Barreca 2001): a value's shrunken mean of the target.

It serves labels with many classes, and numbers whose values repeat, which may be codes.
"""

import numpy as np

from mirobust.arrays import Floats, Ints
from mirobust.data.labels import numbered
from mirobust.estimators.robust import tuning
from mirobust.estimators.robust.predictors.validation import can_predict
from mirobust.estimators.robust.search import Search
from mirobust.estimators.robust.target import Prediction, Target
from mirobust.inference.folds import Fold

_PRIOR_ROWS = np.geomspace(0.03, 300, 9)


def target_coding(search: Search) -> list[Prediction] | None:
    """Of the two columns that gain most, and of all together."""
    x, places = search.x.ranks, code_like(search)
    if not (len(places) and can_predict(search)):
        return None
    folds = search.folds(tuning.FINE_FOLDS) if search.is_pair else search.fine_folds

    def coded(chosen: Ints) -> Prediction:
        values = out_of_fold_codes(x.below[chosen], search.target, folds)
        return Prediction(values, "target coding", set(x.positions[chosen].tolist()), target_coding)

    alone = sorted(map(coded, places[:, None]), key=lambda p: -p.values.var(axis=0).sum())
    return [*alone[:2], coded(places)] if len(places) > 1 else alone


def code_like(search: Search) -> Ints:
    """The places in x of the columns with the most values, among those whose values repeat.

    Other models follow a column of few values through its indicators or a curve.
    """
    x = search.x.ranks
    is_many = x.distinct > (0 if search.is_pair else tuning.MOST_LEVELS)
    places = np.flatnonzero(is_many & (x.distinct <= search.size / np.where(x.is_label, 1, 2)))
    return places[np.lexsort((-x.distinct[places], ~x.is_label[places]))][: tuning.MOST_CODED]


def coded_in_stack(search: Search) -> list[int]:
    """The places in x of the columns whose coding has weight in the stack."""
    used = [p.columns for p, _ in search.progress.stack if p.model is target_coding]
    return [int(at) for at in code_like(search) if {search.x.ranks.positions[at]} in used]


def out_of_fold_codes(columns: Ints, target: Target, folds: list[Fold]) -> Floats:
    """The sum of some columns' codings: naive Bayes for classes, and backfitting for a number."""
    levels = [numbered(column)[1] for column in columns]
    predicted = []
    for held_out, training in folds:
        if target.is_label:
            tables = [_log_ratios(column, target, training) for column in levels]
        else:
            tables = _backfitted(levels, target.response[training, 0], training)
        predicted.append(sum(t[c[held_out]] for t, c in zip(tables, levels, strict=True)))
    return np.vstack(predicted)


def _log_ratios(levels: Ints, target: Target, training: Ints) -> Floats:
    """For each level and class. The prior's weight in rows is chosen by leaving one row out."""
    count, width = levels.max() + 1, len(target.shares)
    own, classes = levels[training], target.classes[training]
    sizes = np.bincount(own, minlength=count)
    shares = (np.bincount(classes, minlength=width) + 0.5) / (len(own) + width / 2)
    table = np.bincount(own * width + classes, minlength=count * width).reshape(count, width)
    others, rest = (table[own, classes] - 1) / shares[classes], sizes[own] - 1
    prior = max(_PRIOR_ROWS, key=lambda a: np.log((others + a) / (rest + a)).sum())
    return np.log((table / shares + prior) / (sizes[:, None] + prior))


def _backfitted(columns: list[Ints], y: Floats, training: Ints) -> list[Floats]:
    """For each column, the shrunken mean at each level of what the other columns leave of y."""
    left, effects = y - y.mean(), [np.zeros(levels.max() + 1) for levels in columns]
    for _ in range(min(len(columns), tuning.BACKFITTING_ROUNDS)):
        for levels, effect in zip(columns, effects, strict=True):
            own = levels[training]
            left += effect[own]
            sizes, sums, squares = (np.bincount(own, w, len(effect)) for w in (None, left, left**2))
            # The squared errors of each row's prediction by the others, summed over its level.
            share = 1 / (np.maximum(sizes, 1) - 1 + _PRIOR_ROWS[:, None])
            errors = (1 + share) ** 2 * squares - share * (2 + (2 - sizes) * share) * sums**2
            effect[:] = sums / (sizes + _PRIOR_ROWS[errors.sum(axis=1).argmin()])
            left -= effect[own]
    return [effect[:, None] for effect in effects]
