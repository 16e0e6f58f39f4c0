"""Which columns add information, by forward and backward selection at a false discovery rate.

The regression grows by one term at a time: a column's line or curve, or the product of two columns.
A column's p-value is that of its best term given all the other chosen columns, each kind of term
over its weight. The chosen columns are those that Benjamini and Hochberg's rule keeps.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from mirobust.analysis.gain_tests import GainTests, whitened
from mirobust.analysis.regression import Fitted, Regression, extended, functions_of
from mirobust.arrays import Floats, Ints
from mirobust.data.columns import Columns
from mirobust.inference.dependence import Dependence
from mirobust.inference.discoveries import FALSE_DISCOVERY_RATE, adjusted

# Most weight goes to a line, so that little is lost against least squares. The weights add up to
# 0.7: the rest covers columns that stand in for a true one that was missed (benchmarks/planted.py).
_LINE, _CURVE, _FINE_CURVE, _SPREAD, _WITH_CHOSEN, _WITH_OTHERS = 0.56, 0.05, 0.01, 0.02, 0.04, 0.02
_DEPTHS = np.array([1, 4, 12])
_MOST_VALUES = 12_000_000  # Of the functions of all columns. Beyond, there are fewer of each.
_NEIGHBORS, _ALIKE, _MOST_DOUBT = 3, 0.4, 30  # How many, how correlated, and the factor on p.
_WHOLE = 10**6  # As a depth: all of a label's functions.
_MOST_REFINEMENTS = 50
_REFINEMENT_LEVEL = 0.01


class Term(NamedTuple):
    columns: frozenset[int]
    values: Floats
    key: tuple[int, ...]


class Best(NamedTuple):
    """For each column: log p, and its best term as a depth, or as two factors' numbers."""

    log_p: Floats
    terms: Ints


