"""`robust` for many pairs of single columns at once, on ranks that they share.

It has the candidates that matter for a pair, and the same rule to choose among them. The estimate
starts from a normal model, an analysis of variance or a table of counts, and KSG challenges that.
"""

from collections.abc import Callable

import numpy as np

from mirobust.analysis.pair_tests import Pairing
from mirobust.arrays import Floats, Ints
from mirobust.estimators.counting import digamma, digamma_plus_one
from mirobust.estimators.robust import tuning
from mirobust.estimators.robust.pointwise.anova import anova_terms
from mirobust.estimators.robust.pointwise.contingency import contingency_terms
from mirobust.estimators.robust.pointwise.gaussian import normal_log_ratio, rank_resolution
from mirobust.estimators.robust.pointwise.neighbors import ladder, most_neighbors, with_shared_noise
from mirobust.estimators.robust.ranks import Ranks
from mirobust.estimators.robust.selection import Blend, Kind
from mirobust.inference.pointwise import standard_errors
from mirobust.neighbors import Points, count_in_planes, count_on_lines
from mirobust.threads import map_threads

_CELLS_AT_ONCE = 2**15  # Their terms stay in the cache.


def pair_values(pairs: Pairing) -> tuple[Floats, Floats]:
    """The information of each pair and its standard error, in nats."""
    ranks, scores = pairs.a.ranks.join(pairs.b.ranks), pairs.a.scores.join(pairs.b.scores)
    has_classes, size = ranks.has_classes, ranks.size
    # Of a column of classes and one of numbers, the classes come first.
    i, j = pairs.i, pairs.j + pairs.a.ranks.width
    i, j = np.where(has_classes[i], (i, j), (j, i))
    class_size, entropy = np.full(ranks.width, size), np.full(ranks.width, np.inf)
    class_size[has_classes] = np.median(ranks.tied[has_classes], axis=1)
    entropy[has_classes] = np.log(size / ranks.tied[has_classes]).mean(axis=1)
    most = most_neighbors(class_size, size, tuning.MOST_NEIGHBORS)[i]
    values, errors = np.empty((2, len(i)))

    def measure(alike: Ints) -> None:
        x, y, k = i[alike], j[alike], int(most[alike[0]])
        if has_classes[y[0]]:
            terms = contingency_terms(ranks.below[x], ranks.below[y])[0]
        elif has_classes[x[0]]:
            terms = _within_classes(ranks, scores, x, y, k)
        else:
            terms = _between_numbers(scores, x, y, k)
        values[alike], errors[alike] = terms.mean(axis=1), standard_errors(terms)

    kinds = np.where(has_classes[j], 0, 2 * most + has_classes[i])
    sets, step = [np.flatnonzero(kinds == k) for k in np.unique(kinds)], _CELLS_AT_ONCE // size + 1
    map_threads(measure, (own[at : at + step] for own in sets for at in range(0, len(own), step)))
    return np.minimum(values, np.minimum(entropy[i], entropy[j])), errors


def _between_numbers(scores: Points, x: Ints, y: Ints, most: int) -> Floats:
    u, v, size = scores.values[x], scores.values[y], scores.size
    rho = np.einsum("pn,pn->p", u, v) / size
    normal = normal_log_ratio(u.T, v.T, rho, rank_resolution(size)).T - 1 / (2 * size)

    def ksg(k: int, at: Ints) -> Floats:
        in_x, in_y = digamma_plus_one(count_in_planes(scores, x[at], y[at], k), size)
        return digamma(k) + digamma(size) - in_x - in_y

    return _challenged(normal, ksg, most)


def _within_classes(ranks: Ranks, scores: Points, x: Ints, y: Ints, most: int) -> Floats:
    classes, sizes, size = ranks.below[x], ranks.tied[x], ranks.size

    def ksg(k: int, at: Ints) -> Floats:
        """Ross (2014). A row that is alone in its class counts 0."""
        others, near = sizes[at] - 1, count_on_lines(scores, y[at], classes[at], k)
        terms = digamma_plus_one(others.clip(1, k) - 1, k) + digamma(size)
        terms -= digamma_plus_one(others, size) + digamma_plus_one(near, size)
        return terms * (others > 0)

    return _challenged(anova_terms(scores.values[y], classes, sizes), ksg, most)


def _challenged(terms: Floats, ksg: Callable[[int, Ints], Floats], most: int) -> Floats:
    """A parametric model's terms, a row for each pair, once KSG has had its turns."""
    count, size = terms.shape
    bias, is_parametric, rivals = np.zeros(count), np.ones(count, bool), terms.mean(axis=1)
    for rung in ladder(lambda *at: with_shared_noise(ksg(*at)), most, size, rivals, is_pair=True):
        at, extra_bias = rung.questions, rung.bias - bias[rung.questions]
        blend = Blend.of(terms[at], rung.terms, Kind.FLEXIBLE, extra_bias, is_parametric[at])
        if blend.weight.any():
            terms[at], bias[at] = blend.terms, bias[at] + blend.weight * extra_bias
            is_parametric[at] &= blend.weight <= 0.5
    return terms
