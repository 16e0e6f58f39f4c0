"""Kinds of input that break other libraries, on a normal pair whose true MI is 0.511."""

import numpy as np
import pytest

from mirobust import MirobustError, estimate
from mirobust.estimators import METHODS

RNG = np.random.default_rng(0)
X = RNG.standard_normal(1000)
Y = 0.8 * X + 0.6 * RNG.standard_normal(1000)
TRUTH, SPREAD = 0.511, 0.035
OUTLIER = np.where(X.max() == X, 1e6, X)
WHOLE_X, WHOLE_Y = np.round(X), np.round(Y)
CLASS = X > 0

CASES = {
    "y in other units": (X, Y * 1e5, TRUTH),
    "tiny units": (X * 1e-12, Y * 1e-12, TRUTH),
    "huge units": (X * 1e307, Y * 1e300, TRUTH),
    "exponentials": (np.exp(5 * X), np.exp(Y), TRUTH),
    "an extreme": (OUTLIER, Y, TRUTH),
    "an outlier": (np.r_[1e6, X[1:]], Y, TRUTH),
    "rounded floats": (WHOLE_X, WHOLE_Y, 0.394),
    "rounded ints": (WHOLE_X.astype(int), WHOLE_Y.astype(int), 0.394),
    "offset floats": (WHOLE_X + 1.7e9, WHOLE_Y + 1.7e9, 0.394),
    "offset ints": (WHOLE_X.astype(int) + 1_700_000_000, WHOLE_Y.astype(int), 0.394),
    "every row twice": (np.tile(X, 2), np.tile(Y, 2), TRUTH),
    "a constant column": (np.column_stack([X, np.ones(1000)]), Y, TRUTH),
    "only a constant": (np.ones(1000), Y, 0),
    "bool label": (CLASS, Y, 0.267),
    "int label": (CLASS.astype(int), Y, 0.267),
    "text label": (np.where(CLASS, "up", "down"), Y, 0.267),
    "label as y": (Y, CLASS.tolist(), 0.267),
}


def notes_of(x, y, **options):
    return " ".join(estimate(x, y, **options).notes)


def slow_series(rng, size, memory=0.99):
    series = rng.standard_normal(size)
    for i in range(1, size):
        series[i] += memory * series[i - 1]
    return series


@pytest.mark.parametrize("case", CASES)
def test_the_default_gives_the_right_answer(case):
    x, y, truth = CASES[case]
    assert estimate(x, y).value == pytest.approx(truth, abs=2 * SPREAD)


@pytest.mark.parametrize("method", METHODS)
def test_no_method_crashes_or_leaves_the_real_numbers(method):
    for case, (x, y, _) in (CASES | {"y = x": (X, X, None)}).items():
        result = estimate(x, y, method=method, stderr=True)
        assert np.isfinite([result.value, result.stderr]).all(), case


def test_clean_data_earns_no_note():
    assert [estimate(X, Y, method=method).notes for method in METHODS] == [()] * len(METHODS)


def test_repeated_rows_count_once_and_earn_a_note():
    twice = estimate(np.repeat(X, 2), np.repeat(Y, 2))
    assert (twice.value, twice.n) == (estimate(X, Y).value, 1000)
    assert "1,000 repeated rows" in twice.notes[0]


def test_rounding_and_atoms_are_not_taken_for_repeats():
    assert estimate(np.round(X, 1), np.round(Y, 1)).n == 1000
    assert estimate(X * CLASS, Y * CLASS).n == 1000


def test_a_constant_column_adds_nothing_and_is_named():
    result = estimate(np.column_stack([X, np.ones(1000)]), Y)
    assert result.value == estimate(X, Y).value
    assert "'x1'" in result.notes[0]


@pytest.mark.parametrize("method", METHODS)
def test_a_copy_is_at_the_ceiling(method):
    assert "ceiling" in notes_of(X, X, method=method)


def test_a_function_of_several_columns_is_at_the_ceiling():
    assert "ceiling" in notes_of(np.column_stack([X, Y]), X + Y)


def test_a_label_is_symmetric_and_never_above_its_entropy():
    assert estimate(CLASS, Y).value == estimate(Y, CLASS).value
    shares = np.bincount(CLASS) / 1000
    assert 0.65 < estimate(X, CLASS).value <= -shares @ np.log(shares) + 1e-12


@pytest.mark.parametrize("method", METHODS)
def test_labels_that_all_differ_are_refused(method):
    with pytest.raises(MirobustError, match="'y' has 1,000 different labels"):
        estimate(X, np.arange(1000).astype(str), method=method)


def test_a_nan_is_named_and_dropped_only_on_request():
    x = np.column_stack([X, np.where(np.arange(1000) == 17, np.nan, Y + X)])
    with pytest.raises(MirobustError, match=r"column 'x1' \(first in row 17"):
        estimate(x, Y)
    assert estimate(x, Y, drop_missing=True, method="ksg").n == 999


@pytest.mark.parametrize("method", METHODS)
def test_a_call_repeats_exactly_and_leaves_its_input_alone(method):
    x, y = np.column_stack([WHOLE_X, X**2]), Y.copy()
    x.flags.writeable = y.flags.writeable = False
    assert estimate(x, y, method=method) == estimate(x, y, method=method)
    assert (x[:, 0] == WHOLE_X).all() and (y == Y).all()


def test_slow_series_earn_a_note_whose_remedies_work():
    rng = np.random.default_rng(1)
    x, y = slow_series(rng, 1000), slow_series(rng, 1000)
    assert "serially dependent" in notes_of(x, y) and "lags=1" in notes_of(x, y, method="ksg")
    for method in ("robust", "ksg"):
        assert estimate(x, y, lags=1, method=method).value == pytest.approx(0, abs=0.03)
    pairs = [
        [slow_series(np.random.default_rng([s, side]), 1000) for side in (0, 1)] for s in range(20)
    ]
    assert sum(estimate(*pair, lags=1, permutations=19).p_value <= 0.05 for pair in pairs) <= 3

    x, y = slow_series(rng, 50_000), slow_series(rng, 50_000)
    thinned = estimate(x, y, thin="auto", permutations=99)
    assert abs(thinned.value) < 0.03 and thinned.p_value > 0.05


def test_lags_keep_what_two_series_really_share():
    rng = np.random.default_rng(2)
    x = slow_series(rng, 3000)
    y = 0.8 * x + 0.6 * slow_series(rng, 3000)
    assert estimate(x, y, lags=1).value == pytest.approx(TRUTH, abs=0.07)


def test_the_factors_of_a_balanced_design_share_nothing():
    variety, site, _ = np.indices((10, 6, 2)).reshape(3, -1).astype(str)
    assert estimate(variety, site).value == 0


@pytest.mark.parametrize("levels", [(2, 4, 2, 5), (4, 6, 6), (3, 3, 3, 3, 3), (2, 10, 10)])
@pytest.mark.parametrize("replicates", [1, 2])
def test_no_factor_of_a_full_design_is_told_by_all_the_others(levels, replicates):
    first, *others, _ = np.indices((*levels, replicates)).reshape(len(levels) + 1, -1).astype(str)
    assert estimate(np.transpose(others), first).value == pytest.approx(0, abs=0.01)
