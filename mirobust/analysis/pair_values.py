"""`robust` for many pairs of single columns at once, on ranks that they share.

It has the candidates that matter for a pair, and the same rule to choose among them. The estimate
starts from a normal model, an analysis of variance or a table of counts, and KSG challenges that.
Numbers that repeat may be codes, so they are also tried as classes.
"""

from functools import partial

import numpy as np

from mirobust.analysis.pair_tests import Pairing
from mirobust.arrays import Flags, Floats, Ints
from mirobust.data.repeats import may_repeat
from mirobust.estimators.counting import digamma, digamma_plus_one
from mirobust.estimators.robust import tuning
from mirobust.estimators.robust.pointwise.anova import anova_terms
from mirobust.estimators.robust.pointwise.contingency import contingency_terms, others_alike
from mirobust.estimators.robust.pointwise.gaussian import normal_log_ratio, rank_resolution
from mirobust.estimators.robust.pointwise.neighbors import ladder, most_neighbors, with_shared_noise
from mirobust.estimators.robust.ranks import Ranks
from mirobust.estimators.robust.selection import Blend, Kind, within_bounds
from mirobust.inference.pointwise import standard_errors
from mirobust.neighbors import Points, count_in_planes, count_on_lines
from mirobust.threads import map_threads

_CELLS_AT_ONCE = 2**15  # Their terms stay in the cache.
_ROUGH_PRIORS = 0.3, 3, 30, 300


class _Best:
    """What the candidates so far have found, with a row of terms for each pair."""

    def __init__(self, parametric: Floats) -> None:
        self.terms = parametric
        self.bias, self.is_parametric = np.zeros(len(parametric)), np.ones(len(parametric), bool)

    def meet(self, at: Ints, terms: Floats, kind: Kind, bias: Floats | float = 0.0) -> None:
        extra_bias = bias - self.bias[at]
        blend = Blend.of(self.terms[at], terms, kind, extra_bias, self.is_parametric[at])
        if blend.weight.any():
            self.terms[at], self.bias[at] = blend.terms, self.bias[at] + blend.weight * extra_bias
            self.is_parametric[at[blend.weight > 0.5]] = kind is Kind.PARAMETRIC


def pair_values(pairs: Pairing) -> tuple[Floats, Floats, Flags]:
    """Each pair's information and standard error in nats, and whether its rows may be repeats."""
    ranks, scores = pairs.a.ranks.join(pairs.b.ranks), pairs.a.scores.join(pairs.b.scores)
    has_classes, size = ranks.has_classes, ranks.size
    # Classes come first, or else the column with fewer values.
    i, j = pairs.i, pairs.j + pairs.a.ranks.width
    fineness = np.where(has_classes, 0, ranks.distinct)
    i, j = np.where(fineness[i] <= fineness[j], (i, j), (j, i))
    class_size, entropy = np.full(ranks.width, size), np.full(ranks.width, np.inf)
    class_size[has_classes] = np.median(ranks.tied[has_classes], axis=1)
    entropy[has_classes] = np.log(size / ranks.tied[has_classes]).mean(axis=1)
    most = most_neighbors(class_size, size, tuning.MOST_NEIGHBORS)[i]
    (values, errors), may_be_repeats = np.empty((2, len(i))), np.zeros(len(i), bool)

    def measure(alike: Ints) -> None:
        x, y = i[alike], j[alike]
        if has_classes[y[0]]:
            terms = contingency_terms(ranks.below[x], ranks.below[y])[0]
        else:
            best = _against_numbers(ranks, scores, x, y, int(most[alike[0]]))
            if len(at := np.flatnonzero(ranks.distinct[y] < size)):
                others = others_alike(ranks.below[x[at]], ranks.below[y[at]])
                may_be_repeats[alike[at]] = may_repeat(others[2] + 1, ranks.distinct[y[at]])
                _meet_counts(best, at, ranks, x[at], y[at], others)
            terms = best.terms
        values[alike], errors[alike] = terms.mean(axis=1), standard_errors(terms)

    kinds = np.where(has_classes[j], 0, 2 * most + has_classes[i])
    sets, step = [np.flatnonzero(kinds == k) for k in np.unique(kinds)], _CELLS_AT_ONCE // size + 1
    map_threads(measure, (own[at : at + step] for own in sets for at in range(0, len(own), step)))
    return within_bounds(values, errors, np.minimum(entropy[i], entropy[j])), errors, may_be_repeats


def _against_numbers(ranks: Ranks, scores: Points, x: Ints, y: Ints, most: int) -> _Best:
    """Every x has classes, or none has."""
    size, v = ranks.size, scores.values[y]
    if ranks.has_classes[x[0]]:
        best = _Best(anova_terms(v, ranks.below[x], ranks.tied[x]))
        ksg = partial(_ksg_within_classes, ranks)
    else:
        u, ksg = scores.values[x], partial(_ksg)
        rho = np.vecdot(u, v) / np.sqrt(np.vecdot(u, u) * np.vecdot(v, v))
        terms = normal_log_ratio(u.T, v.T, rho, rank_resolution(size)).T
        best = _Best(terms - 1 / (2 * size))
        if len(at := np.flatnonzero(ranks.distinct[x] <= size / 2)):
            best.meet(
                at, anova_terms(v[at], ranks.below[x[at]], ranks.tied[x[at]]), Kind.PARAMETRIC
            )

    def terms_at(k: int, at: Ints) -> Floats:
        return with_shared_noise(ksg(scores, x[at], y[at], k))

    for rung in ladder(terms_at, most, size, best.terms.mean(axis=1), is_pair=True):
        best.meet(rung.questions, rung.terms, Kind.FLEXIBLE, rung.bias)
    return best


def _ksg(scores: Points, x: Ints, y: Ints, k: int) -> Floats:
    in_x, in_y = digamma_plus_one(count_in_planes(scores, x, y, k), scores.size)
    return digamma(k) + digamma(scores.size) - in_x - in_y


def _ksg_within_classes(ranks: Ranks, scores: Points, x: Ints, y: Ints, k: int) -> Floats:
    """Ross (2014). A row that is alone in its class counts 0."""
    others, near = ranks.tied[x] - 1, count_on_lines(scores, y, ranks.below[x], k)
    terms = digamma_plus_one(others.clip(1, k) - 1, k) + digamma(ranks.size)
    terms -= digamma_plus_one(others, ranks.size) + digamma_plus_one(near, ranks.size)
    return terms * (others > 0)


def _meet_counts(best: _Best, at: Ints, ranks: Ranks, x: Ints, y: Ints, others: Ints) -> None:
    """A sparse table is slow to tune, so it first has to come near the best with a few priors."""
    in_x, in_y, in_cell = others.astype(np.float32)
    rough = [
        np.log((in_cell * (ranks.size - 1) / np.maximum(b, 1) + prior) / (a + prior)).mean(axis=1)
        for a, b in ((in_x, in_y), (in_y, in_x))
        for prior in _ROUGH_PRIORS
    ]
    may_gain = np.max(rough, axis=0) > tuning.NEAR_BEST * best.terms[at].mean(axis=1)
    if (may_gain := may_gain & (ranks.distinct[y] <= ranks.size / 2)).any():
        terms, is_sparse = contingency_terms(ranks.below[x[may_gain]], ranks.below[y[may_gain]])
        for own, kind in ((is_sparse, Kind.PREDICTIVE), (~is_sparse, Kind.PARAMETRIC)):
            best.meet(at[may_gain][own], terms[own], kind)
