"""Series, groups and weights: a quick sample of what benchmarks/dependence.py measures."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import butter, lfilter
from sklearn.datasets import load_iris, load_wine

import mirobust
from benchmarks.dependence import COUPLED, PARTS, UNRELATED, WEIGHTED, trials
from mirobust import MirobustError, estimate
from mirobust.data.columns import Columns
from mirobust.estimators.notes import dependence_notes
from mirobust.inference.order import is_key, is_sorted_by_unseen_class
from mirobust.inference.pooling import Pooled

RNG = np.random.default_rng(0)
X, NOISE = RNG.standard_normal((2, 1000))
Y = 0.8 * X + 0.6 * NOISE


@pytest.mark.parametrize("case", [name for name in UNRELATED if "1+1" in name])
def test_unrelated_series_and_panels_share_nothing(case):
    errors, stderrs, p, _ = trials(UNRELATED[case], range(6), permutations=39)
    assert np.sum(np.abs(errors) > np.maximum(2 * stderrs, 0.03)) <= 1 and len(errors) == 6
    assert np.sum(p <= 0.05) <= 2


def test_three_slow_columns_a_side_share_nothing_unless_declared_independent():
    sides, _, _ = UNRELATED["AR 0.99, 3+3"](np.random.default_rng(0))
    found = estimate(*sides, stderr=True, quick=True)
    assert abs(found.value) < 2 * found.stderr < 0.4 and "independent=True" in found.notes[0]
    assert estimate(*sides, independent=True, quick=True).value > abs(found.value) + 0.15


@pytest.mark.parametrize("case", ["AR 0.7", "24-26 Hz at 100", "seasonal AR", "subjects of 10"])
def test_coupled_series_keep_their_information(case):
    errors, stderrs, _, truth = trials(COUPLED[f"{case}, 1+1"], range(4))
    assert abs(errors.mean()) < 0.1 * truth and stderrs.max() < 0.2 * truth
    sides, more, _ = COUPLED[f"{case}, 1+1"](np.random.default_rng(0))
    assert estimate(*sides, **more, permutations=99).p_value <= 0.02


@pytest.mark.parametrize("case", [name for name in PARTS["remedies"] if "8-12 Hz" in name])
def test_lags_and_thinning_work_on_rhythms(case):
    errors, stderrs, p, _ = trials(PARTS["remedies"][case], range(10), permutations=39)
    assert np.sum(p <= 0.05) <= 2 and np.sum(np.abs(errors) > np.maximum(2 * stderrs, 0.03)) <= 1


def test_random_walks_are_refused_with_a_remedy():
    x, y = np.random.default_rng(0).standard_normal((2, 2000)).cumsum(axis=1)
    with pytest.raises(MirobustError, match=r"random walks.*lags=1"):
        estimate(x, y)
    assert abs(estimate(x, y, lags=1).value) < 0.01
    walks = np.random.default_rng(1).standard_normal((40, 2, 300)).cumsum(axis=2)
    answered = trials(
        lambda rng: (walks[rng.integers(40)], {}, 0), range(40), permutations=0, quick=True
    )[0]
    assert len(answered) <= 10


IRIS, WINE = load_iris(), load_wine()
BY_X, BY_Y, CYCLE = np.argsort(X), np.argsort(Y), np.arange(1000) % 5
IN_PARTS = np.lexsort((Y, CYCLE))


@pytest.mark.parametrize(
    "x, y",
    [
        (X[BY_X], Y[BY_X]),
        (np.c_[X, NOISE + X][BY_Y], Y[BY_Y]),
        (np.c_[X, NOISE + X][BY_X], Y[BY_X]),
        (np.linspace(0, 9, 1000), np.sin(np.linspace(0, 9, 1000)) + NOISE / 100),
        (CYCLE + NOISE, CYCLE),
        (X[IN_PARTS], Y[IN_PARTS]),
        (WINE.data, WINE.target),
        (IRIS.data[:, 0], IRIS.data[:, 2]),
        (np.c_[IRIS.target, IRIS.data[:, 0]], IRIS.data[:, 2]),
    ],
)
def test_a_table_that_is_merely_sorted_keeps_its_value_and_gets_no_note(x, y):
    found, declared = (estimate(x, y, quick=True, independent=flag) for flag in (False, True))
    assert (found.value, found.notes) == (declared.value, declared.notes)


def test_a_column_of_years_does_not_hide_a_series():
    (x, y), _, _ = UNRELATED["AR 0.99, 3+3"](np.random.default_rng(0))
    found = estimate(np.c_[np.arange(2000) // 1000, x], y, quick=True, stderr=True)
    assert "serially dependent" in found.notes[0] and abs(found.value) < 3 * found.stderr


def test_a_series_beside_a_column_without_memory_does_not_lower_its_value():
    rng = np.random.default_rng(0)
    (walks, y), _, _ = UNRELATED["AR 0.99, 3+3"](rng)
    code = rng.integers(200, size=2000)
    y = y[:, 0] / y[:, 0].std() + rng.standard_normal(200)[code]
    alone = estimate(code.astype(str), y).value
    table = pd.DataFrame(walks).assign(code=code.astype(str))
    found = estimate(table, y, quick=True, stderr=True)
    assert alone > 0.25 and alone - 0.01 < found.value < alone + 2 * found.stderr


def people(rng, count=150, waves=8):
    """Sorted by wave. Each person has a lottery number, and an outcome that hardly changes."""
    person = np.tile(np.arange(count), waves)
    lottery, level = rng.standard_normal((2, count))[:, person]
    cause, noise = rng.standard_normal((2, len(person)))
    outcome = level + 0.3 * cause + 0.1 * noise
    return pd.DataFrame({"id": person, "lottery": lottery, "cause": cause, "outcome": outcome})


def test_a_number_drawn_for_each_person_tells_nothing_of_a_new_person(cli, tmp_path):
    table = people(np.random.default_rng(0))
    table.to_csv(tmp_path / "t.csv", index=False)
    found = estimate(table["lottery"], table["outcome"], groups=table["id"])
    words = ["estimate", "t.csv", "--y", "outcome", "--exclude", "cause", "--json"]
    shell, declared = (json.loads(cli(*words, *more).stdout) for more in ([], ["--independent"]))
    assert abs(found.value) < 0.05 and declared["value"] > 0.5
    assert shell["value"] == pytest.approx(found.value) and "150 groups" in shell["notes"][0]


def test_a_persons_equal_rows_are_no_repeats():
    table = people(np.random.default_rng(0))
    assert estimate(table["lottery"], table["outcome"] > 0, groups=table["id"]).n == len(table)


@pytest.mark.parametrize("classes, run", [(2, 1), (3, 1), (4, 5)])
def test_classes_that_take_turns_keep_their_value_when_rows_are_missing(classes, run):
    rng = np.random.default_rng(0)
    turn = np.delete(np.arange(300) // run % classes, [17, 140, 203])
    found = estimate(
        turn + rng.standard_normal(297) / 20, rng.permutation(classes)[turn].astype(str)
    )
    assert found.value == pytest.approx(np.log(classes), abs=0.03) and not found.notes


def test_a_label_that_switches_at_random_is_no_key():
    flips = np.random.default_rng(0).random((4, 500)) < [[0.02], [0.2], [0.5], [0.8]]
    assert not any(is_key(state, True) for state in flips.cumsum(axis=1) % 2.0)


def test_short_walks_do_not_pass_for_a_table_sorted_by_class():
    walks = np.random.default_rng(0).standard_normal((100, 2, 150, 1)).cumsum(axis=2)
    sides = [[Columns.of(walk, "") for walk in pair] for pair in walks]
    assert sum(is_sorted_by_unseen_class(*pair) for pair in sides) <= 2


@pytest.mark.parametrize("band", [(0.48, 0.52), (0.7, 0.8)])
def test_short_fast_rhythms_do_not_pass_for_a_table_sorted_by_class(band):
    noise = np.random.default_rng(0).standard_normal((50, 2, 550))
    rhythms = lfilter(*butter(4, band, "bandpass"), noise)[..., 300:]
    assert not any(
        is_sorted_by_unseen_class(*(Columns.of(r, "") for r in pair)) for pair in rhythms
    )


def test_lags_stay_within_a_trial():
    x, y = np.random.default_rng(0).standard_normal((2, 200, 10)).cumsum(axis=2).reshape(2, -1)
    found = estimate(x, y, lags=1, groups=np.arange(2000) // 10)
    assert found.n == 1800 and abs(found.value) < 0.01


@pytest.mark.parametrize("case", ["rho 0, noise 1", "rho 0.9, noise 0", "rho 0.6, noise 1"])
def test_weights_give_the_weighted_population(case):
    errors, _, _, _ = trials(WEIGHTED[case], [0], permutations=0)
    assert abs(errors[0]) < 0.03


def test_the_error_bar_reflects_the_effective_rows():
    plain = estimate(X, Y, stderr=True)
    even = estimate(X, Y, weights=np.full(1000, 7), stderr=True)
    assert (even.value, even.stderr) == pytest.approx((plain.value, plain.stderr))
    few = estimate(X, Y, weights=np.where(np.arange(1000) < 250, 1, 1e-6), stderr=True)
    assert few.stderr == pytest.approx(2 * plain.stderr, rel=0.25)
    half = estimate(X, Y, weights=np.arange(1000) < 500)
    assert (half.n, half.value) == (500, pytest.approx(estimate(X[:500], Y[:500]).value))


@pytest.mark.parametrize(
    "options, message",
    [
        ({"weights": np.r_[1, -1, np.ones(998)]}, "row 1, counting from 0 is negative"),
        ({"weights": np.r_[np.nan, np.ones(999)]}, "1 in column 'weights'"),
        ({"weights": np.zeros(1000)}, "No weight is above 0"),
        ({"weights": np.exp(9 * NOISE)}, "effective rows"),
        ({"weights": np.ones(1000), "method": "ksg"}, "takes no weights"),
        ({"groups": np.arange(999)}, "1,000 rows but groups has 999"),
        ({"groups": np.arange(1000) // 2, "lags": 2}, "in its own group"),
    ],
)
def test_a_refusal_names_the_cause(options, message):
    with pytest.raises(MirobustError, match=message):
        estimate(X, Y, **options)


def test_a_gap_can_count_as_a_value():
    label = NOISE > 0
    for x in (np.where(label, np.nan, X), np.where(label, None, np.where(X > 0, "a", "b"))):
        with pytest.raises(MirobustError, match=r"--drop-missing.*--keep-missing"):
            estimate(x, label)
        assert estimate(x, label, keep_missing=True).value == pytest.approx(np.log(2), abs=0.02)
    at_random = np.where(RNG.random(1000) < 0.3, np.nan, X)
    assert estimate(at_random, Y, keep_missing=True).value == pytest.approx(0.7 * 0.511, abs=0.07)


@pytest.mark.parametrize("piped", [False, True])
def test_the_analyses_and_their_configs_take_groups_weights_and_gaps(cli, tmp_path, piped):
    table = people(np.random.default_rng(0), 60, 3).assign(w=np.linspace(1, 2, 180))
    table.loc[::9, "cause"] = np.nan
    table.to_csv(tmp_path / "t.csv", index=False)
    gaps = "keep_missing" if piped else "drop_missing"
    options = {"groups": table["id"], "weights": table["w"], gaps: True}
    wanted = estimate(table["cause"], table["outcome"], **options).value
    words = ["t.csv", "--x", "cause", "--y", "outcome", "--weights", "w", "--jobs", 1, "--json"]
    words += [f"--{gaps.replace('_', '-')}", "--test", "copies", "--repeats", 1]
    found = json.loads(cli("audit", *words).stdout)
    repeated = mirobust.run("results/t-audit/repeat.yaml", fresh=True, jobs=1).trials
    assert [found["table"][0]["estimate"], repeated["estimate"][0]] == pytest.approx([wanted] * 2)


def test_thinning_a_sorted_table_is_always_said():
    sorted_table = SimpleNamespace(is_grouped=False, strata=np.zeros(9))
    thinned = Pooled(0.5, 0.07, step=3, chance=0.0, naive=0.5, pointwise=np.zeros(9))
    assert "independent=True" in next(dependence_notes(sorted_table, thinned))
