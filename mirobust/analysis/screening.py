"""The information, error bar and p-value of many pairs of columns, each on the rows that it has."""

import itertools
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mirobust.analysis.pair_batches import Batch, batches
from mirobust.analysis.pair_tests import SURE, Pairing, pair_tests
from mirobust.analysis.pair_values import pair_values
from mirobust.arrays import Flags, Floats, Ints
from mirobust.data.columns import Columns
from mirobust.data.dataset import Dataset
from mirobust.data.missing import complete
from mirobust.data.repeats import rows_without_repeats
from mirobust.data.ties import with_exact_ties
from mirobust.errors import MirobustError
from mirobust.estimators import measure
from mirobust.inference.dependence import dependence_of
from mirobust.inference.order import class_strata, is_key
from mirobust.inference.serial import is_serial, signals
from mirobust.threads import map_threads, serial_blas

# `correlation` is Spearman's, or NaN for a label of several classes. `in_full` is 1 for a pair
# that went through `estimate`, since its rows depend on each other or have weights, and
# `may_repeat` for one whose rows may agree by more than chance.
_FIELDS = "value", "stderr", "p_value", "correlation", "rows", "in_full", "may_repeat"
RESULT = np.dtype([(name, float) for name in _FIELDS])
_WORTH_A_SEARCH = 0.02  # The p-value above which a normal model serves, as in `robust`.
_WEAK_NATS = 0.05  # Up to here, ½ log(1 + φ²) is the information to within a few per cent.
_SUSPECT = 0.1  # Dependent rows only flatter a p-value, so one above this stands.
_SURROGATES = 999

Progress = Callable[[int, int], object]


def screen(
    x: Columns,
    y: Columns | None = None,
    *,
    seed: int = 0,
    independent: bool = False,
    groups: Floats | None = None,
    weights: Floats | None = None,
    progress: Progress | None = None,
) -> np.ndarray:
    """A RESULT for each column of x with each of y or, without y, with each other one of x.

    A pair with too few rows, or with labels that hardly repeat, has NaN.
    """
    table = Dataset(x, y or x, seed=seed, groups=groups, weights=weights, independent=independent)
    if groups is None and weights is None:
        kept = _without_repeats(x, y)
    else:  # As in `estimate`, repeats within a subject count, and a row without one does not.
        kept = ~np.isnan(np.zeros(len(x)) if groups is None else groups)
        kept &= weights is None or weights > 0
    if kept is not None:
        table = table.rows(kept)
        x, y = table.x, y and table.y
    found = np.full((x.width, table.y.width), np.nan, RESULT)

    def run_all(function: Callable[..., None], work: list) -> None:
        done = itertools.count(1)

        def run(item: object) -> None:
            function(item)
            if progress:
                progress(next(done), len(work))

        map_threads(run, work)

    def keep(i: Ints, j: Ints, results: np.ndarray) -> None:
        found[i, j] = results
        if y is None:
            found[j, i] = results

    def quickly(batch: Batch) -> None:
        keep(batch.in_x, batch.in_y, _results(batch.ranked()))

    def in_full(pair: Ints) -> None:
        i, j = pair
        keep(i, j, _in_full(table, i, j, found[i, j]))

    def once_each(pair: Ints) -> None:
        i, j = pair
        keep(i, j, _once_each(table, i, j, found[i, j]))

    def listed(wanted: Flags) -> list[Ints]:
        return list(np.argwhere(np.triu(wanted) if y is None else wanted))

    with serial_blas():
        run_all(quickly, list(batches(x, y, seed)))
        if weights is not None:
            run_all(in_full, listed(~np.isnan(found["p_value"])))
            return found
        if groups is None:
            run_all(once_each, listed(found["may_repeat"] == 1))
        if not independent:
            run_all(in_full, listed(_with_memory(table, found["p_value"] < _SUSPECT)))
    return found


def _without_repeats(x: Columns, y: Columns | None) -> Ints | None:
    """Judged by some of the columns, with a missing value as one more value."""
    some = x.select(range(min(x.width, 20)))
    sides = (
        side.with_values(np.nan_to_num(side.values)) for side in (some, y or some.select([-1]))
    )
    return rows_without_repeats(Dataset(next(sides), next(sides)))


