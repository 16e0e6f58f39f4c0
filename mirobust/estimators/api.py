"""`estimate`: the mutual information of users' arrays and data frames."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from mirobust.data.build import as_dataset
from mirobust.data.labels import Discrete
from mirobust.estimators.measure import Estimate, measure


def estimate(
    x: Any,
    y: Any,
    *,
    method: str = "robust",
    k: int | None = None,
    seed: int = 0,
    given: Any = None,
    groups: Any = None,
    weights: Any = None,
    independent: bool = False,
    stderr: bool = False,
    permutations: int = 0,
    lags: int = 0,
    thin: int | Literal["auto"] = 1,
    discrete_x: Discrete = False,
    discrete_y: Discrete | None = None,
    discrete_given: Discrete = False,
    drop_missing: bool = False,
    keep_missing: bool = False,
    threads: int | None = None,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> Estimate:
    """The mutual information I(x; y) = E[log p(x, y) / (p(x) p(y))], in nats.

    Args:
        x, y: Arrays of shape (N,) or (N, d), lists, sparse matrices, or any data frames or series,
            paired row by row. Booleans, text and categoricals are class labels.
        method: "robust", "ksg", "ksg2", "lnc", "lnc2", "gaussian" or a registered name.
        k: The number of neighbours, if not the method's default.
        seed: Fixes every random choice. The same call gives the same value.
        given: Columns to condition on.
        groups: Each row's subject or trial. The value is then what holds for a new one.
        weights: Each row's weight in the population, at least 0.
        independent: Take the rows as independent, however they are ordered or grouped.
        stderr: Also estimate the standard error.
        permutations: Also test for independence, with this many shuffles.
        lags: For time series, condition on this many previous rows of x and y. It is not a delay:
            see `transfer_entropy`.
        thin: For time series, keep one row in this many; "auto" chooses the step.
        discrete_x, discrete_y, discrete_given: Numeric columns to read as class labels:
            True for all, or a list of names or positions. Unless `discrete_y` is given, a y of
            2 to 10 whole numbers, each in at least 10 rows, is a label; False keeps it numbers.
        drop_missing: Leave out rows with a missing value instead of refusing them.
        keep_missing: Count "missing" in x or `given` as a value of its own.
        threads: The most threads to use. By default, MIROBUST_THREADS or every core.
        progress: Called with (done, total) as permutations finish.
        **options: The method's own, such as `alpha` for "lnc".

    Raises:
        MirobustError: A ValueError that names the cause and the place.
    """
    data = as_dataset(
        x,
        y,
        given=given,
        groups=groups,
        weights=weights,
        independent=independent,
        discrete_x=discrete_x,
        discrete_y=discrete_y,
        discrete_given=discrete_given,
        drop_missing=drop_missing,
        keep_missing=keep_missing,
        seed=seed,
    )
    return measure(
        data,
        method=method,
        k=k,
        stderr=stderr,
        permutations=permutations,
        lags=lags,
        thin=thin,
        threads=threads,
        progress=progress,
        **options,
    )


def warm_up() -> None:
    """Compile or load every kernel, so that worker processes do not each compile their own."""
    sample = np.random.default_rng(0).standard_normal((300, 3))
    estimate(sample[:, 0], sample[:, 1], method="lnc")
    estimate(sample[:, :2], sample[:, 2], method="ksg2")
    estimate(sample[:, 0], sample[:, 1])
    estimate(sample[:, 0] > 0, sample[:, 1] > 0)
