"""Two networks that learn to match each x with its own y: a separable critic.

The loss is InfoNCE (van den Oord et al. 2018).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mirobust.arrays import Floats, Ints
from mirobust.estimators.robust import tuning
from mirobust.estimators.robust.pointwise.infonce import infonce
from mirobust.estimators.robust.projections.canonical import cross_fitted
from mirobust.estimators.robust.projections.encoder import Adam, Encoder
from mirobust.estimators.robust.search import Search, View
from mirobust.estimators.robust.selection import Kind, Measurement
from mirobust.estimators.robust.side import Side
from mirobust.inference.folds import Fold, blocks

_CHECKED_ROWS = 2048  # Of each fold, which fixes the held-out loss well enough to stop on.
_THINNEST_OUTPUT = 1e-3  # Below this variance, an output is mostly rounding.


class Tower:
    """One side's encoder for each fold, as it trains."""

    def __init__(self, side: Side, outputs: int, folds: int, rng: np.random.Generator) -> None:
        self.side = side
        ones = np.ones((side.ranks.size, 1))
        self.inputs = np.hstack([side.white, side.radius, ones], dtype=np.float32)
        self.encoder = Encoder(self.inputs.shape[1], tuning.UNITS, outputs)
        self.adam = Adam(self.encoder.initial_weights(folds, rng), tuning.LEARNING_RATE)
        self.gradient = np.zeros_like(self.adam.weights)
        self.layers, self.slopes = map(self.encoder.layers, (self.adam.weights, self.gradient))

    def learn(self, activations: tuple[Floats, ...], at_outputs: Floats, rows: int) -> None:
        self.encoder.backward(activations, at_outputs, self.layers, self.slopes)
        # A group lasso (Yuan and Lin 2006) drops useless inputs. Given enough rows it sets in
        # slowly, which lets interactions show first.
        onset = min((rows / tuning.LASSO_ONSET_ROWS) ** 2, tuning.PATIENCE - 50)
        pull = tuning.LASSO / rows**0.5 * min((self.adam.steps + 1) / onset, 1)
        first = self.layers.first[:, :-1]
        lengths = np.sqrt((first**2).sum(axis=2, keepdims=True) + 1e-4)
        self.slopes.first[:, :-1] += first * (pull / lengths)
        self.gradient += tuning.WEIGHT_DECAY / rows * self.adam.weights
        self.adam.step(self.gradient)

    def encode(self, rows: Ints, weights: Floats) -> Floats:
        layers = self.encoder.layers(weights)
        runs = (self.inputs[rows[run]].T for run in blocks(len(rows), 4096))
        return np.hstack([self.encoder.forward(run, layers)[0] for run in runs]).T

    def notable(self, weights: Floats) -> set[int]:
        """The columns from which much weight leaves, over all folds."""
        layers, features = self.encoder.layers(weights), len(self.side.owners)
        leaving = (np.concatenate([layers.first, layers.direct], axis=2) ** 2).sum(axis=(0, 2))
        shared = leaving[features:-1].sum() / features  # The radius draws on all alike.
        return self.side.notable(np.sqrt(leaving[:features] + shared))


def critic(x: Floats, y: Floats) -> Floats:
    """The score of each x (rows) with each y: minus half their squared distance, plus y's bias."""
    bias, place = y[..., :1, :], y[..., 1:, :]
    scores = x.mT @ place
    scores += bias - (place**2).sum(axis=-2, keepdims=True) / 2
    return scores


def loss_gradients(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Of the cross-entropy of picking each row's own y from its batch, at both outputs."""
    slope, own = critic(x, y), np.arange(x.shape[-1])
    slope -= slope.max(axis=2, keepdims=True)
    np.exp(np.maximum(slope, -30, out=slope), out=slope)
    slope /= slope.sum(axis=2, keepdims=True) * len(own)
    slope[:, own, own] -= 1 / len(own)
    at_bias = slope.sum(axis=1, keepdims=True)
    return y[:, 1:] @ slope.mT, np.concatenate([at_bias, x @ slope - at_bias * y[:, 1:]], axis=1)


class Trained(NamedTuple):
    towers: list[Tower]
    weights: list[Floats]

    def encode(self, fold: int, rows: Ints) -> tuple[Floats, Floats]:
        x, y = (t.encode(rows, w[fold]) for t, w in zip(self.towers, self.weights, strict=True))
        return x, y

    def pointwise_mi(self, folds: list[Fold], block: int, most: int | None = None) -> Floats:
        def of_fold(number: int) -> Floats:
            x, y = self.encode(number, folds[number].held_out[:most])
            return infonce(lambda rows: critic(x[rows].T, y[rows].T), len(x), block)

        return np.concatenate([*map(of_fold, range(len(folds)))], dtype=np.float64)

    @property
    def columns(self) -> set[int]:
        return set[int]().union(*map(Tower.notable, self.towers, self.weights))


def encoders(search: Search) -> Trained | None:
    """Train until the held-out bound stops rising, and keep the best weights."""
    if search.is_wide or search.size < tuning.NETWORK_ROWS:
        return None
    if search.value > np.log(min(tuning.CONTRAST_BLOCK, search.size / tuning.FOLDS)):
        return None  # The bound can be no higher.
    folds, rng = search.folds(tuning.FOLDS), search.rng("network")
    sides = (search.x, tuning.OUTPUTS), (search.y, tuning.OUTPUTS + 1)
    towers = [Tower(*side, len(folds), rng) for side in sides]
    training = np.array([fold.training for fold in folds])
    size = training.shape[1]
    interval = int(np.clip(size // 50, 10, 50))  # Few rows are overfitted in few steps.
    best, best_value, level, last_gain = None, -np.inf, -np.inf, 0
    for step in range(1, tuning.MOST_STEPS + 1):
        rows = training[:, rng.choice(size, min(tuning.BATCH, size), replace=False)]
        (x, x_kept), (y, y_kept) = (t.encoder.forward(t.inputs[rows].mT, t.layers) for t in towers)
        for tower, kept, slope in zip(towers, (x_kept, y_kept), loss_gradients(x, y), strict=True):
            tower.learn(kept, slope, size)
        if step % interval:
            continue
        now = Trained(towers, [tower.adam.averaged.copy() for tower in towers])
        value = now.pointwise_mi(folds, tuning.BATCH, _CHECKED_ROWS).mean()
        if value > best_value:
            best, best_value = now, value
        if value > level + tuning.PROGRESS:
            level, last_gain = value, step
        if step >= last_gain + tuning.PATIENCE * interval / 50:
            break
    return best


def contrastive(trained: Trained, search: Search) -> Iterator[Measurement]:
    terms = trained.pointwise_mi(search.folds(tuning.FOLDS), tuning.CONTRAST_BLOCK)
    yield Measurement(terms, Kind.CRITIC, "the InfoNCE bound of a network", trained.columns)


def network_variates(search: Search) -> View | None:
    """The canonical variates of the two networks' outputs."""
    if (trained := search.projected(encoders)) is None:
        return None
    parts = cross_fitted(trained.encode, 2, search, _THINNEST_OUTPUT)[0]
    return View(parts, "outputs of a network", trained.columns)
