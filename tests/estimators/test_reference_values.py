"""Values computed by other programs: NPEET (commit 8b0d948) and Kraskov's MILCA."""

import json
from pathlib import Path

import numpy as np
import pytest

from mirobust import entropy, estimate
from mirobust.estimators.lnc import default_alpha

MILCA = Path(__file__).parents[3] / "shared" / "milca"


def equal_rho(dx, dy, rho, seed, n=2000):
    covariance = np.full((dx + dy, dx + dy), rho) + (1 - rho) * np.eye(dx + dy)
    draws = np.random.default_rng(seed).standard_normal((n, dx + dy))
    return np.hsplit(draws @ np.linalg.cholesky(covariance).T, [dx])


@pytest.mark.parametrize(
    ("sample", "ksg_1", "ksg_3", "x_entropy"),
    [
        ((1, 1, 0.5, 1), 0.176879827, 0.152355428, 1.408217),
        ((1, 1, 0.99, 2), 1.982394769, 1.983068807, 1.427519),
        ((4, 4, 0.5, 3), 0.482702850, 0.519078860, 5.025510),
        ((2, 3, 0.8, 4), 0.830034006, 0.843377830, 2.291832),
    ],
)
def test_ksg_and_entropy_match_npeet(sample, ksg_1, ksg_3, x_entropy):
    x, y = equal_rho(*sample)
    assert estimate(x, y, method="ksg", k=1).value == pytest.approx(ksg_1, abs=1e-8)
    assert estimate(x, y, method="ksg", k=3).value == pytest.approx(ksg_3, abs=1e-8)
    assert entropy(x, k=3) == pytest.approx(x_entropy, abs=1e-5)


@pytest.mark.parametrize(
    ("sample", "k", "expected"),
    [
        ((1, 1, 0.5, 1), 5, 0.125888),
        ((1, 1, 0.99, 2), 5, 2.000834),
        ((4, 4, 0.5, 3), 10, 2.169113),
        ((2, 3, 0.8, 4), 10, 0.884734),
        ((1, 1, 0.999999, 5), 5, 6.049859),
    ],
)
def test_lnc_matches_npeet(sample, k, expected):
    result = estimate(*equal_rho(*sample), method="lnc", k=k, alpha=0.25)
    assert result.value == pytest.approx(expected, abs=1e-5)


@pytest.mark.skipif(not MILCA.is_dir(), reason="MILCA's samples are not beside the checkout")
def test_ksg2_matches_milca():
    cases = json.loads((MILCA / "cases.json").read_text())
    tables = {name: np.loadtxt(MILCA / name, comments="%") for name in {c["file"] for c in cases}}
    for case in cases:
        table = tables[case["file"]]
        table = (table - table.mean(axis=0)) / table.std(axis=0)
        x, y = table[:, case["x_columns"]], table[:, case["y_columns"]]
        value = estimate(x, y, method="ksg2", k=case["k"]).value
        assert value == pytest.approx(case["expected_nats"], abs=1e-7), case


@pytest.mark.parametrize(
    ("dimension", "k", "tabulated"), [(2, 5, 0.372), (2, 10, 0.631), (3, 10, 0.490), (5, 10, 0.239)]
)
def test_default_alpha_is_near_the_table_of_gao_et_al(dimension, k, tabulated):
    assert default_alpha(dimension, k) == pytest.approx(tabulated, rel=0.3)


def test_scaling_gives_zero_exactly_and_minus_one_over_k_with_npeets_margin():
    x, y = equal_rho(1, 1, 0.5, 0, n=10_000)
    assert estimate(x * 1e5, y, method="ksg").value == pytest.approx(0, abs=0.01)
    margin = estimate(x * 1e5, y, method="ksg", radius_margin=1e-15)
    assert margin.value == pytest.approx(-0.31, abs=0.03)


def test_a_copy_breaks_lnc_but_not_lnc2():
    x, y = equal_rho(1, 1, 0.9, 0, n=10_000)
    copied = np.hstack([x, x])
    assert estimate(copied, y, method="lnc", k=8).value > 5
    assert estimate(copied, y, method="lnc2", k=8).value == pytest.approx(0.83, abs=0.03)


def test_lnc_sees_past_the_ceiling_of_ksg():
    x, y = equal_rho(1, 1, 1 - 1e-10, 0, n=5000)
    assert estimate(x, y, method="ksg", k=8).value == pytest.approx(6.37, abs=0.03)
    assert estimate(x, y, method="lnc", k=8).value == pytest.approx(11.06, abs=0.05)
