import numpy as np
import pytest
from scipy.signal import butter, lfilter

import mirobust
from benchmarks import verdicts
from benchmarks.accuracy.tasks import tasks_of


def test_mixed_units_fail_ksg_and_not_robust():
    rng = np.random.default_rng(0)
    table = rng.standard_normal((1500, 8)) + rng.standard_normal((1500, 1))
    x, y = table[:, :4] * [1, 10, 1e3, 1e5], table[:, 4:]
    found = mirobust.audit(x, y, methods=["robust", "ksg"], repeats=1, jobs=1)
    assert found.failures["robust"] == [] and "scaling" in found.failures["ksg"]
    assert found.trusted == "robust" and found.verdict.startswith("Report 0.")


def test_clean_pairs_raise_no_false_alarm():
    alarms = 0
    for seed in range(10):
        x, noise = np.random.default_rng(seed).standard_normal((2, 400))
        found = mirobust.audit(x, x + noise, methods="robust", repeats=1, jobs=1)
        alarms += bool(found.failures["robust"])
    assert alarms <= 1


def test_a_steady_method_that_sees_nothing_is_not_trusted(restore_methods):
    mirobust.register("blind")(lambda x, y: 0.0)
    x, noise = np.random.default_rng(0).standard_normal((2, 300))
    found = mirobust.audit(x, x + noise, methods=["blind", "robust"], tests="scaling", jobs=1)
    assert (found.grade("blind"), found.trusted) == ("LOW", "robust")


def test_a_large_table_is_tested_on_part_of_its_rows():
    x, noise = np.random.default_rng(0).standard_normal((2, 16_000))
    found = mirobust.audit(x, x + noise, methods="robust", tests="scaling", rows=1000, jobs=1)
    assert found.table["stderr"][0] == pytest.approx(np.sqrt(0.5 / 1000), rel=0.2)
    assert "1,000 rows, drawn" in found.notes[0]


@pytest.mark.parametrize(
    "options, message",
    [
        ({"tests": ["scale"]}, "Did you mean 'scaling'"),
        ({"tests": ["mixing"]}, "Too few numeric columns"),
        ({"methods": []}, "At least one method"),
        ({"unit": "bytes"}, "no unit 'bytes'"),
    ],
)
def test_a_refusal_names_the_cause(options, message):
    with pytest.raises(mirobust.MirobustError, match=message):
        mirobust.audit(np.arange(60.0), np.arange(60.0) % 7.5, **options)


def test_a_value_that_still_rises_with_the_rows_is_a_floor():
    x = np.random.default_rng(0).standard_normal((300, 3))
    y = np.sin(3 * x[:, 0] * x[:, 1]) + np.cos(4 * x[:, 2]) + x[::-1, 0] / 100
    found = mirobust.audit(x, y, methods="robust", tests="rising", jobs=1)
    assert (found.trusted, found.grade("robust")) == (None, "FLOOR")
    assert f"at least {found.floor:.3f}" in found.verdict


def test_a_part_that_tells_more_than_the_whole_fails_a_method():
    x = np.random.default_rng(0).standard_normal((600, 12))
    found = mirobust.audit(x, x[:, 4] + x[::-1, 0] / 2, methods="ksg", tests="parts", jobs=1)
    assert found.failures == {"ksg": ["parts"]}


def test_chance_agreement_of_two_series_fails_the_null():
    x, y = lfilter([1], [1, -0.98], np.random.default_rng(0).standard_normal((2, 2000)))
    found = mirobust.audit(x, y, methods="ksg", tests="null", jobs=1)
    assert found.verdict.startswith("Report no number")
    assert mirobust.audit(x, y, methods="robust", tests="null", jobs=1).trusted


@pytest.mark.parametrize("rows", [1000, 30_000])
def test_fewer_rows_of_two_unrelated_rhythms_still_share_nothing(rows):
    band = butter(4, [0.48, 0.52], "bandpass")
    x, y = lfilter(*band, np.random.default_rng(0).standard_normal((2, 2000)))
    found = mirobust.audit(x, y, methods="robust", tests=["rows", "rising"], rows=rows)
    assert found.table["estimate"].max() < 0.1 and "dependence is shown" in found.verdict


