"""The pieces of `robust` against closed forms, SciPy, scikit-learn and brute force."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial.hermite_e import hermeval
from scipy import stats
from sklearn.linear_model import Ridge

from mirobust.estimators.robust import normality, regression
from mirobust.estimators.robust.independence import cosine_basis
from mirobust.estimators.robust.pointwise.density_ratio import Density
from mirobust.estimators.robust.pointwise.gaussian import wishart_bias
from mirobust.estimators.robust.pointwise.infonce import infonce
from mirobust.estimators.robust.predictors.stepwise import forward_selection
from mirobust.estimators.robust.projections.unmixing import unmixing_matrix
from mirobust.estimators.robust.ranks import Ranks
from mirobust.estimators.robust.selection import Kind, Measurement, blend_by_paired_z
from mirobust.inference.folds import folds_of
from mirobust.neighbors import Points


@given(st.lists(st.integers(0, 6), min_size=2, max_size=30))
def test_ranks_are_scipys(values):
    ranks = Ranks.of(Points.of(np.array([values], float)))
    np.testing.assert_allclose(ranks.quantiles[0] * len(values) + 0.5, stats.rankdata(values))
    assert ranks.distinct[0] == len(set(values))


@given(st.integers(10, 200), st.integers(2, 10), st.integers(5, 300))
def test_folds_hold_out_each_row_once_and_never_train_on_it(size, count, most):
    folds = folds_of(size, count, most)
    assert np.concatenate([fold.held_out for fold in folds]).tolist() == list(range(size))
    assert not any(set(fold.held_out) & set(fold.training) for fold in folds)
    assert len({len(fold.training) for fold in folds}) == 1


@pytest.mark.parametrize(
    "held, rival, z, weight",
    [
        (Kind.PARAMETRIC, Kind.FLEXIBLE, 1.9, 0),
        (Kind.PARAMETRIC, Kind.FLEXIBLE, 3, 0.5),
        (Kind.PARAMETRIC, Kind.FLEXIBLE, 4.1, 1),
        (Kind.PREDICTIVE, Kind.FLEXIBLE, 2, 0.5),
        (Kind.FLEXIBLE, Kind.FLEXIBLE, 1.5, 0.25),
        (Kind.FLEXIBLE, Kind.PREDICTIVE, 0.5, 0.5),
        (Kind.FLEXIBLE, Kind.PREDICTIVE, -1, 0),
    ],
)
def test_the_selection_rule_is_the_documented_formula(held, rival, z, weight):
    base, noise = stats.zscore(np.random.default_rng(0).standard_normal((2, 400)), axis=1, ddof=1)
    base, lead = base + 1, z / 20
    blend = blend_by_paired_z(
        Measurement(base, held, "", set()), Measurement(base + noise + lead, rival, "", set())
    )
    assert blend.value == pytest.approx(1 + weight * lead, abs=1e-9)


@pytest.mark.parametrize("noise_ratio, margin", [(0.1, 0.5), (1.5, 1.5), (4, 2)])
def test_a_noisier_challenger_needs_a_larger_lead(noise_ratio, margin):
    base, noise = stats.zscore(np.random.default_rng(0).standard_normal((2, 400)), axis=1, ddof=1)
    lead = (margin + 1) * noise_ratio / 20
    held, rival = (1 + base + extra for extra in (0, noise_ratio * noise + lead))
    blend = blend_by_paired_z(*(Measurement(t, Kind.FLEXIBLE, "", set()) for t in (held, rival)))
    assert blend.value == pytest.approx(1 + lead / 2)


@pytest.mark.parametrize("dof", [np.inf, 3.0])
def test_a_densitys_ratios_are_scipys(dof):
    rng = np.random.default_rng(0)
    means, factors = rng.standard_normal((2, 5)), rng.standard_normal((2, 5, 7))
    model, rows = Density(np.log([0.3, 0.7]), means, factors @ factors.mT, dof), rng.random((6, 5))

    def log_density(values, part):
        each = [
            stats.multivariate_t(mean[part], covariance[part, part], df=dof).pdf(values)
            for mean, covariance in zip(model.means, model.covariances, strict=True)
        ]
        return np.log(0.3 * each[0] + 0.7 * each[1])

    crossed = [[np.r_[a[:2], b[2:]] for b in rows] for a in rows]
    margins = log_density(rows[:, :2], slice(2))[:, None] + log_density(rows[:, 2:], slice(2, 5))
    expected = log_density(np.array(crossed), slice(5)) - margins
    np.testing.assert_allclose(model.critic(rows, 2), expected, atol=1e-5)
    np.testing.assert_allclose(model.log_ratio(rows, 2), expected.diagonal(), atol=1e-5)


def test_the_residuals_of_a_right_model_are_normal():
    rng = np.random.default_rng(0)
    rows = stats.multivariate_t(np.zeros(3), np.eye(3), df=2, seed=rng).rvs(1500)
    residuals = Density.single(np.zeros(3), np.eye(3), 2).residuals(rows, rng)
    assert stats.kstest(residuals.ravel(), "norm").pvalue > 0.01
    assert normality.negentropy(residuals) == 0 < normality.negentropy(rows)


def test_the_edgeworth_sum_is_that_of_the_hermite_moments():
    rows = np.random.default_rng(0).standard_normal((12, 3))
    total = 0
    for orders in itertools.product(range(5), repeat=3):
        if sum(orders) in (3, 4):
            each = [
                hermeval(rows[:, c], np.eye(5)[n]) / math.factorial(n) ** 0.5
                for c, n in enumerate(orders)
            ]
            moment = np.prod(each, axis=0)
            total += (moment.sum() ** 2 - moment @ moment) / (12 * 11)
    assert normality._edgeworth(rows @ rows.T, 3) == pytest.approx(total / 2)


@pytest.mark.parametrize("size, width", [(100, 2), (200, 28), (500, 10), (1500, 100)])
def test_normal_rows_seldom_show_negentropy(size, width):
    rng, count = np.random.default_rng(1), 30_000 // size
    alarms = [normality.negentropy(rng.standard_normal((size, width))) > 0 for _ in range(count)]
    assert np.mean(alarms) <= 0.06


def test_a_function_of_other_columns_is_seen_and_dropped():
    a, b, c = np.random.default_rng(0).standard_normal((3, 1500))
    rows = stats.zscore(np.column_stack([a, a**2, b, np.sin(5 * b), a * b, c]))
    assert normality.negentropy(rows) > 1
    assert normality.unrepeated(rows, 0.1) == [0, 2, 5]


def test_the_wishart_bias_is_the_mean_on_independent_rows():
    tables = np.random.default_rng(0).standard_normal((4000, 7, 20))
    c = np.array([np.cov(table) for table in tables])
    x, y, both = (np.linalg.slogdet(part)[1] for part in (c[:, :4, :4], c[:, 4:, 4:], c))
    assert wishart_bias(20, 4, 3) == pytest.approx((x + y - both).mean() / 2, abs=0.01)


def test_infonce_meets_the_closed_form_and_no_critic_passes_it():
    x, noise = np.random.default_rng(0).standard_normal((2, 20_000))
    y = 0.8 * x + 0.6 * noise

    def bound(sharpness):
        def critic(rows):
            return sharpness * (y[rows] ** 2 - (y[rows] - 0.8 * x[rows, None]) ** 2 / 0.36) / 2

        return infonce(critic, len(x), 500).mean()

    assert bound(1) == pytest.approx(-np.log(0.6), abs=0.02)
    assert max(bound(0.5), bound(2)) < bound(1)


@pytest.mark.parametrize("width", [5, 80])
def test_ridge_weights_are_scikit_learns(width, monkeypatch):
    rng = np.random.default_rng(0)
    x, y = (stats.zscore(rng.standard_normal((40, count))) for count in (width, 2))
    monkeypatch.setattr(regression, "_PENALTIES", np.array([0.3]))
    expected = Ridge(0.3 * np.linalg.norm(x, 2) ** 2).fit(x, y).coef_.T
    fit = regression.Ridge(x, y)
    np.testing.assert_allclose(fit.weights, expected, atol=1e-9)
    others = Ridge(0.3 * np.linalg.norm(x, 2) ** 2, fit_intercept=False).fit(x[1:], y[1:])
    np.testing.assert_allclose(fit.left_out()[0], others.predict(x[:1])[0], atol=1e-9)


def test_forward_selection_finds_the_true_columns_and_none_in_noise():
    rng = np.random.default_rng(0)
    x, noise = (stats.zscore(rng.standard_normal((200, count))) for count in (500, 1))
    assert sorted(forward_selection(x, x[:, [3, 40, 77]].sum(axis=1)[:, None] + noise)) == [
        3,
        40,
        77,
    ]
    assert forward_selection(x, noise) == []


def test_unmixing_recovers_the_sources():
    rng = np.random.default_rng(0)
    sources = np.column_stack([rng.random(3000), rng.lognormal(size=3000), rng.laplace(size=3000)])
    white = np.linalg.qr(stats.zscore(sources) @ rng.standard_normal((3, 3)))[0] * 3000**0.5
    found = np.corrcoef(sources.T, (white @ unmixing_matrix(white, rng)).T)[:3, 3:]
    assert np.abs(found).max(axis=1).min() > 0.999


@given(st.integers(2, 40), st.integers(1, 30), st.integers(0, 99))
def test_the_cosine_basis_is_orthonormal_however_crowded_the_ranks(levels, skew, seed):
    values = np.floor(levels * np.random.default_rng(seed).random((1, 400)) ** skew)
    ranks = Ranks.of(Points.of(values))
    (basis,) = cosine_basis(ranks, 8, bound=np.inf)
    basis = np.vstack([np.ones(400), basis[basis.any(axis=1)]])
    np.testing.assert_allclose(basis @ basis.T / 400, np.eye(len(basis)), atol=1e-3)
    assert min(ranks.distinct[0], 3) <= len(basis) <= ranks.distinct[0]
