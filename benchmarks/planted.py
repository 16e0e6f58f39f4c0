"""How often `features` calls a column informative that is not, and how many true ones it finds.

Run as `python -m benchmarks.planted`. Each table has a few columns that the target depends on, and
the others are noise or are correlated with those.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from scipy import stats
from scipy.signal import lfilter

from benchmarks.accuracy.tasks import each
from mirobust.analysis.stepwise import Stepwise
from mirobust.data.build import as_dataset
from mirobust.files import csv_bytes, write_files
from mirobust.inference.dependence import dependence_of
from mirobust.inference.discoveries import FALSE_DISCOVERY_RATE, adjusted
from mirobust.threads import serial_blas

KINDS = ("linear", "linear, correlated", "nonlinear", "interactions", "mixed", "label", "null")
KINDS += ("series", "panel")
WIDTH = 24
_ROWS_PER_SUBJECT = 10


def planted(kind: str, size: int, rng: np.random.Generator) -> tuple[pd.DataFrame, Any, set[int]]:
    """The columns, the target, and the positions of the columns that it depends on."""
    x, noise = rng.standard_normal((size, WIDTH)), rng.standard_normal(size)
    if kind == "series":
        x, noise = (lfilter([0.19**0.5], [1, -0.9], steps, axis=0) for steps in (x, noise))
    elif kind == "panel":  # Half of the columns are traits of the subject, as is most of the noise.
        firsts = np.arange(size) // _ROWS_PER_SUBJECT * _ROWS_PER_SUBJECT
        x[:, ::2], noise = x[firsts, ::2], noise[firsts] + noise[::-1] / 2
    if kind != "linear":  # Each column has a correlation of 0.6 with the one before.
        for at in range(1, WIDTH):
            x[:, at] = 0.6 * x[:, at - 1] + 0.8 * x[:, at]
    true = rng.choice(WIDTH, 8 if kind.startswith("linear") else 5, replace=False)
    (a, b, c, d, e), frame = x[:, true[:5]].T, pd.DataFrame(x)
    if kind.startswith("linear"):  # From hardly visible to clear, at any size
        y = x[:, true] @ (rng.uniform(2, 6, 8) * rng.choice([-1, 1], 8)) / np.sqrt(size) + noise
    elif kind in ("series", "panel"):
        y = a + b / 2 + c / 3 + np.abs(d) + np.tanh(e) / 2 + noise
    elif kind == "nonlinear":
        y = np.sin(2 * a) + np.abs(b) + np.tanh(3 * c) / 2 + (d > 1) + noise * np.exp(e / 3) / 1.5
    elif kind == "interactions":
        y = a * b + np.sign(c) * np.sign(d) + e * (a > 0) + noise
    elif kind == "label":
        y = np.digitize(a + b * c + np.abs(d) - e / 2 + noise, [0, 1.5]).astype(str)
    else:
        for at in range(0, WIDTH, 2):
            cuts = [[1.0], [-1, 0, 1], np.linspace(-2, 2, 9)][at % 3]
            x[:, at] = rng.permutation(len(cuts) + 1)[np.digitize(x[:, at], cuts)]
        frame = pd.DataFrame(
            {at: x[:, at] if at % 2 else x[:, at].astype(str) for at in range(WIDTH)}
        )
        frame[1] = np.exp(2 * x[:, 1])
        y = np.sin(x[:, true] + 0.5).sum(axis=1) * (kind == "mixed") + rng.standard_t(3, size) / 1.5
    return frame, y, set() if kind == "null" else set(true.tolist())


def least_squares(x: np.ndarray, y: np.ndarray) -> set[int]:
    """The columns whose t-tests pass at the same false discovery rate."""
    design = np.column_stack([np.ones(len(x)), x])
    slopes, (left,), *_ = np.linalg.lstsq(design, y)
    free = len(x) - design.shape[1]
    t = slopes / np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * left / free)
    return set(np.flatnonzero(adjusted(2 * stats.t.sf(abs(t[1:]), free)) <= FALSE_DISCOVERY_RATE))


def outcomes(kind: str, size: int, seeds: range) -> Iterator[dict[str, Any]]:
    for seed in seeds:
        x, y, true = planted(kind, size, np.random.default_rng([seed, size, KINDS.index(kind)]))
        groups = np.arange(size) // _ROWS_PER_SUBJECT if kind == "panel" else None
        data = as_dataset(x, y, groups=groups)
        with serial_blas():
            model = Stepwise(data.x, data.y, data.given, dependence_of(data, data))
            called = set(model.run().chosen)
        rival = least_squares(x.to_numpy(), y) if kind.startswith("linear") else None
        yield {
            "kind": kind,
            "rows": size,
            "tables": 1,
            "true": len(true),
            "found": len(called & true),
            "false": len(called - true),
            "least_squares": np.nan if rival is None else len(rival & true),
        }


@click.command()
@click.option("--tables", default=40, help="Of each kind and size.")
@click.option("--seed", default=1000, help="That of the first table.")
@click.option("--out", type=Path, default=Path(__file__).parent / "results/planted.csv")
def main(tables: int, seed: int, out: Path) -> None:
    cases = [(kind, size) for kind in KINDS for size in (200, 1000, 5000)]
    rows = each(lambda case: list(outcomes(*case, range(seed, seed + tables))), cases)
    table = rows.groupby(["kind", "rows"], sort=False).sum(min_count=1).reset_index()
    table["false_share"] = table["false"] / (table["false"] + table["found"])
    table["against_least_squares"] = table["found"] / table["least_squares"]
    click.echo(table.round(3).to_string(index=False))
    click.echo(
        f"False in all: {table['false'].sum() / table[['false', 'found']].sum(axis=None):.3f}"
    )
    write_files({out: csv_bytes(table.round(3))})


if __name__ == "__main__":
    main()
