"""The correlation ratio η² of a number by classes: a one-way analysis of variance."""

from collections.abc import Iterator

import numpy as np

from mirobust.arrays import Floats, Ints
from mirobust.estimators.robust.pointwise.contingency import repeating_classes
from mirobust.estimators.robust.pointwise.gaussian import rank_resolution
from mirobust.estimators.robust.search import Search
from mirobust.estimators.robust.selection import Kind, Measurement


def classes_of_x(search: Search) -> Ints | None:
    if search.y.width > 1 or search.y.ranks.is_label[0]:
        return None
    return repeating_classes(search.x.ranks)


def correlation_ratio(classes: Ints, search: Search) -> Iterator[Measurement]:
    terms = anova_terms(search.y.continuous.T, classes[None], np.bincount(classes)[classes][None])
    description = "the correlation ratio of the ranks"
    yield Measurement(terms[0], Kind.PARAMETRIC, description, search.columns)


def anova_terms(scores: Floats, classes: Ints, class_sizes: Ints) -> Floats:
    """−½ log(1 − η²) of normal scores. No y with that variance within classes holds less.

    Each array has a row for each question, and classes are numbered below N. The variance is
    estimated without bias, so unlike a prediction it loses nothing to small classes. A row that is
    alone in its class counts 0.
    """
    count, size = scores.shape
    apart = classes + size * np.arange(count)[:, None]
    means = np.bincount(apart.ravel(), scores.ravel())[apart] / class_sizes
    squares = (scores - means) ** 2 * class_sizes / np.maximum(class_sizes - 1, 1)
    is_shared = class_sizes > 1
    typical = squares.sum(axis=1, keepdims=True) / is_shared.sum(axis=1, keepdims=True)
    within = np.maximum(typical, rank_resolution(size))
    return (scores**2 - 1 - np.log(within) - (squares - typical) / within) / 2 * is_shared
