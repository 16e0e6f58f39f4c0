"""The tasks of a study with known truth, for scripts that run `robust` on them."""

import time
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from loky import get_reusable_executor

from mirobust import threads
from mirobust.data.dataset import Dataset
from mirobust.estimators.robust import best_measurement
from mirobust.estimators.robust.selection import Measurement
from mirobust.experiment.config.settings import load_config
from mirobust.experiment.execution.local import ONE_THREAD
from mirobust.experiment.execution.plan import make_plan
from mirobust.experiment.execution.trial import Sampler

ROOT = Path(__file__).parents[2]
RESULTS = ROOT / "benchmarks/results"


class Task(NamedTuple):
    name: str
    data: Dataset
    truth: float | None

    def run(self) -> tuple[Measurement, float]:
        """What `robust` finds, and the processor's seconds."""
        start = time.process_time()
        return best_measurement(replace(self.data)), time.process_time() - start


def tasks_of(study: str, seed: int, names: Container[str] | None = None) -> Iterator[Task]:
    """A fresh sample of each task, or of those that are named."""
    sampler = Sampler(seed, {})
    points = make_plan(load_config(ROOT / f"configs/{study}.yaml")).points
    for name, point in {point.labels["task"]: point for point in points}.items():
        if names is None or name in names:
            sample = sampler.sample(point.recipe.sample_steps, 0)
            yield Task(name, sample.data, sample.truth)


def is_too_high(value: Any, stderr: Any, truth: Any) -> Any:
    """By three standard errors and 5%. A truth of 0 is allowed what 5% is of 0.1."""
    return value - truth > np.maximum(3 * stderr, 0.05 * np.maximum(truth, 0.1))


def each(function: Callable[[Any], list[dict[str, Any]]], items: Iterable[Any]) -> pd.DataFrame:
    """The rows that the function gives for each item, from a process on each core."""
    # Or else the OpenMP threads of scikit-learn spin on the cores of the other processes.
    pool = get_reusable_executor(threads.available(), env=ONE_THREAD | {"MIROBUST_THREADS": "1"})
    return pd.DataFrame([row for rows in pool.map(function, items) for row in rows])