@pytest.mark.parametrize("level", [np.arange(600) // 200, np.arange(600) % 12])
def test_a_sorted_table_and_a_repeating_design_pass_the_null(level):
    y = 3 * level + np.random.default_rng(0).standard_normal(600)
    assert mirobust.audit(level, y, methods=["robust", "ksg"], tests="null").failures == {
        "robust": [],
        "ksg": [],
    }


def test_a_normal_model_that_does_not_fit_gives_a_floor():
    rng = np.random.default_rng(0)
    x, noise = rng.standard_normal((2, 1200, 32))
    # The correlation changes with a hidden regime, and the rows are too few for a mixture.
    rho = rng.choice([-0.3, 0.2, 0.5, 0.9], (1200, 1))
    found = mirobust.audit(x, rho * x + np.sqrt(1 - rho**2) * noise, methods="robust", tests="fit")
    assert found.failures == {"robust": ["fit"]} and "at least" in found.verdict
    assert mirobust.audit(x, x + noise, methods="robust", tests="fit").is_plain


@pytest.mark.parametrize("size, is_plain", [(200, False), (2000, True)])
def test_no_dependence_is_worded_as_an_absence_of_evidence(size, is_plain):
    x, y = np.random.default_rng(0).standard_normal((2, size))
    found = mirobust.audit(x, y, methods="robust")
    assert found.is_plain == is_plain and "dependence is shown" in found.verdict


def test_right_values_are_reported_and_wrong_ones_are_not():
    names = {"Wrapped 8+8, 1,000", "Four curves, 500", "400 codes, 2,000", "Tight 3+3, 300"}
    rows = [row for task in tasks_of("hard", 0, names) for row in verdicts.audited(task, 0)]
    assert {row["plain"] for row in rows if row["error"] > 0.2} == {False}
    assert {row["plain"] for row in rows if row["error"] < 0.05 and not row["cut"]} == {True}


def test_given_columns_take_away_what_they_tell(tmp_path):
    z, a, b, error = np.random.default_rng(0).standard_normal((4, 2000))
    found = mirobust.audit(np.c_[z + a, b], 2 * z + b + error, given=z, out=tmp_path / "a")
    assert list(found.failures) == ["robust", "ksg", "gaussian"] and found.is_plain
    assert found.table["estimate"][0] == pytest.approx(np.log(2) / 2, abs=0.04)


def test_its_trials_are_those_of_its_config_on_any_number_of_threads(tmp_path):
    """Also those that were spared, as they would have given robust the same input."""
    rng = np.random.default_rng(0)
    x = np.exp(rng.standard_normal((300, 3)))
    y = x @ [1, -1, 0.5] + rng.standard_normal(300) / 20
    found = mirobust.audit(x, y, methods="robust", out=tmp_path / "a", jobs=2).results.trials
    again = mirobust.run(tmp_path / "a/repeat.yaml", tmp_path, fresh=True, jobs=1).trials
    np.testing.assert_allclose(found["estimate"], again["estimate"], atol=1e-4)
    values = found.set_index("change")["estimate"]
    assert values["as given"] == values["mixed units"] > values["ranks"] + 0.1


def test_a_change_that_leaves_too_few_rows_for_the_labels_is_skipped(tmp_path):
    code = np.arange(400) % 150
    y = np.sin(code) + np.random.default_rng(0).standard_normal(400) / 5
    found = mirobust.audit(
        code.astype(str), y, methods="robust", independent=True, out=tmp_path / "a"
    )
    assert "Not tested with a quarter of the rows: column 'x' has" in " ".join(found.notes)
    assert "quarter" not in (tmp_path / "a/repeat.yaml").read_text()
    assert found.verdict.startswith("Half of the rows are too few")


def test_a_rival_that_refuses_the_table_is_left_out(tmp_path):
    design = np.indices((5, 4, 4)).reshape(3, -1).T  # No two rows share all their labels.
    y = design.sum(axis=1) + np.random.default_rng(0).standard_normal(80)
    for _ in range(2):
        found = mirobust.audit(design.astype(str), y, tests="copies", out=tmp_path / "a")
        assert "ksg" not in found.failures and "Not tested: ksg, which" in " ".join(found.notes)
        assert found.paths[0].parent == tmp_path / "a"


def test_a_label_cannot_lack_more_than_its_entropy():
    rng = np.random.default_rng(0)
    label = rng.integers(20, size=400)
    x = np.c_[label + rng.random(400) / 2, rng.standard_normal(400)]
    found = mirobust.audit(x, label.astype(str), methods="robust", tests="rising")
    rise, estimate = found.table["drift"][1], found.estimates["robust"]
    assert rise <= estimate.entropy - estimate.value < estimate.value - found.table["estimate"][1]