class Stepwise:
    """The columns of `given` come after those of x, and are in every model."""

    def __init__(
        self, x: Columns, y: Columns, given: Columns, dependence: Dependence | None
    ) -> None:
        self.size, self.width, both = len(x), x.width, x.join(given)
        self.regression, self.tests = (
            Regression(y),
            GainTests(self.size, dependence and dependence.blocks),
        )
        self.is_design = np.zeros(both.width, bool)
        if dependence and dependence.design is not None:
            self.is_design[: x.width] = dependence.design[: x.width] & np.array(x.is_label)
        is_ample = self.size >= 400 and both.values.size * _DEPTHS[2] <= _MOST_VALUES
        self.depth = _DEPTHS[2 if is_ample else 1]
        self.functions, self.is_label = functions_of(both, self.depth), np.array(both.is_label)
        self.factors = 1 if both.values.size * both.width > 5e8 else 3 if is_ample else 2
        self.given = list(range(x.width, both.width))
        few = 1 if 5 * _DEPTHS[1] * given.width > self.size else _DEPTHS[1]
        self.terms = [self._term(c, _WHOLE if self.is_label[c] else few, -1) for c in self.given]
        self.chosen: list[int] = []
        self.entries: list[list[int]] = []  # The chosen in turn. Two may enter as one product.
        self.is_full = False
        self.p_values = np.ones(x.width)

    def run(self) -> "Stepwise":
        removals: Counter[int] = Counter()
        while True:
            self._forward({column for column, count in removals.items() if count > 1})
            if not (removed := self._backward()):
                self._test_masked()
                self._admit_discoveries()
                return self
            removals.update(removed)

    @property
    def q_values(self) -> Floats:
        return adjusted(self.p_values)

    def fitted(self, columns: Iterable[int], start: Fitted | None = None) -> Fitted:
        """The regression on the terms that need no other columns than these and the given."""
        allowed = {*columns, *self.given}
        axes = np.full((self.size, 1), self.size**-0.5)
        if terms := [term.values for term in self.terms if term.columns <= allowed]:
            axes = np.hstack([axes, extended(axes, np.vstack(terms))])
        return self.regression.fit(axes, start)

    def _forward(self, banned: set[int]) -> None:
        fitted, everyone = self.fitted(self.chosen), np.arange(len(self.functions))
        stacks, refinements = self._residual_stacks(everyone, fitted.axes), 0
        thorough = False  # Products of two new columns are sought only when all else is spent.
        while True:
            inside = [*self.chosen, *self.given]
            best = self._best(everyone, stacks, fitted, inside, thorough)
            outside = ~np.isin(everyone[: self.width], [*inside, *banned])
            self.p_values[outside] = np.exp(best.log_p[: self.width][outside])
            is_due = np.r_[(self.q_values <= FALSE_DISCOVERY_RATE), np.zeros(len(self.given), bool)]
            is_due[inside] = best.log_p[inside] < np.log(_REFINEMENT_LEVEL / max(len(inside), 1))
            is_due[inside] &= refinements < _MOST_REFINEMENTS
            is_due[list(banned)] = False
            have, room = {term.key for term in self.terms}, self.size // 2 - fitted.axes.shape[1]
            due = [c for c in np.argsort(best.log_p, kind="stable").tolist() if is_due[c]]
            terms = (self._term(c, *best.terms[c]) for c in due)
            new = (t for t in terms if t.key not in have and not t.columns & banned)
            if (term := next((t for t in new if len(t.values) <= room), None)) is None:
                if thorough:
                    self.is_full = bool(due) and room < self.size // 4
                    return
                thorough = True
                continue
            added = sorted(term.columns - {*inside}, key=lambda c: c != term.key[0])
            self.p_values[added] = np.exp(best.log_p[term.key[0]])
            self.chosen, refinements, thorough = (
                self.chosen + added,
                refinements + (not added),
                False,
            )
            self.terms.append(term)
            self.entries.append(added)
            more = extended(fitted.axes, term.values)
            fitted = self.regression.fit(np.hstack([fitted.axes, more]), fitted)
            for _, stack in stacks:
                _take_out(stack, more)

    def _backward(self) -> list[int]:
        """Test each chosen column given the others, and drop the weakest while it fails."""
        whole = self.fitted(self.chosen)

        lines = np.array([functions[0] for functions in self.functions[: self.width]])

        def retest(column: int) -> None:
            others = [c for c in self.chosen if c != column]
            fitted, inside = self.fitted(others, whole), others + self.given
            found = self._log_p(column, fitted, inside)
            # A column may only stand in for its neighbours, so weak evidence must survive them.
            likeness = np.abs(lines @ lines[column]) / self.size
            likeness[self.chosen] = 0
            near = [c for c in np.argsort(-likeness)[:_NEIGHBORS] if _ALIKE < likeness[c] < 0.95]
            if near and found > np.log(1e-3 / self.width / _MOST_DOUBT):
                axes = np.hstack([fitted.axes, extended(fitted.axes, lines[near])])
                doubt = self._log_p(column, self.regression.fit(axes, fitted), inside) - found
                found += np.clip(doubt, 0, np.log(_MOST_DOUBT))
            self.p_values[column] = min(np.exp(found), 1)

        removed, doubtful = [], list(self.chosen)
        while doubtful:
            for column in doubtful:
                retest(column)
            q_values = self.q_values
            doubtful = [c for c in self.chosen if q_values[c] > FALSE_DISCOVERY_RATE]
            if doubtful:
                removed.append(weakest := max(reversed(doubtful), key=self.p_values.__getitem__))
                self.terms = [term for term in self.terms if weakest not in term.columns]
                self.chosen.remove(weakest)
                self.entries = [[c for c in entry if c != weakest] for entry in self.entries]
                doubtful.remove(weakest)
        return removed

    def _test_masked(self) -> None:
        """Columns may mask each other, so those that nearly passed are also tested side by side."""
        outside = [c for c in np.argsort(self.p_values).tolist() if c not in self.chosen]
        near = [c for c in outside[:_NEIGHBORS] if self.p_values[c] < min(0.25, 2 / self.width)]
        terms = {c: self._plain_term(c) for c in near}
        if (
            len(near) < 2
            or self.is_full
            or sum(len(t.values) for t in terms.values()) > self.size / 8
        ):
            return
        base = self.fitted(self.chosen)
        for column in near:
            others = extended(base.axes, np.vstack([terms[c].values for c in near if c != column]))
            fitted = self.regression.fit(np.hstack([base.axes, others]), base)
            self.p_values[column] = min(np.exp(self._log_p(column, fitted, [])), 1)

    def _admit_discoveries(self) -> None:
        """The rule steps up, so a later discovery can carry in a column that had failed."""
        if self.is_full:
            return
        due = np.flatnonzero(self.q_values <= FALSE_DISCOVERY_RATE)
        for column in due[np.argsort(self.p_values[due])].tolist():
            if column not in self.chosen:
                self.chosen.append(column)
                self.entries.append([column])
                self.terms.append(self._plain_term(column))

    def _plain_term(self, column: int) -> Term:
        return self._term(column, _WHOLE if self.is_label[column] else 1, -1)

    def _log_p(self, column: int, fitted: Fitted, inside: list[int]) -> float:
        own = np.array([column])
        return self._best(own, self._residual_stacks(own, fitted.axes), fitted, inside).log_p[0]

    def _residual_stacks(self, columns: Ints, axes: Floats) -> list[tuple[Ints, Floats]]:
        """Places among `columns`, and what the axes leave of their functions, by like length."""
        lengths = np.array([len(self.functions[c]) for c in columns])
        stacks: list[tuple[Ints, Floats]] = []
        for places in (np.flatnonzero(lengths == length) for length in np.unique(lengths)):
            stacks.append((places, np.array([self.functions[c] for c in columns[places]])))
            _take_out(stacks[-1][1], axes)
        return stacks

    def _best(
        self,
        columns: Ints,
        stacks: list[tuple[Ints, Floats]],
        fitted: Fitted,
        inside: Collection[int],
        thorough: bool = False,
    ) -> Best:
        best = Best(np.zeros(len(columns)), np.tile([1, -1], (len(columns), 1)))
        factors = np.zeros((len(columns), self.factors, self.size), np.float32)

        def offer(places: Ints, log_p: Floats, first: Ints, second: Ints | int) -> None:
            wins = log_p < best.log_p[places]
            best.log_p[places[wins]] = log_p[wins]
            best.terms[places[wins]] = np.stack(np.broadcast_arrays(first, second), axis=1)[wins]

        for places, stack in stacks:
            white, depths = whitened(stack), np.minimum(_DEPTHS, stack.shape[1])
            depths[-1], is_label = stack.shape[1], self.is_label[columns[places], None]
            is_design = self.is_design[columns[places]]
            numbers = np.array([_LINE, _CURVE, _FINE_CURVE])
            weights = np.where(is_label, [1e-300, 1e-300, numbers.sum()], numbers)
            spread = np.where(is_label, [1e-300, 1e-300, _SPREAD], _SPREAD / 3)
            for response, shares in ((fitted.residuals, weights), (fitted.spread, spread)):
                found = self.tests.nested(white, response, fitted, depths, is_design)
                found -= np.log(shares)
                found[:, :2] *= ~is_label
                offer(places, found.min(axis=1), depths[found.argmin(axis=1)], -1)
            factors[places, : min(self.factors, stack.shape[1])] = white[:, : self.factors]

        places, is_inside = np.arange(len(columns)), np.isin(columns, list(inside))
        factors[is_inside] = self.factors_of(columns[is_inside])
        chosen, others = np.array(list(inside), int), ~is_inside & thorough
        for partners, theirs, weight in (
            (chosen, self.factors_of(chosen), _WITH_CHOSEN),
            (columns[others], factors[others], _WITH_OTHERS),
        ):
            if len(partners):
                a, b = (side.reshape(-1, self.size) for side in (factors, theirs))
                found = self.tests.products(a, b, fitted).reshape(
                    *factors.shape[:2], len(partners), -1
                )
                found *= (columns[:, None] != partners)[:, None, :, None]
                flat = found.reshape(len(columns), -1) + np.log(found[0].size / weight)
                own, partner, function = np.unravel_index(flat.argmin(axis=1), found.shape[1:])
                offer(places, flat.min(axis=1), own, partners[partner] * self.factors + function)
        return best

    def factors_of(self, columns: Ints) -> Floats:
        found = np.zeros((len(columns), self.factors, self.size), np.float32)
        for own, column in zip(found, columns, strict=True):
            own[: len(self.functions[column])] = self.functions[column][: self.factors]
        return whitened(found)

    def _term(self, column: int, first: int, second: int) -> Term:
        """A column's first few functions or, with a second factor, one of them times that."""
        if second < 0:
            return Term(frozenset({column}), self.functions[column][:first], (column, first))
        partner, function = divmod(int(second), self.factors)
        own, theirs = self.factors_of(np.array([column, partner]))
        values = (own[first] * theirs[function])[None]
        return Term(frozenset({column, partner}), values, (column, first, second))


def _take_out(stack: Floats, axes: Floats) -> None:
    flat, axes = stack.reshape(-1, stack.shape[2]), axes.astype(np.float32)
    flat -= (flat @ axes) @ axes.T
