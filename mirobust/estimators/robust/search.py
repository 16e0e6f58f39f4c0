"""Trying views and gauges, simplest first. A later one must win clearly to replace an earlier."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mirobust.columns import Columns, Floats
from mirobust.estimators.robust import gauges, mixture, network
from mirobust.estimators.robust.ranks import normal_scores
from mirobust.estimators.robust.views import Directions, Fold, Part, Side, folds_of, part_of
from mirobust.threads import map_threads

# Standard errors of the paired difference. Below this, picking the larger would pick luck.
MARGIN = 2.5
_NEIGHBOR_COLUMNS = 3  # With more numeric columns, KSG can overshoot.
_NEIGHBOR_COUNTS = (16, 4, 1)


class Reading(NamedTuple):
    scores: Floats
    """Each row's share of the information."""
    view: str
    columns: set[int]
    """The positions of the columns that the view draws on."""

    @property
    def value(self) -> float:
        return float(self.scores.mean())


def is_clear(scores: Floats) -> bool:
    return bool(scores.mean() > MARGIN * scores.std() / np.sqrt(len(scores)))


def better(held: Reading | None, rival: Reading) -> Reading:
    return rival if held is None or is_clear(rival.scores - held.scores) else held


def readings(x: Side, y: Side, rng: np.random.Generator) -> Iterator[Reading]:
    size, folds = len(x.levels), folds_of(len(x.levels))
    everything = {column.position for column in x.columns + y.columns}
    is_pair = x.width == y.width == 1
    numeric = x.scores.shape[1], y.scores.shape[1]
    if (counted := gauges.table(x.levels, y.levels)) is not None:
        yield Reading(counted, "the counts of each combination of values", everything)
    if not (is_pair and all(numeric)):
        linear = _Linear(x, y, folds, rng)
        yield linear.leading_pair()
    if all(numeric) and size > 3 * sum(numeric):
        used = everything if is_pair else linear.columns
        yield Reading(gauges.normal(x.scores, y.scores), "a normal model of the ranks", used)

    whole = x.as_columns, y.as_columns
    if 0 < (direct := _numeric(*whole)) <= _NEIGHBOR_COLUMNS:
        yield from _by_neighbors([whole], "the ranks", everything)
    if is_pair:
        return
    if direct == x.width + y.width <= mixture.MOST_COLUMNS:
        parts = [Part(*(side.rows(f.rows) for side in whole), len(f.held_out)) for f in folds]
        yield from _by_mixture(parts, "the ranks", everything, unbiased=True)
    yield from _in_view(linear.parts, "canonical direction", linear.columns)
    if size >= network.FEWEST_ROWS:
        trained = network.train(x, y, folds, rng)
        yield Reading(trained.scores, "a network that matches x with y", trained.columns)
        parts = []
        for fold, (u, v) in zip(folds, trained.codes, strict=True):
            found = Directions.of(*(code[len(fold.held_out) :].astype(float) for code in (u, v)))
            parts.append(part_of(fold, (x, y), [u @ found.x[:, :2], v @ found.y[:, :2]], rng))
        yield from _in_view(parts, "network output", trained.columns)


class _Linear:
    """The significant canonical directions of each fold."""

    def __init__(self, x: Side, y: Side, folds: list[Fold], rng: np.random.Generator) -> None:
        found = [Directions.of(x.features[f.training], y.features[f.training]) for f in folds]
        count = min(directions.significant(len(folds[0].training)) for directions in found)
        self.parts, self.leading = [], []
        for fold, directions in zip(folds, found, strict=True):
            kept = slice(min(count, mixture.MOST_COLUMNS // 2))
            u, v = ((s.features @ d[:, kept])[fold.rows] for s, d in zip((x, y), directions[:2], strict=True))
            self.parts.append(part_of(fold, (x, y), [u, v], rng))
            pair = normal_scores(np.column_stack([u[:, 0], v[:, 0]]), rng)
            self.leading.append(pair[: len(fold.held_out)])
        self.columns = set[int]().union(
            *(
                side.weighty(np.hstack([(d[at] * d.correlations)[:, :count] for d in found]))
                for at, side in enumerate((x, y))
            )
        )

    def leading_pair(self) -> Reading:
        scores = gauges.correlation(*np.concatenate(self.leading).T)
        return Reading(scores, "the correlation of the leading canonical pair", self.columns)


def _in_view(parts: list[Part], noun: str, columns: set[int]) -> Iterator[Reading]:
    widest = max(parts[0].x.width, parts[0].y.width)
    for count in range(1, widest + 1):
        leading = [part.leading(count) for part in parts]
        what = f"the leading {noun}" if count == 1 else f"the {count} leading {noun}s"
        if _numeric(leading[0].x, leading[0].y) <= _NEIGHBOR_COLUMNS:
            held = [(p.x.rows(slice(p.held_out)), p.y.rows(slice(p.held_out))) for p in leading]
            yield from _by_neighbors(held, what, columns)
    if widest > 1 and not any(parts[0].x.is_label + parts[0].y.is_label):
        yield from _by_mixture(parts, what, columns, unbiased=False)


def _by_neighbors(
    samples: list[tuple[Columns, Columns]], what: str, columns: set[int]
) -> Iterator[Reading]:
    """KSG with ever fewer neighbours, which is noisier but resolves more, while that pays."""
    before = None
    for k in sorted({max(min(k, len(samples[0][0]) // 30), 1) for k in _NEIGHBOR_COUNTS})[::-1]:
        found = map_threads(lambda pair, k=k: gauges.neighbors(*pair, k), samples)  # type: ignore[misc]
        if any(scores is None for scores in found):
            continue
        scores = np.concatenate(found)
        yield Reading(scores, f"KSG (k={k}) on {what}", columns)
        if not is_clear(scores if before is None else scores - before):
            return
        before = scores


def _by_mixture(
    parts: list[Part], what: str, columns: set[int], *, unbiased: bool
) -> Iterator[Reading]:
    if parts[0].held_out >= 50 and (found := mixture.mixture(parts, unbiased=unbiased)):
        yield Reading(found[0], f"a mixture of {found[1]} normals on {what}", columns)


def _numeric(x: Columns, y: Columns) -> int:
    return (x.is_label + y.is_label).count(False)
