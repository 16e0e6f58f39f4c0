import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest

import mirobust


def test_three_informative_three_redundant_and_ten_noise_columns():
    rng = np.random.default_rng(0)
    a, b, c, blur, error = rng.standard_normal((5, 1500))
    columns = {"a": a, "b": b, "c": c, "A": 3 * a + 1, "B": np.exp(b), "C": c + blur / 2}
    noise = {f"noise{i}": rng.standard_normal(1500) for i in range(10)}
    found = mirobust.features(pd.DataFrame(columns | noise), a + b + c + error, jobs=1)
    for role in (found.informative, found.redundant):
        assert sorted(name.lower() for name in role) == ["a", "b", "c"]
    assert set(found.noise) == set(noise)
    assert found.table["cumulative"][2] == pytest.approx(np.log(2), abs=0.07)


def test_two_columns_that_tell_nothing_alone_are_found_together():
    x = np.random.default_rng(0).standard_normal((800, 4))
    found = mirobust.features(x, x[:, 1] * x[:, 3] > 0, jobs=1)
    assert (sorted(found.informative), sorted(found.noise)) == (["x1", "x3"], ["x0", "x2"])


@pytest.mark.parametrize("used, advice", [(1, "can help"), (2, "unlikely to help")])
def test_a_score_is_set_against_its_inputs(used, advice):
    *x, error = np.random.default_rng(0).standard_normal((3, 2000))
    x = np.transpose(x)
    score = x[:, :used].sum(axis=1)
    assert advice in mirobust.features(x, x.sum(axis=1) + error > 0, score=score, jobs=1).verdict


def test_select_k_best_sees_dependence_without_correlation():
    x = np.random.default_rng(0).standard_normal((500, 5))
    label = (np.abs(x[:, 3]) > 0.7).astype(int)
    selector = SelectKBest(mirobust.mi_scores, k=1).fit(x, label)
    assert selector.get_support(indices=True).tolist() == [3]
    assert selector.scores_[3] == pytest.approx(np.log(2), abs=0.05)
