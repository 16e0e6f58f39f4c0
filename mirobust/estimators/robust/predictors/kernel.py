"""Gaussian-process regression, which learns smooth interactions from few rows.

The kernel is a squared exponential with a length for each feature, fitted by marginal likelihood
(Rasmussen and Williams 2006, section 5.4).
"""

import numpy as np

from mirobust.arrays import Floats
from mirobust.estimators.robust import tuning
from mirobust.estimators.robust.predictors.validation import can_predict, may_pay, screened
from mirobust.estimators.robust.search import Search
from mirobust.estimators.robust.target import Prediction
from mirobust.inference.folds import Fold
from mirobust.threads import map_threads


def gaussian_process(search: Search) -> list[Prediction] | None:
    """Only where the noise is low enough to show a curve, and on values only if ranks gained."""
    if not can_predict(search) or not 40 <= search.size <= tuning.KERNEL_ROWS * 5:
        return None
    if search.value < tuning.KERNEL_INFORMATION:
        return None
    if search.x.as_given and not any(p.model is gaussian_process for p, _ in search.progress.stack):
        return None
    first, *others = search.prediction_folds
    predicted, weights = _fit(search, first)
    if not may_pay(predicted, search):
        return None
    rest = map_threads(lambda fold: _fit(search, fold)[0], others)
    values, columns = np.vstack([predicted, *rest]), search.x.notable(weights)
    return [Prediction(values, "a Gaussian process", columns, gaussian_process)]


def _fit(search: Search, fold: Fold) -> tuple[Floats, Floats]:
    from scipy.linalg import cho_factor, cho_solve
    from scipy.optimize import minimize

    side, target, training = search.x, search.target, fold.training[: tuning.KERNEL_ROWS]
    positions = side.ranks.positions[screened(search, fold.training, tuning.MOST_KERNEL_COLUMNS)]
    used = np.flatnonzero(np.isin(side.owners, positions))
    x = np.clip(side.features[:, used], -5, 5)
    if not side.as_given:
        is_number = used < side.numeric.width
        x[:, is_number] = (side.numeric.quantiles[used[is_number]].T - 0.5) * 12**0.5
    centre = target.response[training].mean(axis=0)
    y = target.response[training] - centre
    scale = np.sqrt((y**2).mean()) or 1.0
    few = slice(tuning.KERNEL_TUNING_ROWS)
    start = np.append(np.full(len(used), -np.log(2 * len(used)) / 2), [0, np.log(0.2)])
    bounds = [(-7, 2)] * len(used) + [(-5, 7), (-9, 1)]
    found = minimize(
        _loss, start, (x[training[few]], y[few] / scale), jac=True, bounds=bounds,
        method="L-BFGS-B", options={"maxfun": tuning.KERNEL_STEPS, "ftol": 1e-3},
    )  # fmt: skip
    relevances, (signal, noise) = np.exp(found.x[:-2]), np.exp(found.x[-2:])
    x = x * relevances
    # With few rows, each part of the fold is also predicted from the fold's other parts.
    is_small = len(search.fine_folds) > len(search.prediction_folds)
    rows = np.concatenate([training, fold.held_out]) if is_small else training
    covariance = _kernel(x[rows], x[rows]) + noise / signal * np.eye(len(rows))
    known = target.response[rows]
    if is_small or target.is_label:
        precision = np.linalg.inv(covariance)
        solved = precision @ (known - centre)
        left_out = (known - solved / precision.diagonal()[:, None])[: len(training)]
    else:
        solved, left_out = cho_solve(cho_factor(covariance, check_finite=False), y), known
    if is_small:
        parts = np.array_split(np.arange(len(training), len(rows)), min(4, len(fold.held_out)))
        errors = [np.linalg.solve(precision[np.ix_(p, p)], solved[p]) for p in parts]
        fitted = known[len(training) :] - np.vstack(errors)
    else:
        fitted = _kernel(x[fold.held_out], x[training]) @ solved + centre
    weights = np.zeros(len(side.owners))
    weights[used] = relevances
    return target.discriminants(fitted, left_out, training) if target.is_label else fitted, weights


def _kernel(a: Floats, b: Floats) -> Floats:
    exponents = a @ b.T - (a**2).sum(axis=1)[:, None] / 2 - (b**2).sum(axis=1) / 2
    return np.exp(np.maximum(exponents, -30, out=exponents), out=exponents)


def _loss(logs: Floats, x: Floats, y: Floats) -> tuple[float, Floats]:
    """Minus the log marginal likelihood of each value, with its gradient."""
    from scipy.linalg.lapack import dpotrf, dtrtri

    x, (signal, noise) = x * np.exp(logs[:-2]), np.exp(logs[-2:])
    smooth = signal * _kernel(x, x)
    factor = dpotrf(smooth + noise * np.eye(len(x)), lower=True)[0]
    root = dtrtri(factor, lower=True)[0]
    precision = root.T @ root
    solved = precision @ y
    slope = (precision - solved @ solved.T / y.shape[1]) / 2
    weighted = slope * smooth
    at_lengths = 2 * ((weighted @ x * x).sum(axis=0) - weighted.sum(axis=1) @ x**2)
    loss = (solved * y).sum() / (2 * y.shape[1]) + np.log(factor.diagonal()).sum()
    gradient = np.append(at_lengths, [weighted.sum(), noise * slope.trace()])
    return float(loss) / len(x), gradient / len(x)
