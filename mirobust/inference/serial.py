"""Serial dependence: whether a side's rows depend on earlier rows, and for how long."""

import numpy as np

from mirobust.arrays import Floats, Ints
from mirobust.data.columns import Columns
from mirobust.data.dataset import Dataset
from mirobust.errors import MirobustError
from mirobust.inference.basis import cosines, quantiles, unit_columns
from mirobust.seeds import own_rng

_MOST_ROWS = 2**14  # A longer series is judged by its start, and by evenly spaced rows.
_MOST_CELLS = 2**21
_FALSE_ALARM_RATE = 0.01  # Of each test of each side. Both sides must raise one.
_SLOW_STRETCHES = 40
_WEAKEST = 0.1  # Two such autocorrelations widen a variance by 2%.
# Chance agreement between two series grows with the product of their autocorrelations (Bartlett
# 1935): this one widens its variance by a tenth.
_HARMLESS_PRODUCT = 0.05


def signals(side: Columns, strata: Ints | None = None) -> Floats:
    """The level and the spread of each column, less their mean in each stratum, as (N, 2d)."""
    every = -(-side.values.size // _MOST_CELLS)
    waves = cosines(side.values[:, ::every], 2).reshape(len(side), -1)
    if strata is not None:
        sums = np.zeros((strata.max() + 1, waves.shape[1]))
        np.add.at(sums, strata, waves)
        sizes = np.bincount(strata)[strata, None]
        waves = waves - sums[strata] / sizes
        # Means as chance would give them go back in, or the rows of a stratum would repel.
        chance = own_rng(0, "strata").standard_normal((len(sums), sums.shape[1]))[strata]
        waves = waves + chance * waves.std(axis=0) / np.sqrt(sizes)
    return unit_columns(waves)


def autocorrelations(series: Floats, lags: int | None = None) -> Floats:
    """Of each column of a centred (N, d) array with unit variance, at the first lags or all N."""
    size = len(series)
    least = size + (lags or size)  # With less padding, the end would wrap round to the start.
    padded = min(odd << (least // odd).bit_length() for odd in (1, 3, 5))
    spectrum = np.fft.rfft(series.T, padded)
    return np.fft.irfft(spectrum * spectrum.conj(), padded)[:, : lags or size].T / size


def is_serial(series: Floats) -> bool:
    """Whether some column of `signals` has a clear autocorrelation or a clear spectral peak.

    The first shows a short memory at any lag, and the second (Fisher 1929) a faint but long one.
    """
    size, width = series.shape
    if size > _MOST_ROWS:
        parts = series[:_MOST_ROWS], series[:: -(-size // _MOST_ROWS)]
        return any(is_serial(unit_columns(part - part.mean(axis=0))) for part in parts)
    found = np.abs(autocorrelations(series, size // 2)[1:]).max(axis=1, initial=0)
    # Lag l gets a share 1/l(l + 1) of the false alarms, and P(|z| > t) < exp(−t²/2)/3 from 2.4 on.
    lags = np.arange(1.0, len(found) + 1)
    limits = np.sqrt(2 * np.log(width * lags * (lags + 1) / 3 / _FALSE_ALARM_RATE) / size)
    if (found > np.maximum(limits, _WEAKEST)).any():
        return True
    peak = np.abs(np.fft.rfft(series, axis=0)).max() ** 2 / size
    return bool(peak > np.log(width * size / _FALSE_ALARM_RATE))


def memory(data: Dataset) -> int:
    """The first spacing of rows from which x and y hardly agree by chance, or N/4 if none is.

    A rhythm's autocorrelation passes through 0 and returns, so the lags beyond must be quiet too.
    """
    x, y = (np.abs(autocorrelations(signals(side))).max(axis=1) for side in (data.x, data.y))
    floor = 8 / data.size  # What noise alone gives at the largest of some dozen lags.
    step = 1
    while step < data.size // 4:
        if (x * y)[step : 2 * step + 24].max() < _HARMLESS_PRODUCT + floor * np.sqrt(step):
            break
        step += 1 + step // 4
    return step


def decorrelating_step(data: Dataset) -> int:
    """The step of `thin="auto"`."""
    step = memory(data)
    if data.size // step < 10 and step > 1:
        raise MirobustError(
            f"These series change too slowly to thin: only one row in {step} is independent, "
            f"which leaves {data.size // step}. Use lags=1 (--lags 1) instead."
        )
    return step


def stretches(side: Columns) -> float:
    """How often a typical slow column forgets its past: N·(1 − ρ), as in Dickey and Fuller (1979).

    1 − ρ is the slope of the ranks' variogram over N/200 rows, so that smoothness and a little
    noise do not sway it. A random walk gives about 6, whatever its length.
    """
    size, lag = len(side), max(len(side) // 200, 1)
    levels = unit_columns(quantiles(side.values) - 0.5)
    counts = np.mean((levels[lag:] - levels[:-lag]) ** 2, axis=0) / 2 * size / lag
    slow = counts[counts < min(_SLOW_STRETCHES, size / 2)]
    return float(np.median(slow)) if len(slow) else np.inf


def cycle_length(side: Columns) -> int:
    """A length near N that holds a whole number of seasons, so that its ends match."""
    size = len(side)
    lags = np.arange(int(0.8 * size), int(0.95 * size) + 1)
    return int(lags[(autocorrelations(signals(side))[lags].sum(axis=1) / (size - lags)).argmax()])
