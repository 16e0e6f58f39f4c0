"""`flow`: which of two series drives the other, and after what delay."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from mirobust import threads
from mirobust.analysis.wording import aligned, note_lines, plus_minus, wrapped
from mirobust.data.dataset import Dataset
from mirobust.data.lagged import Past
from mirobust.errors import DriftError, check_whole, printable
from mirobust.estimators.measure import start
from mirobust.estimators.transfer import History, delayed, history_length
from mirobust.units import NATS_PER

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_DELAYS = 200
MEASURES = {"transfer": "Transfer entropy", "lagged": "Lagged mutual information"}
_COLUMNS = ["source", "target", "delay", "history"]
_COLUMNS += [name + end for name in MEASURES for end in ("", "_stderr", "_limit")]
_LEVEL = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Flow:
    """`table` has a row for each direction and delay. Each measure has a limit beside it."""

    table: pd.DataFrame
    unit: str
    notes: tuple[str, ...]

    @property
    def peaks(self) -> pd.DataFrame:
        """For each direction in which transfer entropy passes its limit, the row of its peak."""
        clear = self.table[self.table["transfer"] > self.table["transfer_limit"]]
        return clear.sort_values("transfer", ascending=False).drop_duplicates("source")

    @property
    def verdict(self) -> str:
        found = [
            f"{row.source} tells of {row.target} {row.delay} row{'s' * (row.delay > 1)} later, "
            f"{plus_minus(row.transfer, row.transfer_stderr)} {self.unit}."
            for row in self.peaks.itertuples()
        ]
        closing = {0: ["No flow was found in either direction."], 1: ["No flow back was found."]}
        return " ".join(found + closing.get(len(found), []))

    def __repr__(self) -> str:
        cells = [["source", "target", "delay", f"transfer entropy ({self.unit})", "lagged MI"]]
        for row in self.table.to_dict("records"):
            values = [
                plus_minus(row[m], row[f"{m}_stderr"]) + " *" * (row[m] > row[f"{m}_limit"])
                if pd.notna(row[m])
                else ""
                for m in MEASURES
            ]
            cells.append([row["source"], row["target"], str(row["delay"]), *values])
        key = "* is beyond what chance gives anywhere in this scan, at the 5% level."
        closing = [wrapped(f"Verdict: {self.verdict}"), *note_lines(self.notes)]
        return printable("\n".join([*aligned(cells), key, "", *closing]))

    def as_dict(self) -> dict[str, Any]:
        cells = self.table.astype(object).where(self.table.notna(), None).to_dict("records")
        return {"verdict": self.verdict, "unit": self.unit, "table": cells, "notes": self.notes}

    def figure(self) -> "Figure":
        from mirobust.analysis.flow_figure import draw_flow

        return draw_flow(self.table, MEASURES, self.unit, self.verdict)


def flow(
    data: Dataset,
    *,
    delays: int = 10,
    history: History = "auto",
    method: str = "robust",
    unit: str = "nats",
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> Flow:
    """Transfer entropy and lagged MI from x to y and back, at each delay from 1 to `delays`.

    A limit is the largest of 2·delays/0.05 − 1 surrogates. A value that is only chance passes it
    with probability 0.05/(2·delays), so the whole scan raises a false alarm at most once in 20.
    """
    check_whole("delays", delays, 1, MAX_DELAYS)
    surrogates, done = round(2 * delays / _LEVEL) - 1, itertools.count(1)
    rows, notes = [], list(data.notes)
    data = replace(data, notes=())
    with threads.limit(jobs):
        for way in (data, replace(data, x=data.y, y=data.x)):
            length, limits = history_length(way, history), {}
            names = {"source": ", ".join(way.x.names), "target": ", ".join(way.y.names)}
            for delay in range(1, delays + 1):
                row: dict[str, Any] = names | {"delay": delay, "history": length}
                past = Past(way, delay)
                questions = {
                    "transfer": delayed(way, delay, length, is_chosen=history == "auto"),
                    "lagged": replace(
                        past.present, x=past.of(past.data.x, [delay]), given=way.x.select([])
                    ),
                }
                for name, question in questions.items():
                    try:
                        run = start(question, method, **options)[1]
                    except DriftError:
                        if name == "transfer":
                            raise
                        notes.append(
                            "The series drift like random walks, so lagged MI is left out."
                        )
                        continue
                    if name not in limits:
                        limits[name] = run.chance_values(range(surrogates)).max()
                    found = {"": run.fit.value, "_stderr": run.stderr(), "_limit": limits[name]}
                    row |= {name + end: nats / NATS_PER[unit] for end, nats in found.items()}
                    notes += run.notes if name == "transfer" and delay == 1 else []
                rows.append(row)
                if progress:
                    progress(next(done), 2 * delays)
    return Flow(pd.DataFrame(rows, columns=_COLUMNS), unit, tuple(dict.fromkeys(notes)))
