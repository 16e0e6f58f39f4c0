"""Entropies of mixtures of normals on a line, to which the sources' truths reduce."""

import numpy as np
from numpy.typing import ArrayLike

from mirobust.columns import Floats

# Nodes and weights for expectations over a standard normal. For smooth integrands the
# trapezoid rule converges faster than any power of the step.
NODES = np.linspace(-8.5, 8.5, 1701)
WEIGHTS = np.exp(-(NODES**2) / 2) / np.exp(-(NODES**2) / 2).sum()


def normal_entropy(spread: ArrayLike) -> Floats:
    return np.log(np.sqrt(2 * np.pi * np.e) * np.asarray(spread, dtype=np.float64))


def label_information(means: ArrayLike, spreads: ArrayLike, shares: ArrayLike) -> float:
    """The MI between a class and a number that is normal within each class."""
    mean, spread, share = (np.asarray(a)[:, None] for a in (means, spreads, shares))
    information = 0.0
    for own in range(len(mean)):
        points = mean[own] + spread[own] * NODES
        log_density = -(((points - mean) / spread) ** 2) / 2 - np.log(spread)
        log_mixture = np.logaddexp.reduce(log_density + np.log(share), axis=0)
        information += share[own, 0] * (WEIGHTS @ (log_density[own] - log_mixture))
    return max(0.0, float(information))


def two_class_information(distance: float) -> float:
    """The MI between a fair coin and a unit normal whose mean is ±distance."""
    return label_information([-distance, distance], [1.0, 1.0], [0.5, 0.5]) if distance else 0.0
