"""Which columns are informative, which redundant and which noise, and what each adds."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtri

from mirobust.analysis.regression import extended
from mirobust.analysis.stepwise import Stepwise
from mirobust.arrays import Flags, Floats
from mirobust.data.dataset import Dataset
from mirobust.data.lagged import by_group
from mirobust.data.repeats import rows_without_repeats
from mirobust.data.ties import with_exact_ties
from mirobust.estimators import Estimate, measure
from mirobust.inference.dependence import dependence_of
from mirobust.inference.discoveries import FALSE_DISCOVERY_RATE, adjusted
from mirobust.inference.pointwise import standard_error
from mirobust.inference.pooling import Subsets
from mirobust.threads import serial_blas

INFORMATIVE, REDUNDANT, NOISE = "informative", "redundant", "noise"

Z_95 = 1.96
_MOST_ROWS = 50_000
_CLEAR = 3.0  # In standard errors.
_RELATED_RATE = 0.02
_MOST_RETRIED, MOST_ESTIMATED = 8, 12
_MISSED_SHARE = 0.1  # Of the estimate. If the regression misses more, the estimator itself looks.


class Gain(NamedTuple):
    """In nats."""

    value: float
    stderr: float

    @property
    def is_clear(self) -> bool:
        return self.value > max(_CLEAR * self.stderr, 0.003)

    @property
    def most(self) -> float:
        """The largest that the rows do not exclude, at 95%."""
        return max(self.value, 0) + 1.645 * self.stderr


class Roles:
    """The informative columns of a dataset, with the estimates that were made on the way."""

    def __init__(
        self, data: Dataset, method: str, tick: Callable[[], object] = lambda: None
    ) -> None:
        self.data, self.method, self.tick = data, method, tick
        self._known: dict[frozenset[int], Estimate] = {}
        self.everything = self.estimate(range(data.x.width))  # First, since it refuses bad data.
        self.sample = tested_rows(data)
        self.dependence = dependence_of(self.sample, self.sample)
        with serial_blas():
            self.model = Stepwise(
                self.sample.x, self.sample.y, self.sample.given, self.dependence
            ).run()
        self.tick()
        self.p_values = self.model.p_values.copy()
        self.retried = self._retried()
        self.informative = [*self.model.chosen, *self.retried]
        self.entries = list(filter(None, [*self.model.entries, self.retried]))
        # A retried column passed a Bonferroni test, which must not carry another in with it.
        self.q_values = self.model.q_values
        self.q_values[self.retried] = self.p_values[self.retried] * data.x.width

    def estimate(self, columns: Iterable[int]) -> Estimate:
        if not (key := frozenset(columns)):
            return Estimate(0.0, "", self.data.size, 0.0)
        if key not in self._known:
            x = self.data.x if len(key) == self.data.x.width else self.data.x.select(sorted(key))
            self._known[key] = measure(replace(self.data, x=x), method=self.method, stderr=True)
            self.tick()
        return self._known[key]

    def difference(self, more: Estimate, fewer: Estimate) -> Gain:
        """With the error of the paired difference, where both have a term for the same rows."""
        error = max(more.stderr or 0, fewer.stderr or 0)
        if more.pointwise is not None and fewer.pointwise is not None and more.n == fewer.n:
            terms = more.pointwise - fewer.pointwise
            error = standard_error(terms)
            if self.dependence and more.n == self.sample.size:
                places = self.sample.places
                ordered = terms if places is None else terms[np.argsort(np.argsort(places))]
                error = self.model.tests.standard_error(ordered)
            elif self.dependence:
                error = max(error, more.stderr or 0)
        return Gain(more.value - fewer.value, error)

    def rest(self) -> tuple[Estimate | None, Gain]:
        """The estimate of the informative columns, and what the others add to them together.

        Among many, a second estimate would double the time, so the regression tells it instead.
        """
        model, everyone = self.model, range(self.data.x.width)
        lines = [model.functions[c][: None if model.is_label[c] else 1] for c in everyone]
        if len(model.chosen) <= MOST_ESTIMATED or sum(map(len, lines)) > model.size / 4:
            few = self.estimate(self.informative)
            return few, self.difference(self.everything, few)
        with serial_blas():
            before = model.fitted(model.chosen)
            axes = np.hstack([before.axes, extended(before.axes, np.vstack(lines))])
            after = model.regression.fit(axes, before)
        error = model.tests.standard_error(after.pointwise - before.pointwise)
        return None, Gain(after.information - before.information, error)

    def gains(self) -> list[Gain]:
        """Of the informative columns in turn. Two that tell only together share theirs."""
        model, found, columns = self.model, [], list[int]()
        with serial_blas():
            before = model.fitted([])
            for entry in filter(None, model.entries):
                after = model.fitted(columns := columns + entry, before)
                error = model.tests.standard_error(after.pointwise - before.pointwise)
                gain = after.information - before.information
                found += [Gain(gain / len(entry), error / len(entry))] * len(entry)
                before = after
        if count := len(self.retried):
            gain, error = self.difference(
                self.estimate(self.informative), self.estimate(model.chosen)
            )
            found += [Gain(gain / count, error / count)] * count
        # A gain of z²/2N has an error of z/N, and its test has shown at least this z.
        shown = np.clip(z_of(self.q_values[self.informative]), Z_95, _CLEAR) * 1.01
        values = np.maximum([gain.value for gain in found], shown**2 / (2 * model.size))
        errors = np.clip([gain.stderr for gain in found], values / model.size, 2 * values / shown)
        return [*map(Gain, values.tolist(), errors.tolist())]

    def unexcluded(self) -> Floats:
        """For each column, the largest gain over the informative ones that its test allows."""
        z = z_of(self.p_values / 2) + Z_95
        widths = np.array([len(functions) for functions in self.model.functions])
        freedom = np.where(self.model.is_label, widths, 1)[: len(z)]
        return (z**2 + z * np.sqrt(2 * (freedom - 1))) / (2 * self.model.size)

    def related(self) -> Flags:
        """Whether each column depends on the target or on an informative or given column."""
        model, width = self.model, self.data.x.width
        partners = model.factors_of(np.array([*self.informative, *model.given], int))
        targets = model.fitted([]).residuals.T.astype(np.float32)
        own, p_values = model.factors_of(np.arange(width)).reshape(-1, model.size), np.ones(width)
        for others in filter(len, (partners.reshape(-1, model.size), targets)):
            squares = model.tests.squares(own, others).reshape(width, -1)
            p_values = np.minimum(p_values, 2 * squares.shape[1] * chdtrc(1, squares.max(axis=1)))
        return (adjusted(p_values) <= _RELATED_RATE) | (self.q_values <= 0.1)

    def left_by_score(self) -> tuple[Gain, bool]:
        """What x adds to the model's score, and whether that is significant."""
        sample = self.sample
        with serial_blas():
            model = Stepwise(
                sample.x, sample.y, sample.given.join(sample.score), self.dependence
            ).run()
            before = model.fitted([])
            after = model.fitted(model.chosen, before)
        error = model.tests.standard_error(after.pointwise - before.pointwise)
        gain = after.information - before.information
        return Gain(gain, error), gain > error > 0

    def _retried(self) -> list[int]:
        """Columns that tell only in threes or more, by paired tests of the estimator itself."""
        chosen, names = self.model.chosen, self.data.x.names
        if len(chosen) > MOST_ESTIMATED:
            return []
        missed = self.difference(self.everything, self.estimate(chosen))
        if not missed.is_clear or missed.value < _MISSED_SHARE * self.everything.value:
            return []
        left = [c for c in range(len(names)) if c not in chosen]
        if len(left) > _MOST_RETRIED or self.everything.x_columns:
            left = [c for c in left if names[c] in self.everything.x_columns]
        for column in list(left) if len(left) <= _MOST_RETRIED else ():
            fewer = [c for c in left if c != column]
            gain = self.difference(self.estimate(chosen + left), self.estimate(chosen + fewer))
            p_value = chdtrc(1, (gain.value / (gain.stderr + 1e-12)) ** 2)
            if gain.is_clear and p_value * len(names) <= FALSE_DISCOVERY_RATE:
                self.p_values[column] = p_value
            else:
                left = fewer
        return left if len(left) <= _MOST_RETRIED else []


def tested_rows(data: Dataset) -> Dataset:
    """A sample of the population, in which each observation counts once."""
    data = with_exact_ties(by_group(data))
    if (kept := rows_without_repeats(data)) is not None:
        data = data.rows(kept)
    if data.weights is not None:
        data = replace(data.rows(Subsets(data).rows(1)), weights=None)
    if data.size > _MOST_ROWS:
        data = data.rows(np.sort(data.rng("features").permutation(data.size)[:_MOST_ROWS]))
    return data


def z_of(p_values: Floats) -> Floats:
    return -ndtri(np.clip(p_values, 1e-300, 1) / 2)
