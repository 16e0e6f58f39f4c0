"""Ridge regression (Hoerl and Kennard 1970), on the columns or on a smooth curve in each."""

import math

import numpy as np

from mirobust.arrays import Floats, Ints
from mirobust.estimators.cca import whitener
from mirobust.estimators.robust import tuning
from mirobust.estimators.robust.predictors.validation import can_predict, out_of_fold
from mirobust.estimators.robust.regression import Ridge, additive_basis
from mirobust.estimators.robust.search import Search
from mirobust.estimators.robust.target import Prediction, Target
from mirobust.inference.folds import Fold
from mirobust.threads import map_threads


def linear(search: Search) -> list[Prediction] | None:
    if search.is_pair or not can_predict(search):
        return None
    return _ridge(search, search.x.features, search.x.owners, "a ridge regression")


def additive(search: Search) -> list[Prediction] | None:
    if search.is_pair or not can_predict(search) or not (basis := additive_basis(search.x)):
        return None
    return _ridge(search, *basis, "an additive model", adaptive=True)


def quadratic(search: Search) -> list[Prediction] | None:
    """With the product of every two columns, a model that holds however they are mixed."""
    x = search.x
    most = min(tuning.MOST_BASIS, search.size // 4, tuning.MOST_CELLS // search.size)
    if not (can_predict(search) and 1 < math.comb(x.numeric.width + 1, 2) <= most):
        return None
    first, second = np.triu_indices(x.numeric.width)
    # Whitened, so that no mixing changes how much a product is shrunk.
    white = x.numbers @ whitener(x.numbers, tuning.THINNEST_INPUT)
    products = white[:, first] * white[:, second] / np.where(first == second, 2**0.5, 1)
    owners = np.append(x.owners, x.numeric.positions[first])
    return _ridge(search, np.hstack([x.features, products]), owners, "a quadratic model")


def _ridge(
    search: Search, features: Floats, owners: Ints, name: str, *, adaptive: bool = False
) -> list[Prediction]:
    groups, folds = owners if adaptive else None, search.fine_folds
    width, size = features.shape[1], len(folds[0].training)
    most = max(int(tuning.RIDGE_WORK / width**2), 2000)
    # Where a fold trains on all the others, it can add up their products, each taken once.
    is_shared = width <= size <= min(most, tuning.MOST_TRAINING_ROWS - 1)
    shared = _fold_products(features, folds) if is_shared else {}

    def learner(fold: Fold) -> tuple[Floats, Floats]:
        own = Fold(fold.held_out, fold.training[:most])
        return ridge_fold(features, own, search.target, groups, shared.get(fold.held_out[0]))

    values, weights = out_of_fold(learner, folds)
    return [Prediction(values, name, search.x.notable(weights, owners))]


def _fold_products(features: Floats, folds: list[Fold]) -> dict[int, Floats]:
    """x′x of each fold's training rows, by its first held-out row."""
    held_out = map_threads(lambda fold: (x := features[fold.held_out]).T @ x, folds)
    whole, found = sum(held_out), dict[int, Floats]()
    for fold, own in zip(folds, held_out, strict=True):
        spare = np.delete(features, np.concatenate(fold), axis=0)  # A row that evens out the folds
        found[fold.held_out[0]] = whole - own - spare.T @ spare
    return found


def ridge_fold(
    features: Floats,
    fold: Fold,
    target: Target,
    groups: Ints | None = None,
    products: Floats | None = None,
) -> tuple[Floats, Floats]:
    """The held-out rows' predictions, and each feature's weight.

    With `groups`, a second fit shrinks each group of features by how little it gave the first.
    `products` is x′x of the training rows, if that is known.
    """
    x, y = features[fold.training], target.response[fold.training]
    x_mean, y_mean, scales = x.mean(axis=0), y.mean(axis=0), np.ones(x.shape[1])
    x -= x_mean
    scatter = None if products is None else products - len(x) * np.outer(x_mean, x_mean)
    fit = Ridge(x, y - y_mean, scatter)
    # Each degree of freedom costs 1/2N nats, so few leave nothing to save.
    if groups is not None and fit.kept.sum() > 2 * tuning.PROGRESS * len(x):
        scales = np.sqrt(np.bincount(groups, (fit.weights**2).sum(axis=1)))[groups]
        scatter = None if fit.scatter is None else fit.scatter * np.outer(scales, scales)
        fit = Ridge(x * scales, y - y_mean, scatter)
    weights = fit.weights * scales[:, None]
    fitted = (features[fold.held_out] - x_mean) @ weights + y_mean
    if target.is_label:
        fitted = target.discriminants(fitted, fit.left_out() + y_mean, fold.training)
    return fitted, np.linalg.norm(weights, axis=1)
