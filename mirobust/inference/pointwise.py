"""The error bar of an estimate that is the mean of a term for each row."""

import numpy as np

from mirobust.arrays import Floats


def standard_errors(pointwise: Floats) -> Floats:
    """s/√N along the last axis, for independent rows."""
    size = pointwise.shape[-1]
    centred = pointwise - pointwise.sum(axis=-1, keepdims=True) / size
    return np.sqrt(np.einsum("...n,...n->...", centred, centred) / (size * (size - 1)))


def z_scores(pointwise: Floats) -> Floats:
    """The mean in standard errors. Of a difference on the same rows, it is a paired z-test."""
    return pointwise.mean(axis=-1) / (standard_errors(pointwise) + 1e-12)


def standard_error(pointwise: Floats) -> float:
    return float(standard_errors(pointwise))


def z_score(pointwise: Floats) -> float:
    return float(z_scores(pointwise))
