import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def frame():
    """c depends on a alone, with a true MI of 0.511."""
    a, b, noise = np.random.default_rng(0).standard_normal((3, 180)).round(6)
    return pd.DataFrame({"a": a, "b": b, "c": (0.8 * a + 0.6 * noise).round(6)})


@pytest.fixture
def data(frame, tmp_path):
    frame.to_csv(tmp_path / "data.csv", index=False)
    return "data.csv"
