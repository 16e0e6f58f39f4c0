"""How often the interval of a gain in `features` holds its true value, on sums of four columns."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.signal import fftconvolve

import mirobust

# The spread of the noise. The columns are normal in the first kind, and else uniform.
KINDS = {"normal": 1.0, "uniform": 0.1, "nearly exact": 0.005}
_WEIGHTS = np.array([1, 0.8, 0.6, 0.4])
_STEP = 1e-4


def outcomes(kind: str, size: int, seed: int) -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng([seed, size])
    x = rng.standard_normal((size, 6)) if kind == "normal" else rng.random((size, 6))
    y = x[:, :4] @ _WEIGHTS + KINDS[kind] * rng.standard_normal(size)
    table, unknown = mirobust.features(x, y, jobs=1).table, np.ones(4, bool)
    for row in table[table["role"] == "informative"].itertuples():
        if (column := int(row.column[1:])) < 4:
            before, unknown[column] = _entropy(kind, _WEIGHTS[unknown]), False
            truth = before - _entropy(kind, _WEIGHTS[unknown])
            is_covered = row.gain_low <= truth <= row.gain_high
            yield {
                "kind": kind,
                "rows": size,
                "truth": truth,
                "gain": row.gain,
                "covered": is_covered,
            }


def _entropy(kind: str, weights: np.ndarray) -> float:
    """Of the noise plus the columns with these weights, up to a constant."""
    if kind == "normal":
        return np.log1p(weights @ weights) / 2
    mass = np.exp(-(np.arange(-6, 6, _STEP / KINDS[kind]) ** 2) / 2)
    for weight in weights:
        mass = fftconvolve(mass, np.ones(round(weight / _STEP)))
    mass = mass[mass > 0] / mass.sum()
    return -mass @ np.log(mass)
