"""The views and gauges to try on a group of columns, simplest first."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from mirobust.columns import Columns
from mirobust.estimators.counting import classes_of
from mirobust.estimators.robust import gauges, mixture, network
from mirobust.estimators.robust.canonical import Canonical, Directions, canonical, curved, straight
from mirobust.estimators.robust.reading import MARGIN, Reading, is_clear
from mirobust.estimators.robust.views import Fold, Part, Side, folds_of, part_of
from mirobust.threads import map_threads

_NEIGHBOR_COLUMNS = 3  # With more numeric columns, KSG can overshoot, unless against labels.
_NEIGHBOR_COUNTS = (10, 3, 1)
_ROWS_PER_NEIGHBOR = 30
NETWORK = "a network that matches x with y"


def readings(x: Side, y: Side, rng: np.random.Generator) -> Iterator[Reading]:
    size, folds = len(x.levels), folds_of(len(x.levels))
    everything = {column.position for column in x.columns + y.columns}
    is_pair = x.width == y.width == 1
    numeric = x.scores.shape[1], y.scores.shape[1]
    if (counted := gauges.table(x.levels, y.levels)) is not None:
        yield Reading(counted, "the counts of each combination", everything, is_simple=True)
    if not (is_pair and all(numeric)):
        linear = canonical((x, y), straight, _NEIGHBOR_COLUMNS, folds, rng)
        yield _by_correlation(linear, "linear")._replace(is_simple=True)
    if all(numeric) and size > 3 * sum(numeric):
        scores, used = gauges.normal(x.scores, y.scores), everything if is_pair else linear.columns
        yield Reading(scores, "a normal model of the ranks", used, is_simple=True)

    whole = x.as_columns, y.as_columns
    is_narrow = 2 < _numeric(*whole) == x.width + y.width <= mixture.MOST_COLUMNS
    if is_narrow and (found := mixture.mixture(x.scores, y.scores, folds)):
        yield Reading(found[0], f"a mixture of {found[1]} normals on the ranks", everything)
    against_labels = any(all(side.is_label) for side in whole)
    if 0 < _numeric(*whole) <= _NEIGHBOR_COLUMNS * (2 if against_labels else 1):
        yield from _by_neighbors([whole], "the ranks", everything)
    if is_pair:
        return

    yield from _in_view(linear.parts, "linear combination", linear.columns)
    if x.length.size and y.length.size:
        lengths = Columns.of(x.length, ""), Columns.of(y.length, "")
        yield from _by_neighbors([lengths], "the length of each side", everything)
    additive = canonical((x, y), curved, 2, folds, rng)
    yield _by_correlation(additive, "additive")
    yield from _in_view(additive.parts, "additive combination", additive.columns)
    if size >= network.FEWEST_ROWS:
        yield from _by_network(x, y, folds, rng)


def _by_correlation(view: Canonical, kind: str) -> Reading:
    scores = gauges.correlation(*view.leading.T)
    return Reading(scores, f"the correlation of the leading {kind} combinations", view.columns)


def _by_network(x: Side, y: Side, folds: list[Fold], rng: np.random.Generator) -> Iterator[Reading]:
    trained = network.train(x, y, folds, rng)
    yield Reading(trained.scores, NETWORK, trained.columns)
    parts = []
    for fold, (u, v) in zip(folds, trained.codes, strict=True):
        pairs = Directions.of(*(code[len(fold.held_out) :].astype(float) for code in (u, v)))
        parts.append(part_of(fold, (x, y), [u @ pairs.x[:, :2], v @ pairs.y[:, :2]], rng))
    yield from _in_view(parts, "network output", trained.columns)


def _in_view(parts: list[Part], noun: str, columns: set[int]) -> Iterator[Reading]:
    widest = max(parts[0].x.width, parts[0].y.width)
    for count in range(1, widest + 1):
        leading = [part.leading(count) for part in parts]
        what = f"the leading {noun}" if count == 1 else f"the {count} leading {noun}s"
        if _numeric(leading[0].x, leading[0].y) <= _NEIGHBOR_COLUMNS and parts[0].held_out >= 30:
            held = [(p.x.rows(slice(p.held_out)), p.y.rows(slice(p.held_out))) for p in leading]
            yield from _by_neighbors(held, what, columns)


def _by_neighbors(
    samples: list[tuple[Columns, Columns]], what: str, columns: set[int]
) -> Iterator[Reading]:
    """KSG with ever fewer neighbours, which is noisier but resolves more, while that pays."""
    before = None
    both = samples[0][0].join(samples[0][1])
    classes, sizes = classes_of(both.values.T[list(both.is_label)])
    # Neighbours must be a small share of their class, but in a small sample k=1 is too noisy.
    most = max(int(np.median(sizes[classes])) // _ROWS_PER_NEIGHBOR, 3 if len(both) < 1000 else 1)
    for k in sorted({min(k, most) for k in _NEIGHBOR_COUNTS}, reverse=True):
        tried = map_threads(partial(gauges.neighbors, k=k), samples)
        found = [scores for scores in tried if scores is not None]
        if len(found) < len(samples):
            continue
        scores = np.concatenate(found)
        # On normal pairs KSG reads high by up to 0.02, where the tails thin out.
        overshoot = 0.02 * min(max(scores.mean(), 0), 1)
        yield Reading(scores, f"KSG (k={k}) on {what}", columns, overshoot)
        if not (is_clear(scores) if before is None else is_clear(scores - before, MARGIN)):
            return
        before = scores


def _numeric(x: Columns, y: Columns) -> int:
    return (x.is_label + y.is_label).count(False)
