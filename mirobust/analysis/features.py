"""`features`: which columns tell about the target, and how much each adds."""

import itertools
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mirobust import threads
from mirobust.analysis.curve import least_gains, shared_out
from mirobust.analysis.findings import check_rows, chosen_names
from mirobust.analysis.ranking import Ranking, Score
from mirobust.analysis.roles import INFORMATIVE, NOISE, REDUNDANT, Z_95, Gain, Roles
from mirobust.analysis.screening import screen
from mirobust.analysis.trials import Source, Trials
from mirobust.analysis.wording import subject
from mirobust.arrays import Floats
from mirobust.data.build import as_dataset
from mirobust.data.dataset import NO_COLUMNS, Dataset
from mirobust.data.labels import Discrete
from mirobust.estimators import METHODS, measure
from mirobust.experiment.study import Progress
from mirobust.inference.dependence import settled
from mirobust.inference.pooling import SURROGATES, harmless_chance
from mirobust.units import NATS_PER

FEWEST_ROWS = 20
_STEPS = 4  # About how many the search takes; only the progress bar relies on it.


def features(
    x: Any,
    y: Any,
    *,
    given: Any = None,
    score: Any = None,
    groups: Any = None,
    weights: Any = None,
    method: str = "robust",
    unit: str = "nats",
    seed: int = 0,
    independent: bool = False,
    discrete_x: Discrete = False,
    discrete_y: Discrete | None = None,
    discrete_given: Discrete = False,
    drop_missing: bool = False,
    keep_missing: bool = False,
    out: str | os.PathLike[str] | None = None,
    source: Source | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Ranking:
    """Order the columns of x by what each adds about y, as informative, redundant or noise.

    A column is informative if a paired test finds that it adds to the other informative ones, at
    a false discovery rate of 5%.

    Args:
        given: Columns that are known already. Every gain is on top of theirs.
        score: A model's output on rows that it was not trained on, to set against its inputs.
        method: The estimator of the totals.
        The others are as for `audit`.
    """
    data = as_dataset(
        x,
        y,
        given=given,
        groups=groups,
        weights=weights,
        score=score,
        discrete_x=discrete_x,
        discrete_y=discrete_y,
        discrete_given=discrete_given,
        drop_missing=drop_missing,
        keep_missing=keep_missing,
        independent=independent,
        seed=seed,
    )
    check_rows(data, FEWEST_ROWS)
    notes, data = list(data.notes), settled(replace(data, notes=(), time=None))
    (unit,) = chosen_names("unit", [unit], NATS_PER)
    (method,) = chosen_names("method", [method], METHODS)
    folder, width, steps = None if out is None else Path(out), data.x.width, itertools.count(1)
    title = f"Which columns tell about {subject(data.y, source)}?"
    figures = {"curve": [{"x": "columns", "lines": "method", "xlabel": "Columns, best first"}]}
    scores = data.score.values.tobytes() if source is None else None
    trials = Trials(
        "features",
        title,
        replace(data, score=NO_COLUMNS),
        [method],
        "columns",
        {width: []},
        figures,
        unit,
        asked=(data.score.names, scores) if data.score.width else None,
    )
    Ranking.claim(trials, folder, source)

    def tick() -> None:
        if progress:
            progress(min(next(steps), _STEPS - 1), _STEPS)

    with threads.limit(jobs):
        roles = Roles(data, method, tick)
        few, added = roles.rest()
        table, rest = _table(roles, added, notes)
        scored = _score(roles, NATS_PER[unit]) if data.score.width else None
    notes += [f"`estimate` says: {note}" for note in roles.everything.notes]
    in_nats = table.columns.drop(["column", "role", "q_value"])
    table = table.assign(**{name: table[name] / NATS_PER[unit] for name in in_nats}, unit=unit)

    known = {width: roles.everything}
    if few and 0 < (count := len(roles.informative)) < width:
        kept = [{"kind": "keep", "columns": sorted(roles.informative)}]
        trials = replace(trials, variants={count: kept, width: []})
        known[count] = few
    results = trials.run(jobs, None, cached=False, known={(method, n): known[n] for n in known})
    if progress:
        progress(_STEPS, _STEPS)
    rest = Gain(*(nats / NATS_PER[unit] for nats in rest))
    found = Ranking(table, data, results, tuple(notes), (), scored, rest, roles.everything)
    return found.written(trials, folder, source)


def _table(roles: Roles, added: Gain, notes: list[str]) -> tuple[pd.DataFrame, Gain]:
    """A row for each column, in nats; and what those that are not informative add together."""
    data, informative, whole = roles.data, roles.informative, roles.everything
    values, errors = np.array(roles.gains()).reshape(-1, 2).T
    held = max(whole.value - max(added.value, 0), values.sum())
    held = min(held, whole.value) if len(informative) < data.x.width else whole.value
    (alone, errors_alone), most = _alone(roles).T, roles.unexcluded()
    least = least_gains(roles, values)
    first = alone[informative[0]] if informative and not data.given.width else np.nan
    shared = shared_out(roles, values, least, held, first)
    if informative and held < least.sum():
        notes.append(
            "The tests show more in the informative columns than the estimate holds, so it is "
            "likely to be low, and the gains add up to more than the total."
        )
    if roles.model.is_full:
        notes.append("There are too few rows to test more columns, so others may add something.")
    rest = Gain(whole.value - held, min(added.stderr, whole.stderr or 0))

    known_errors = np.where(np.isinf(errors_alone), whole.stderr or 0, errors_alone)
    least_alone = np.nan_to_num(alone - 2 * known_errors)
    if least_alone.max() > whole.value + 2 * (whole.stderr or 0) and not data.given.width:
        notes.append(
            f"Column {data.x.names[least_alone.argmax()]!r} tells more alone than was found in all "
            "together, so the total is only a floor."
        )
    related = roles.related() | (alone > 2.5 * errors_alone + 0.003)
    others = sorted(
        {*range(data.x.width)} - {*informative}, key=lambda c: (not related[c], -alone[c], c)
    )
    spare = max(rest.value, 0) * most[others] / most[others].sum()
    gains, reach = np.r_[shared, spare], Z_95 * errors / (2 * values)
    cumulative = np.minimum(np.cumsum(gains), whole.value)
    cumulative[-1], order = whole.value, [*informative, *others]
    reached = np.clip(cumulative / held, 0, 1) if informative and held > 0 else 1
    table = pd.DataFrame(
        {
            "column": [data.x.names[c] for c in order],
            "role": [
                INFORMATIVE if c in informative else REDUNDANT if related[c] else NOISE
                for c in order
            ],
            "gain": gains,
            # The root of a gain has a nearly constant error, so the interval is even around that.
            "gain_stderr": np.r_[errors * shared / values, np.hypot(most[others] / Z_95, spare)],
            "gain_low": np.r_[shared * (1 - reach) ** 2, 0 * spare],
            "gain_high": np.r_[shared * (1 + reach) ** 2, most[others] + 2 * spare],
            "q_value": roles.q_values[order],
            "cumulative": cumulative,
            "stderr": (whole.stderr or 0) * np.sqrt(reached),
            "alone": alone[order],
        }
    )
    return table, rest


def _alone(roles: Roles) -> Floats:
    """Each column's own information and its error, with nothing given, as (d, 2)."""
    data, is_robust = replace(roles.sample, given=NO_COLUMNS), roles.method == "robust"
    found, left = np.empty((data.x.width, 2)), np.arange(data.x.width)

    def quickly(table: Dataset) -> np.ndarray:
        return screen(table.x, table.y, seed=data.seed, independent=True)[:, 0]

    if is_robust and data.y.width == 1:
        own, chance = quickly(data), np.zeros((1, data.x.width))
        if dependence := roles.dependence:  # Only a column that chance flatters needs `estimate`.
            shifted = (dependence.shifted(data, data.rng(f"alone {n}")) for n in range(SURROGATES))
            chance = np.array([quickly(surrogate)["value"] for surrogate in shifted])
        found[:, 0], found[:, 1] = own["value"], np.hypot(own["stderr"], chance.std(axis=0))
        left = left[chance.mean(axis=0) > harmless_chance(own["value"])]

    def in_full(at: int) -> None:
        options: dict[str, Any] = {"quick": True, "stderr": True} if is_robust else {}
        own = measure(replace(data, x=data.x.select([at])), method=roles.method, **options)
        found[at] = own.value, own.stderr or np.inf

    threads.map_threads(in_full, left.tolist(), worthwhile=METHODS[roles.method].builtin)
    return found


def _score(roles: Roles, per_unit: float) -> Score:
    own = measure(replace(roles.data, x=roles.data.score), stderr=True, method=roles.method)
    inputs = roles.everything
    (left, is_significant), gap = roles.left_by_score(), roles.difference(inputs, own)
    if gap.is_clear and gap.value > left.value:
        left, is_significant = gap, True
    most = max(left.most, gap.most, 4 / roles.sample.size)
    numbers = (own.value, own.stderr or 0, left.value, left.stderr, most)
    is_above = Gain(-gap.value, gap.stderr).is_clear
    value, stderr, unused, unused_stderr, most = (nats / per_unit for nats in numbers)
    return Score(value, stderr, unused, unused_stderr, most, is_significant, is_above)
