"""Gradient-boosted trees (Friedman 2001), for steps, interactions and mixed columns."""

from typing import Any

import numpy as np

from mirobust.arrays import Floats
from mirobust.data.labels import numbered
from mirobust.estimators.robust import tuning
from mirobust.estimators.robust.predictors.coding import coded_in_stack, out_of_fold_codes
from mirobust.estimators.robust.predictors.validation import can_predict, may_pay, screened
from mirobust.estimators.robust.search import Search
from mirobust.estimators.robust.target import Prediction
from mirobust.inference.folds import Fold, folds_of
from mirobust.threads import serial_sklearn

_BINS = 128
_PATIENCE = 8


def boosted_trees(search: Search) -> list[Prediction] | None:
    """The first fold sets the number of trees, and shows whether the others are worth fitting."""
    if not can_predict(search) or search.size < tuning.TREE_ROWS:
        return None
    if search.target.is_label and len(search.target.shares) > tuning.MOST_TREE_CLASSES:
        return None
    first, *others = search.prediction_folds
    predicted, trees, columns = _fit(search, first, None)
    if not may_pay(predicted, search):
        return None
    rest = [_fit(search, fold, trees)[0] for fold in others]
    return [Prediction(np.vstack([predicted, *rest]), "boosted trees", columns)]


def _fit(search: Search, fold: Fold, trees: int | None) -> tuple[Floats, int, set[int]]:
    target, (held_out, training) = search.target, fold
    places = screened(search, training, tuning.MOST_TREE_COLUMNS)
    x = search.x.ranks.select(places)
    is_category = x.is_label & (x.distinct > 2) & (x.distinct <= tuning.MOST_LEVELS * 2)
    # Bins of the ranks spare the library its own binning.
    table = np.floor(x.quantiles * _BINS).T
    for at in np.flatnonzero(x.distinct <= _BINS):
        table[:, at] = numbered(x.below[at])[1]
    table = np.hstack([table, *_codes(search, fold)])
    settings: dict[str, Any] = {
        "learning_rate": tuning.TREE_RATE,
        "max_iter": trees or tuning.MOST_TREES,
        "max_leaf_nodes": int(np.clip(np.sqrt(len(training)) / tuning.ROOT_ROWS_PER_LEAF, 4, 31)),
        "min_samples_leaf": tuning.LEAF_ROWS,
        "l2_regularization": 1.0,
        "categorical_features": np.flatnonzero(is_category) if is_category.any() else None,
        "early_stopping": not trees,
        "n_iter_no_change": _PATIENCE,
        "random_state": 0,
    }
    y = target.classes if target.is_label else target.response[:, 0]
    seen = held_out[np.isin(y[held_out], y[training])] if target.is_label else held_out
    if not len(seen) or np.ptp(y[training]) == 0:
        return np.zeros_like(target.response[held_out]), 1, set()
    checked = {} if trees else {"X_val": table[seen[:5000]], "y_val": y[seen[:5000]]}
    with serial_sklearn():
        from sklearn import ensemble

        if target.is_label:
            model = ensemble.HistGradientBoostingClassifier(**settings)
            model.fit(table[training], y[training], **checked)
            predicted = np.zeros_like(target.response[held_out])
            shares = np.bincount(y[training])[model.classes_] / len(training)
            predicted[:, model.classes_] = np.log(
                model.predict_proba(table[held_out]) / shares + 1e-6
            )
        else:
            model = ensemble.HistGradientBoostingRegressor(**settings)
            predicted = model.fit(table[training], y[training], **checked).predict(table[held_out])
            predicted = predicted[:, None]
    return predicted, max(model.n_iter_ - _PATIENCE // 2, 1), set(x.positions.tolist())


def _codes(search: Search, fold: Fold) -> list[Floats]:
    """The target codings that the stack uses, cross-fitted within the fold."""
    x, (_, training) = search.x.ranks, fold
    inner = [
        Fold(training[held_out], training[rest])
        for held_out, rest in folds_of(len(training), tuning.PREDICTION_FOLDS, len(training))
    ]
    found = []
    for at in coded_in_stack(search):
        found.append(np.zeros_like(search.target.response))
        codes = out_of_fold_codes(x.below[[at]], search.target, [fold, *inner])
        found[-1][np.concatenate(fold)] = np.round(codes * 20)  # Few values are quick to bin.
    return found
