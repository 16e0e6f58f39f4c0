"""Slow twins of the neighbour search and the estimators, straight from their definitions."""

import numpy as np
from scipy.special import digamma


def pair_distances(table):
    """Max-norm distances between the rows of an (N, d) array; infinite from a row to itself."""
    distances = np.zeros((len(table), len(table)))
    for column in np.reshape(table, (len(table), -1)).T:
        distances = np.maximum(distances, np.abs(column[:, None] - column[None, :]))
    np.fill_diagonal(distances, np.inf)
    return distances


def radii(table, k):
    return np.sort(pair_distances(table), axis=1)[:, k - 1]


def counts(table, radius):
    return (pair_distances(table) < radius[:, None]).sum(axis=1)


def ksg(x, y, k):
    radius = radii(np.column_stack([x, y]), k)
    marginals = digamma(counts(x, radius) + 1) + digamma(counts(y, radius) + 1)
    return digamma(k) + digamma(len(x)) - marginals.mean()


def ksg2(x, y, k):
    neighbors = np.argsort(pair_distances(np.column_stack([x, y])), axis=1)[:, :k]
    total = digamma(k) - 1 / k + digamma(len(x))
    for side in (x, y):
        distances = pair_distances(side)
        radius = np.take_along_axis(distances, neighbors, axis=1).max(axis=1)
        total -= digamma((distances <= radius[:, None]).sum(axis=1)).mean()
    return total


def frenzel_pompe(x, y, z, k):
    radius = radii(np.column_stack([x, y, z]), k)
    xz, yz = counts(np.column_stack([x, z]), radius), counts(np.column_stack([y, z]), radius)
    return digamma(k) + (digamma(counts(z, radius) + 1) - digamma(xz + 1) - digamma(yz + 1)).mean()


def ross(x, labels, k):
    radius, class_size, rank = np.empty((3, len(x)))
    for label in np.unique(labels):
        members = labels == label
        class_size[members] = members.sum()
        rank[members] = own_k = min(k, members.sum() - 1)
        radius[members] = radii(x[members], own_k)
    terms = digamma(rank) - digamma(class_size) - digamma(counts(x, radius) + 1)
    return digamma(len(x)) + terms.mean()


def log_volume_ratio(offsets):
    """log(V̄/V) of one neighbourhood, from its (k, d) offsets."""
    axes = np.linalg.svd(offsets, full_matrices=False)[2]
    return np.log(np.abs(offsets @ axes.T).max(axis=0) / np.abs(offsets).max(axis=0)).sum()


def lnc(x, y, k, alpha, second_kind=False):
    joint = np.column_stack([x, y])
    correction = 0.0
    for point, distances in zip(joint, pair_distances(joint), strict=True):
        offsets = joint[np.argsort(distances)[:k]] - point
        ratio = log_volume_ratio(offsets)
        if second_kind:
            ratio -= sum(map(log_volume_ratio, np.hsplit(offsets, [x.shape[1]])))
        if ratio < np.log(alpha):
            correction -= ratio / len(joint)
    return ksg(x, y, k) + correction
