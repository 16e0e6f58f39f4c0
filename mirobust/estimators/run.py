"""One method on one dataset: its value, its error bar, its p-value, and what chance gives."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from mirobust.arrays import Floats
from mirobust.data.dataset import Dataset
from mirobust.data.lagged import by_group
from mirobust.errors import DriftError
from mirobust.estimators.fit import Fit
from mirobust.estimators.methods import Method
from mirobust.estimators.notes import dependence_notes, unguarded_notes
from mirobust.estimators.robust.tuning import CLEAR
from mirobust.inference import resampling
from mirobust.inference.dependence import Dependence, dependence_of, null_of, timeless_parts
from mirobust.inference.pooling import Subsets, chance_values, pooled
from mirobust.inference.serial import stretches
from mirobust.inference.smooth_test import smooth_p_value
from mirobust.threads import serial_blas

if TYPE_CHECKING:
    from mirobust.estimators.conditioning.residuals import Reduction

# Of both sides together. Six in seven pairs of random walks have fewer, whatever their length.
_FEWEST_STRETCHES = 23
_MOST_SHUFFLED_WITHIN = 2  # Given columns. With five, 40% of true nulls came out significant.


class Run:
    """A guarded method allows for dependent rows, weights and many given columns."""

    def __init__(self, data: Dataset, method: Method, options: dict[str, Any]) -> None:
        self.recorded = self.data = by_group(data) if method.guarded else data
        self.method, self.options = method, options
        self.reduction: Reduction | None = None
        self.dependence: Dependence | None = None
        self.step, self.chance = 1, 0.0
        self.notes: list[str] = []
        if not (data.x.width and data.y.width):
            self.fit = Fit(0.0, stderr=0.0)
        elif method.guarded:
            with serial_blas():
                self.fit = self._guarded()
        else:
            self.fit = self._once(data)
            self.notes += unguarded_notes(data)

    def stderr(self) -> float:
        if self.fit.stderr is not None:
            return self.fit.stderr
        least_rows = 8 * max(6, self.options.get("k") or 0, len(self.data.names))
        return resampling.standard_error(
            self.data, self._value, least_rows, threaded=self.method.builtin
        )

    def p_value(self, draws: int, progress: Callable[[int, int], object] | None) -> float | None:
        """By shuffling where that is valid, and else by the smooth test."""
        data, reduction, dependence = self.data, self.reduction, self.dependence
        varying = data.without_constants()
        if not (varying.x.width and varying.y.width):
            return 1.0
        if data.weights is not None or not self.method.guarded:
            # Weights may carry the very dependence, so only a sample drawn by them can be tested.
            data = by_group(self.recorded)
            data = replace(data.rows(Subsets(data).rows(1)), weights=None)
            reduction = _reduction(data)
            dependence = dependence_of(reduction.data if reduction else data, data)
        if dependence is None and not (reduction and self.method.guarded):
            return self._shuffled(data if self.method.guarded else self.data, draws, progress)
        with serial_blas():
            if reduction is None:
                found = smooth_p_value(data, dependence, draws)
            else:
                model = reduction.regression
                found = smooth_p_value(
                    replace(reduction.data, given=model.terms.given),
                    dependence,
                    draws,
                    lambda waves: model.extended(waves[:, :2], thorough=False).residuals(waves),
                    (1 + reduction.leftover**2 * data.size) * data.size / model.freedom,
                )
        if progress:
            progress(draws, draws)
        return found

    def chance_values(self, numbers: range) -> Floats:
        """What the method's quick form reads on these surrogates, with y turned round in time."""
        dependence = self.dependence or null_of(self.data)
        with serial_blas():
            found = chance_values(
                Subsets(self.data),
                dependence,
                lambda data: self._value(data, **self.method.shortcut or {}),
                self.step,
                numbers,
            )
        return found - self.chance

    def _once(self, data: Dataset, **more: Any) -> Fit:
        if self.method.guarded:  # A residual, or a column in a subset, may be constant.
            data = data.without_constants()
        if not (data.x.width and data.y.width):
            return Fit(0.0, stderr=0.0, pointwise=np.zeros(data.size))
        return self.method.function(data, **self.options | more)

    def _value(self, data: Dataset, **more: Any) -> float:
        return self._once(data, **more).value

    def _guarded(self) -> Fit:
        self.reduction = _reduction(self.data)
        left = self.reduction.data if self.reduction else self.data
        self.dependence = dependence = dependence_of(left, self.recorded)
        if dependence and not dependence.is_grouped and dependence.strata is None:
            _refuse_walks(left)
        if self.data.weights is None:  # Or else each weighted sample needs its own regression.
            self.data = left
        if dependence is None and self.data.weights is None:
            return self._less_regression(self._once(self.data))
        fits: dict[Any, Fit] = {}

        def pointwise(data: Dataset, quick: bool) -> Floats:
            if self.data.weights is not None and (
                own := _reduction(replace(data, independent=True))
            ):
                data = own.data
            fit = self._once(data, **self.method.shortcut or {} if quick else {})
            fits[data.size, fit.value] = fit
            assert fit.pointwise is not None
            return fit.pointwise

        found = pooled(self.data, dependence, pointwise)
        self.step, self.chance = found.step, found.chance
        if dependence and dependence.may_be_time and (found.step > 1 or found.chance):
            self.dependence = dependence = dependence._replace(strata=None)
        self.notes += dependence_notes(dependence, found)
        typical = min(fits.values(), key=lambda fit: abs(fit.value - found.value - found.chance))
        fit = typical._replace(value=found.value, stderr=found.stderr, pointwise=found.pointwise)
        if found.value < 2 * found.stderr:
            fit = fit._replace(x_columns=(), y_columns=(), ceiling=np.inf)
        is_plain = self.reduction is None and self.data.weights is None
        if dependence and not dependence.is_grouped and found.step > 1 and is_plain:
            for own in map(self._once, timeless_parts(self.data, dependence)):
                fit = own if own.value > max(fit.value, CLEAR * (own.stderr or 0)) else fit
        return self._less_regression(fit)

    def _less_regression(self, fit: Fit) -> Fit:
        """Residuals have fewer degrees of freedom than rows, which adds bias and noise."""
        if self.reduction is None:
            return fit
        size, pairs = self.data.size, min(self.data.x.width * self.data.y.width, 4)
        free = self.reduction.regression.freedom
        # A correlation ρ that gains δ(1 − ρ) adds δρ/(1 + ρ) + δ²/2 nats.
        rho, delta = np.sqrt(-np.expm1(-2 * max(fit.value, 0))), self.reduction.leftover
        missed = delta * rho / (1 + rho) + delta**2 / 2 + 1 / free
        bias = pairs * (1 / free - 1 / size) / 2 * bool(fit.value)
        return fit._replace(
            value=fit.value - bias,
            pointwise=None if fit.pointwise is None else fit.pointwise - bias,
            stderr=float(np.hypot((fit.stderr or 0) * np.sqrt(size / free), missed)),
            view=f"{fit.view or 'nothing'}, in what the given columns leave",
        )

    def _shuffled(
        self, data: Dataset, draws: int, progress: Callable[[int, int], object] | None
    ) -> float | None:
        if self.method.textbook and data.given.is_label.count(False) > _MOST_SHUFFLED_WITHIN:
            self.notes.append(
                f"No p-value: with over {_MOST_SHUFFLED_WITHIN} given columns of numbers, this "
                "method's is far too small. Method 'robust' gives one that holds."
            )
            return None
        # Any statistic gives a valid test. The cheap one serves unless it misses something.
        cheaper, fit = self.method.shortcut or {}, self.fit
        observed = self._value(data, **cheaper) if cheaper else fit.value
        if fit.value - observed > 3 * (fit.stderr or 0) and observed < fit.value / 2:
            cheaper, observed = {}, fit.value if data is self.data else self._value(data)
        return resampling.p_value(
            data,
            lambda shuffled: self._value(shuffled, **cheaper),
            observed,
            draws,
            progress,
            threaded=self.method.builtin,
        )


def _reduction(data: Dataset) -> "Reduction | None":
    if not data.given.width:
        return None
    from mirobust.estimators.conditioning.residuals import reduced  # Late: it loads much of SciPy.

    dependence = dependence_of(data, data)
    return reduced(data, dependence and dependence.blocks)


def _refuse_walks(data: Dataset) -> None:
    if stretches(data.x) + stretches(data.y) < _FEWEST_STRETCHES:
        raise DriftError(
            "x and y both drift like random walks, so the rows hold too few independent stretches "
            "to tell dependence from chance. `estimate` with lags=1 (--lags 1) measures what their "
            "changes share. If the rows are not in order of time, pass independent=True "
            "(--independent)."
        )
