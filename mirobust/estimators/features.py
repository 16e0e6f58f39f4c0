"""Columns as the inputs of a model."""

import numpy as np
from scipy.special import ndtri

from mirobust.arrays import Floats, Ints


def normal_scores(table: Floats | Ints, rng: np.random.Generator) -> Floats:
    """Each column of an (N, d) array made standard normal: Φ⁻¹((rank − ½)/N).

    Ties are split at random. That adds independent noise within each value, so it leaves the
    mutual information as it is.
    """
    size = len(table)
    # Off the middle of each rank's cell, so that no two distances are equal.
    ladder = ndtri((np.arange(size) + rng.uniform(0.499, 0.501, size)) / size)
    scores = np.empty(table.shape[::-1])
    for score, column in zip(scores, table.T, strict=True):
        order = column.argsort()
        if not np.diff(column[order]).all():
            shuffle = rng.permutation(size)
            order = shuffle[column[shuffle].argsort(kind="stable")]
        score[order] = ladder
    return scores.T


def one_hot(column: Floats | Ints, most: int | None = None) -> Floats:
    """An indicator for each class, or for the `most` largest, with shape (N, classes)."""
    classes, sizes = np.unique(column, return_counts=True)
    return (column[:, None] == classes[np.argsort(-sizes, kind="stable")[:most]]) * 1.0


def standardized(table: Floats) -> Floats:
    centred = table - table.mean(axis=0)
    return centred / np.maximum(centred.std(axis=0), 1e-300)
