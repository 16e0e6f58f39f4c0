"""The audit's questions about the value itself: is it only a floor, and would chance give it?"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mirobust.analysis.screening import screen
from mirobust.analysis.stress import NEGLIGIBLE_NATS
from mirobust.arrays import Ints
from mirobust.data.dataset import Dataset
from mirobust.errors import MirobustError
from mirobust.estimators import Estimate, measure
from mirobust.estimators.run import Run
from mirobust.threads import map_threads, serial_blas

PARTS, RISING, FIT, NULL = PROBES = "parts", "rising", "fit", "null"
_PART_SIZES = (1, 5, 25)
_SURROGATES = 4
HARMLESS_SHARE = 0.1  # Of the value: what it may lack, or owe to chance, and still be reported.


class Probe(NamedTuple):
    """In nats. `drift` is signed so that only one above the tolerance is a fault."""

    test: str
    change: str
    estimate: float
    stderr: float
    drift: float
    tolerance: float


def probes(
    data: Dataset, method: str, run: Run, whole: Estimate, tests: Collection[str]
) -> Iterator[Probe]:
    error = whole.stderr or 0.0
    harmless = max(NEGLIGIBLE_NATS, HARMLESS_SHARE * whole.value)
    room = (whole.entropy or np.inf) - whole.value  # No value can lack more.
    parts = list(_parts(data)) if PARTS in tests and data.x.width > 1 else []
    halves = [data.rows(rows) for rows in _halves(data, run)] if RISING in tests else []

    def attempt(sample: Dataset) -> Estimate | None:
        try:
            return measure(sample, method=method, stderr=sample.size == data.size)
        except MirobustError:  # Half of the rows are too few, or a part drifts.
            return None

    found = map_threads(attempt, [*halves, *parts], worthwhile=run.method.builtin)
    of_parts = []
    for part, own in zip(parts, found[len(halves) :], strict=True):
        # Columns that were picked on these rows gain up to log d each by luck.
        luck = part.x.width * np.log(data.x.width * data.y.width) / data.size
        tolerance = max(2 * error, NEGLIGIBLE_NATS, harmless / 2) + luck
        if own:
            numbers = own.value, own.stderr or 0, own.value - whole.value, tolerance
            of_parts.append(Probe(PARTS, "the best few columns", *numbers))
    if of_parts:
        yield max(of_parts, key=lambda probe: probe.drift - probe.tolerance)
    if len(values := [half.value for half in found[: len(halves)] if half]) == 2:
        # A shortfall that goes as 1/N is as large as this rise. Between them the halves hold the
        # same rows as the whole, so most of its noise cancels.
        mean, tolerance = float(np.mean(values)), max(0.6 * error, harmless)
        if whole.value < 2 * error:  # What is not shown to be above 0 is not shown to rise.
            tolerance = max(2 * error, tolerance)
        yield Probe(
            RISING, "each half in turn", mean, error, min(whole.value - mean, room), tolerance
        )
    if FIT in tests and run.fit.shortfall:
        with serial_blas():  # A large misfit is overrated, so it counts only up to the value.
            missed = min(run.fit.shortfall(), max(whole.value, 2 * harmless), room)
        yield Probe(FIT, "beyond its model", whole.value + missed, error, missed, harmless)
    if NULL in tests and run.data.x.width and run.data.y.width:
        chance = run.chance_values(range(_SURROGATES // 2))
        if np.abs(chance).max() > harmless / 2:
            chance = np.append(chance, run.chance_values(range(len(chance), _SURROGATES)))
        spread = float(chance.std(ddof=1) / np.sqrt(len(chance)))
        tolerance = max(error, 2 * spread, harmless)
        yield Probe(NULL, "y out of step", chance.mean(), spread, chance.mean(), tolerance)


def _parts(data: Dataset) -> Iterator[Dataset]:
    """The columns that tell most alone: one, and a handful."""
    alone = screen(data.x, data.y.select(range(min(data.y.width, 20))), independent=True)["value"]
    order = np.argsort(-np.nan_to_num(alone).max(axis=1), kind="stable")
    for size in (n for n in _PART_SIZES if n == 1 or 2 * n <= data.x.width):
        yield replace(data, x=data.x.select(sorted(order[:size].tolist())))


def _halves(data: Dataset, run: Run) -> list[Ints]:
    """Groups stay whole, and a series stays in one piece."""
    units = (
        np.arange(data.size)
        if data.groups is None
        else np.unique(data.groups, return_inverse=True)[1]
    )
    count = int(units.max()) + 1
    is_series = run.dependence is not None and data.groups is None
    is_first = (
        np.arange(count) if is_series else data.rng("halves").permutation(count)
    ) < count / 2
    return [np.flatnonzero(is_first[units]), np.flatnonzero(~is_first[units])]