def _results(pairs: Pairing) -> np.ndarray:
    size = pairs.a.ranks.size
    is_label, distinct = pairs.both(lambda r: r.is_label), pairs.both(lambda r: r.distinct)
    usable, varies = (~is_label | (distinct <= size / 2)).all(axis=0), (distinct > 1).all(axis=0)
    p, contingency = pair_tests(pairs)
    found = np.zeros(len(p), RESULT)
    rho = pairs.correlations(lambda side: side.scores.values).clip(-1 + 1e-12, 1 - 1e-12)
    value = -np.log1p(-(rho**2)) / 2 - 1 / (2 * size)
    stderr = np.sqrt((rho**2 + 0.5 / size) / size)
    has_label = is_label.any(axis=0)
    value[has_label] = np.log1p(contingency[has_label].clip(-1 / size)) / 2
    if (searched := (p < _WORTH_A_SEARCH) & usable & varies).any():
        numbers = pair_values(pairs.select(searched))
        value[searched], stderr[searched], found["may_repeat"][searched] = numbers
    # The tests see a faint curve long before neighbours can measure it.
    faint = np.minimum(np.log1p(contingency.clip(0)) / 2, _WEAK_NATS) * (p < SURE)
    is_faint = (faint > value.clip(0)) | (has_label & ~searched)
    value = np.maximum(value, faint, where=faint > 0, out=value)
    freedom = np.where(is_label, distinct - 1, 1).prod(axis=0)
    stderr[is_faint] = np.sqrt((2 * np.abs(value) + 0.5 * freedom / size) / size)[is_faint]

    found["value"], found["stderr"], found["p_value"] = value * varies, stderr * varies, p
    is_ordered = (~is_label | (distinct == 2)).all(axis=0)
    spearman = pairs.correlations(lambda side: side.ranks.centred.astype(float))
    found["correlation"] = np.where(is_ordered, spearman, np.nan)
    found[~usable] = np.nan
    found["rows"] = size
    return found


def _with_memory(table: Dataset, among: Flags) -> Flags:
    """The pairs in which both columns depend on earlier rows, or on their group."""
    if table.groups is None:
        rows, strata = (
            np.arange(table.size),
            class_strata(table.x, table.y) if among.any() else None,
        )
    else:
        rows, strata = np.argsort(table.groups, kind="stable"), None

    def has_memory(column: Columns) -> bool:
        own = rows[~np.isnan(column.values[rows, 0])]
        column = column.rows(own)
        if table.groups is None and is_key(column.values[:, 0], column.is_label[0]):
            return False
        return is_serial(signals(column, None if strata is None else strata[own]))

    among = among.copy()
    for side, by_column in ((table.y, among.T), (table.x, among)):
        for at in np.flatnonzero(by_column.any(axis=1)).tolist():
            by_column[at] &= has_memory(side.select([at]))
    return among


def _pair(table: Dataset, i: int, j: int) -> Dataset:
    pair = replace(table, x=table.x.select([i]), y=table.y.select([j]))
    return complete(pair, drop_missing=True)


def _once_each(table: Dataset, i: int, j: int, quick: np.ndarray) -> np.ndarray:
    """Rows that differ elsewhere may still repeat a subject's two traits, as `estimate` finds."""
    data = with_exact_ties(_pair(table, i, j))
    if (kept := rows_without_repeats(data)) is None:
        return quick
    batch = next(batches(data.x.rows(kept), data.y.rows(kept), data.seed), None)
    return _results(batch.ranked())[0] if batch else quick


def _in_full(table: Dataset, i: int, j: int, quick: np.ndarray) -> np.ndarray:
    """Two series, or two traits of subjects, agree by chance. `estimate` allows for that."""
    found = quick.copy()
    try:
        data = _pair(table, i, j)
        if data.weights is None and not dependence_of(data, data):
            return quick
        own = measure(data, stderr=True, permutations=_SURROGATES)
        numbers = own.value, own.stderr, own.p_value, data.size
    except MirobustError:  # Two random walks, or weights that leave too few rows
        numbers = np.nan, np.nan, np.nan, int(quick["rows"])
    found["value"], found["stderr"], found["p_value"], found["rows"] = numbers
    found["in_full"] = 1
    return found
