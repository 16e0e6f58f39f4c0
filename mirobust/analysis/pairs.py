"""`pairs`: the information of every two columns, or of each column with a target."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mirobust import threads
from mirobust.analysis.findings import Findings, Grid, chosen_names, unique_names
from mirobust.analysis.screening import screen
from mirobust.analysis.trials import Source, Trials
from mirobust.analysis.wording import describe, p_text, plus_minus, subject
from mirobust.data.build import as_groups, as_weights, check_same_order
from mirobust.data.columns import Columns
from mirobust.data.convert import as_columns
from mirobust.data.dataset import Dataset
from mirobust.data.labels import Discrete, looks_like_classes, with_labels
from mirobust.data.missing import complete
from mirobust.errors import MirobustError, check_whole
from mirobust.estimators.notes import listed
from mirobust.experiment.study import Progress
from mirobust.inference.discoveries import FALSE_DISCOVERY_RATE, adjusted
from mirobust.units import NATS_PER

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PAIRS = 2_000_000
_MOST_SHOWN = 25
_NOTABLE_NATS = 0.01
_STRONG = 0.6  # Nobody overlooks a pair with this correlation.


def pairs(
    table: Any,
    y: Any = None,
    *,
    unit: str = "nats",
    seed: int = 0,
    discrete: Discrete = False,
    discrete_y: Discrete | None = None,
    groups: Any = None,
    weights: Any = None,
    independent: bool = False,
    out: str | os.PathLike[str] | None = None,
    source: Source | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    notes: tuple[str, ...] = (),
) -> "Pairs":
    """Estimate every pair of a table's columns, each on the rows where neither is missing.

    Args:
        table: Any data frame or array. Text, booleans and categoricals are class labels.
        y: With a target, each column is paired with it alone.
        discrete: Numeric columns to read as labels, as `discrete_x` of `estimate`.
        notes: What the reader should know of how the table was read.
        The others are as for `audit`.
    """
    check_same_order({"table": table, "y": y, "groups": groups, "weights": weights})
    (unit,) = chosen_names("unit", [unit], NATS_PER)
    x, target = _checked(as_columns(table, "x", discrete)), None
    if y is not None:
        target = _checked(as_columns(y, "y", discrete_y))
        if len(target) != len(x):
            raise MirobustError(f"The table has {len(x):,} rows but y has {len(target):,}.")
        if discrete_y is None and looks_like_classes(target.rows(~np.isnan(target.values[:, 0]))):
            target = with_labels(target, [0])
    about_rows: dict[str, Any] = {
        "seed": check_whole("seed", seed, 0),
        "groups": None if groups is None else as_groups(groups),
        "weights": None if weights is None else as_weights(weights),
        "independent": independent,
    }
    other = x if target is None else target
    count = x.width * (x.width - 1) // 2 if target is None else x.width * target.width
    if not 0 < count <= MOST_PAIRS:
        raise MirobustError(f"There are {count:,} pairs, and `pairs` takes 1 to {MOST_PAIRS:,}.")
    with threads.limit(jobs):
        found = screen(x, target, **about_rows, progress=progress)
    first, second = (
        np.triu_indices(x.width, 1) if target is None else np.indices(found.shape).reshape(2, -1)
    )
    rows = _table(found[first, second], unit)
    rows.insert(0, "x", np.array(x.names, object)[first])
    rows.insert(1, "y", np.array(other.names, object)[second])
    rows = rows.sort_values("value", ascending=False, kind="stable")
    said = (*notes, *_notes(found, x))
    said += _series_notes(found, target) if groups is None and weights is None else ()
    if rows["value"].isna().all():
        raise MirobustError(f"No pair can be estimated. {' '.join(said)}")

    # The study that is written with the findings estimates the strongest pair in full.
    best = rows.index[0]
    data = Dataset(x.select([first[best]]), other.select([second[best]]), **about_rows)
    # The other columns may have shown that the rows are only sorted, which the pair alone hides.
    is_plain = not found["in_full"][first[best], second[best]] and groups is None
    data = replace(complete(data, drop_missing=True), notes=(), independent=independent or is_plain)
    title = (
        f"Each column against {subject(target, source)}"
        if target
        else f"Pairs of columns{subject(None, source)}"
    )
    asked = (x.names, other.names, None if source else rows["value"].to_numpy().tobytes())
    trials = Trials(
        "pairs", title, data, ["robust"], "pair", {"strongest": []}, {}, unit, asked=asked
    )
    source = source and {**source, "drop_missing": True}
    folder = None if out is None else Path(out)
    Pairs.claim(trials, folder, source)
    results = trials.run(1, None, cached=False) if folder else None
    matrix = pd.DataFrame(found["value"] / NATS_PER[unit], x.names, other.names)
    return Pairs(rows.reset_index(drop=True), data, results, said, (), matrix, x, target).written(
        trials, folder, source
    )


def _checked(side: Columns) -> Columns:
    if (is_infinite := np.isinf(side.values).any(axis=0)).any():
        raise MirobustError(f"Column {side.names[is_infinite.argmax()]!r} has an infinite value.")
    return Columns(side.values, tuple(unique_names(side.names)), side.is_label)


def _table(found: np.ndarray, unit: str) -> pd.DataFrame:
    value, stderr, q_values = found["value"], found["stderr"], adjusted(found["p_value"])
    # The information of a normal pair with this rank correlation.
    rho = 2 * np.sin(np.pi / 6 * found["correlation"])
    linear = -np.log1p(-np.minimum(rho**2, 1 - 1e-12)) / 2
    beyond = value - np.maximum(2 * linear, linear + np.maximum(2 * stderr, _NOTABLE_NATS))
    return pd.DataFrame(
        {
            "value": value / NATS_PER[unit],
            "stderr": stderr / NATS_PER[unit],
            "p_value": found["p_value"],
            "q_value": q_values,
            "spearman": found["correlation"],
            "nonlinear": (beyond > 0) & (abs(rho) < _STRONG) & (q_values <= FALSE_DISCOVERY_RATE),
            "rows": np.nan_to_num(found["rows"]).astype(int),
            "unit": unit,
        }
    )


def _notes(found: np.ndarray, x: Columns) -> tuple[str, ...]:
    is_blank = np.isnan(found["value"]).all(axis=1)
    names = listed(np.array(x.names, object)[is_blank])
    why = "too few rows, labels that hardly repeat, or a drift like a random walk's"
    return (f"No value for {names}: {why}.",) if is_blank.any() else ()


def _series_notes(found: np.ndarray, y: Columns | None) -> tuple[str, ...]:
    if not (count := int((found["in_full"] == 1).sum()) // (2 if y is None else 1)):
        return ()
    return (
        f"In {count:,} pairs both columns look serially dependent, which their values allow for; "
        "two random walks get none. If the rows are only sorted, pass independent=True "
        "(--independent).",
    )


@dataclass(frozen=True, eq=False, repr=False)
class Pairs(Findings):
    """The result of `pairs`. `table` has a row for each pair, the strongest first."""

    NAME = "pairs"

    matrix: pd.DataFrame
    """The values, with NaN on the diagonal."""
    columns: Columns
    y: Columns | None

    @property
    def verdict(self) -> str:
        known = self.table.dropna(subset="value")
        count, missed = (known["q_value"] <= FALSE_DISCOVERY_RATE).sum(), known["nonlinear"].sum()
        if not count:
            most = (known["value"].clip(lower=0) + 2 * known["stderr"]).max()
            return (
                f"None of {len(known):,} pairs is shown to be dependent. The largest value that is "
                f"not excluded is {most:.3f} {self.unit}."
            )
        what = "pairs are dependent" if self.y is None else f"columns tell about {self.target}"
        found = f"{count:,} of {len(known):,} {what}, at a false discovery rate of 5%."
        return f"{found} Correlation would miss most of it in {missed:,}." if missed else found

    @property
    def target(self) -> str:
        return subject(self.y, None)

    def figure(self) -> "Figure":
        from mirobust.analysis.pair_figures import draw_heat_map, draw_ranks

        if self.y is not None and self.y.width == 1:
            return draw_ranks(self.table, self.target, self.verdict)
        return draw_heat_map(self.matrix, self.table, self.verdict, is_square=self.y is None)

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | {"n": len(self.columns)}

    def _subject(self) -> dict[str, str]:
        target = {} if self.y is None else {"y": describe(self.y)}
        return {"columns": describe(self.columns), **target, "rows": f"{len(self.columns):,}"}

    def _grid(self) -> Grid:
        known = self.table.dropna(subset="value")
        shown = known[
            (known.index < _MOST_SHOWN) | (known["nonlinear"] & (known["nonlinear"].cumsum() <= 10))
        ]
        names = ["x"] if self.y is not None and self.y.width == 1 else ["x", "y"]
        return [[*names, self.unit, "q", "Spearman", "rows", ""]] + [
            [
                *(" ".join(row[name].split()) for name in names),
                plus_minus(row["value"], row["stderr"]),
                p_text(row["q_value"]),
                "" if np.isnan(row["spearman"]) else f"{row['spearman']:+z.2f}",
                f"{row['rows']:,}",
                "missed by correlation" if row["nonlinear"] else "",
            ]
            for row in shown.to_dict("records")
        ]

    def _remarks(self) -> list[str]:
        hidden = len(self.table) - len(self._grid()) + 1
        return [f"The table has {hidden:,} more rows."] * (hidden > 0)

    def _files(self) -> dict[str, pd.DataFrame]:
        return {"matrix.csv": self.matrix.reset_index(names=[""], allow_duplicates=True)}
