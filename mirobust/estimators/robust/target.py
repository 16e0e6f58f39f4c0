"""A side of one column, as the target of regressions."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from mirobust.arrays import Floats, Ints
from mirobust.estimators.robust import tuning
from mirobust.estimators.robust.side import Side, lazy
from mirobust.estimators.robust.warp import IDENTITY, Warp


class Prediction(NamedTuple):
    """For each row, from models that never saw it."""

    values: Floats
    """With shape (N, 1), the target's score; with (N, K), log q(class | x)/p(class)."""
    description: str
    columns: set[int]
    model: object = None
    """The projection that made it, where a later candidate needs to know."""
    as_given: bool = False
    warp: Warp = IDENTITY


class Target:
    """Its classes, or its scores: the normal scores of its ranks, through a warp."""

    def __init__(self, side: Side, warp: Warp) -> None:
        self.warp = warp
        self.side, self.is_label = side, bool(side.ranks.is_label[0])
        self.size = side.ranks.size

    @lazy
    def classes(self) -> Ints:
        """With the rare ones pooled. A class that is absent from a fold's training rows must be in
        its held-out rows, and a model would pass that on."""
        below, tied = self.side.ranks.below[0], self.side.ranks.tied[0]
        is_rare = tied < tuning.RAREST_CLASS
        pool = -1 if is_rare.sum() >= tuning.RAREST_CLASS else below[tied.argmax()]
        return np.unique(np.where(is_rare, pool, below), return_inverse=True)[1]

    @lazy
    def shares(self) -> Floats:
        return np.bincount(self.classes) / self.size

    @lazy
    def response(self) -> Floats:
        """What least squares fits: the number, or an indicator for each class."""
        if self.is_label:
            return np.eye(len(self.shares))[self.classes]
        return self.side.numbers if self.side.as_given else self.scores[:, None]

    @lazy
    def scores(self) -> Floats:
        return self.warp(ndtri(self.side.ranks.quantiles[0]))

    @lazy
    def cell(self) -> Floats:
        """The scores between which each row's value lies, with shape (2, N)."""
        below, tied = self.side.ranks.below[0], self.side.ranks.tied[0]
        edges = self.warp(ndtri(np.arange(self.size + 1) / self.size))
        return edges[np.array([below, below + tied])]

    def rescaled(self, prediction: Prediction) -> Prediction:
        """A prediction that was made under another warp, under this one."""
        if prediction.warp is self.warp:
            return prediction
        values = self.warp(prediction.warp.inverse(prediction.values))
        return prediction._replace(values=values, warp=self.warp)

    def discriminants(self, fitted: Floats, left_out: Floats, training: Ints) -> Floats:
        """Log-ratios from a least-squares fit of the indicators.

        That is linear discriminant analysis (Hastie, Tibshirani and Buja 1994). Its means and
        covariance come from the training rows' `left_out` fits, so it is not overconfident.
        """
        indicators, centre = self.response[training], left_out.mean(axis=0)
        sums = indicators.T @ (left_out - centre)
        # In a balanced design, the other rows' fit points away from a row's own class. That tells
        # nothing of a new row, so the directions in which it does so must not be turned round.
        agreement, directions = np.linalg.eigh((sums + sums.T) / 2)
        sums -= directions * agreement.clip(max=0) @ directions.T
        means = sums / (indicators.sum(axis=0)[:, None] + 1)
        within = left_out - centre - means[self.classes[training]]
        covariance = within.T @ within / len(within)
        covariance += (1e-3 * covariance.diagonal().mean() + 1e-12) * np.eye(len(centre))
        weights = np.linalg.solve(covariance, means.T)
        return (fitted - centre) @ weights - (means.T * weights).sum(axis=0) / 2
