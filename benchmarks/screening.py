"""The default estimator beside the tools that users would pick instead, all on every core."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import mirobust

# Rows, columns, and their kind. A dependent column needs neighbours, which makes it the slow case.
SCORES = [
    (500, 2000, "10 dependent"),
    (500, 2000, "all dependent"),
    (500, 2000, "all curved"),
    (500, 2000, "all counts"),
    (500, 2000, "all dependent, sorted"),
    (2000, 500, "10 dependent"),
    (100, 5000, "all dependent"),
    (50_000, 20, "all dependent"),
]
PAIRS = [
    (2000, 60, "10 dependent"),
    (2000, 60, "all dependent"),
    (2000, 60, "all curved"),
    (2000, 60, "all dependent, gaps"),
    (200, 150, "all dependent"),
    (20_000, 10, "all dependent"),
]
ONE_PAIR = [(rows, 1, "all dependent") for rows in (1000, 10_000, 100_000)]
TASKS = {
    "scores, label": SCORES,
    "scores, number": SCORES,
    "pairs": PAIRS,
    "estimate, label": ONE_PAIR,
    "estimate, number": ONE_PAIR,
}
_LEAST_SECONDS = 1.5


def screening(seed: int, only: str) -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng(seed)
    for task, shapes in TASKS.items():
        for rows, columns, kind in shapes if only in task else ():
            x, cause = _table(rows, columns, kind, rng)
            ours, theirs = (_seconds(call, x) for call in _contenders(task, cause))
            yield {
                "task": task,
                "rows": rows,
                "columns": columns,
                "kind": kind,
                "seconds": ours,
                "peer_seconds": theirs,
                "speedup": theirs / ours,
            }


def _table(rows: int, columns: int, kind: str, rng: np.random.Generator) -> tuple[Any, Any]:
    """The columns, and their common cause."""
    x, cause = rng.standard_normal((rows, columns)), rng.standard_normal(rows)
    cause = np.sort(cause) if "sorted" in kind else cause
    if "curved" in kind:
        x = x / 2 + np.sin(
            np.outer(cause, rng.uniform(0.5, 3, columns)) + rng.uniform(0, 6, columns)
        )
    else:
        x[:, : None if "all" in kind else 10] += cause[:, None]
    if "gaps" in kind:
        x[rng.random(x.shape) < 0.05] = np.nan
    return np.digitize(x, [-0.5, 1]) * 1.0 if "counts" in kind else x, cause


def _contenders(task: str, cause: np.ndarray) -> tuple[Callable[..., object], ...]:
    import ennemi
    from sklearn.feature_selection import mutual_info_classif, mutual_info_regression

    if task == "pairs":
        return mirobust.pairs, partial(ennemi.pairwise_mi, drop_nan=True)
    y = (cause > 0).astype(int) if "label" in task else cause
    peer = mutual_info_classif if "label" in task else mutual_info_regression
    if "estimate" in task:  # For one column, the peer's workers would only slow it.
        return partial(mirobust.estimate, y=y), partial(peer, y=y)
    return partial(mirobust.mi_scores, y=y), partial(peer, y=y, n_jobs=-1)


def _seconds(function: Callable[[np.ndarray], object], x: np.ndarray) -> float:
    """The median of as many calls as fit in a moment."""
    function(x[:, :4])  # Loads the code, and starts the peer's workers.
    taken: list[float] = []
    while sum(taken) < _LEAST_SECONDS:
        start = time.perf_counter()
        function(x)
        taken.append(time.perf_counter() - start)
    return float(np.median(taken))
