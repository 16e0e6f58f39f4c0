"""From the audit's trials to its verdict."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mirobust.analysis.findings import Findings, Grid
from mirobust.analysis.probes import FIT, NULL, PARTS, PROBES, RISING, Probe
from mirobust.analysis.stress import AS_GIVEN, LOWER_BOUND, NEGLIGIBLE_NATS, STANDARD_ERRORS, Change
from mirobust.analysis.wording import in_plain_terms, plus_minus
from mirobust.estimators import Estimate
from mirobust.estimators.robust.tuning import AMPLE_ROWS
from mirobust.units import NATS_PER

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ROUGH, _LEAST_NATS = 0.2, 0.1  # Two errors as a share of the value, or of the least.
_NOTABLE_RISE = 0.4  # Of the tolerance.
_PROBE_CAUSES = {PARTS: "keeping only the best few columns", NULL: "parting x from y only"}


def scorecard(summary: pd.DataFrame, tests: dict[str, list[Change]]) -> pd.DataFrame:
    """A row for each method and change: how far the estimate moved, and how far it may."""
    test_of = {change.name: test for test, changes in tests.items() for change in changes}
    unit = summary["unit"].iloc[0]
    table = summary.rename(columns={"mean": "estimate"})[["method", "change", "estimate", "stderr"]]
    given = table[table["change"] == AS_GIVEN].set_index("method").loc[table["method"]]
    drift = table["estimate"] - given["estimate"].to_numpy()
    # A quarter of the rows doubles the error. A change that does worse is itself the fault.
    noise = table["stderr"].clip(given["stderr"].to_numpy(), 2 * given["stderr"].to_numpy())
    tolerance = np.maximum(STANDARD_ERRORS * noise, NEGLIGIBLE_NATS / NATS_PER[unit])
    table.insert(1, "test", table["change"].map(test_of))
    # A lower bound may fall on a harder table. Only a rise shows that it had missed something.
    is_harder = (table["method"] == LOWER_BOUND) & (drift < 0)
    passed = (drift.abs() <= tolerance) | is_harder
    return table.assign(drift=drift, tolerance=tolerance, passed=passed, unit=unit)


def with_probes(table: pd.DataFrame, method: str, probes: Iterable[Probe]) -> pd.DataFrame:
    if (rows := pd.DataFrame(list(probes))).empty:
        return table
    unit = table["unit"].iloc[0]
    rows[["estimate", "stderr", "drift", "tolerance"]] /= NATS_PER[unit]
    rows = rows.assign(method=method, passed=rows["drift"] <= rows["tolerance"], unit=unit)
    places = {name: at for at, name in enumerate(table["method"].unique())}
    both = pd.concat([table, rows])
    return both.sort_values("method", key=lambda m: m.map(places), kind="stable", ignore_index=True)


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Findings):
    """An audit's scorecard. `table` has a row for each method and change."""

    NAME = "scorecard"

    tests: dict[str, list[Change]]
    estimates: dict[str, Estimate]
    """Of the table as given, by the methods that were probed."""
    asks_rising: bool

    @property
    def failures(self) -> dict[str, list[str]]:
        """The tests that each method failed."""
        return {
            method: rows.loc[~rows["passed"], "test"].unique().tolist()
            for method, rows in self._by_method.items()
        }

    @property
    def trusted(self) -> str | None:
        """The method whose value to report: it is steady, and misses nothing that others find."""
        return next((m for m in self.failures if self.grade(m) == "PASS"), None)

    @property
    def floor(self) -> float | None:
        """Where no value can be reported as it is, the least that the information is."""
        if self.trusted or LOWER_BOUND not in self.failures or self.grade(LOWER_BOUND) == "FAIL":
            return None
        return float(self._floor_row()["estimate"])

    def grade(self, method: str) -> str:
        """PASS; FLOOR or LOW for a value that misses information; or FAIL."""
        failed = self.failures[method]
        if NULL in failed or (failed and method != LOWER_BOUND):
            return "FAIL"
        if method == LOWER_BOUND:
            return "FLOOR" if failed or self._finds_more(method) or self._is_at_ceiling else "PASS"
        # A steady value is no better than one that it agrees with, and that is known to be low.
        is_low = LOWER_BOUND in self.failures and self.grade(LOWER_BOUND) == "FLOOR"
        is_low = is_low and self._finds_more(LOWER_BOUND) != method
        return "LOW" if is_low or self._finds_more(method) else "PASS"

    @property
    def is_plain(self) -> bool:
        """Whether the verdict is to report a value as it stands."""
        return self.trusted is not None and self._caveat(self.trusted) is None

    @property
    def verdict(self) -> str:
        if self.trusted:
            return self._report(self.trusted)
        if self.floor is not None:
            row = self._floor_row()
            value = plus_minus(row["estimate"], row["stderr"])
            most = "may be much more"
            if entropy := self.estimates[LOWER_BOUND].entropy:
                most = f"at most the label's entropy of {entropy / NATS_PER[self.unit]:.3f}"
            return f"The information is at least {value} {self.unit}, and {most}."
        candidates = [method for method in self.failures if self.grade(method) == "FAIL"]
        best = min(candidates, key=lambda method: len(self.failures[method]))
        rows = self._by_method[best]
        if NULL in self.failures[best]:
            value, chance = (
                rows["estimate"].iloc[0],
                rows.loc[rows["test"] == NULL, "estimate"].item(),
            )
            if chance > value / 2:
                return f"Report no number: {best} also finds information where there can be none."
            return (
                f"Part of the value is chance: {best} gives {value:.3f} {self.unit}, and "
                f"{chance:.3f} where there can be none."
            )
        values = rows.loc[~rows["test"].isin(PROBES), "estimate"]
        return (
            f"No estimator passes, so trust no single number. The steadiest, {best}, gives "
            f"{values.min():z.3f} to {values.max():z.3f} {self.unit} for the same information."
        )

    def figure(self) -> "Figure":
        from mirobust.analysis.figures import draw_scorecard

        grades = {method: self.grade(method) for method in self.failures}
        return draw_scorecard(self.table, grades, self.target, self.verdict)

    def as_dict(self) -> dict[str, Any]:
        found: dict[str, Any] = {
            "trusted": self.trusted,
            "is_plain": self.is_plain,
            "floor": self.floor,
        }
        found |= {"failures": self.failures}
        return found | super().as_dict()

    def _grid(self) -> Grid:
        tests = [*self.tests, *(test for test in PROBES if self.table["test"].eq(test).any())]
        grid = [["method", "grade", self.unit, *tests]]
        for method, rows in self._by_method.items():
            given = self._given(method)
            value = plus_minus(given["estimate"], given["stderr"])
            marks = [_mark(rows[rows["test"] == test]) for test in tests]
            grid.append([method, self.grade(method), value, *marks])
        return grid

    def _remarks(self) -> list[str]:
        remarks = ["A number under a test is a drift that chance does not explain."]
        remarks += map(self._explain, self.failures)
        if self.trusted in self.estimates:
            value = self._given(self.trusted)["estimate"] * NATS_PER[self.unit]
            remarks += in_plain_terms(replace(self.estimates[self.trusted], value=value))
        return remarks

    def _caveat(self, method: str) -> str | None:
        """Why a value that passes every test is still not to be quoted plainly."""
        given = self._given(method)
        value, error = (given[name] * NATS_PER[self.unit] for name in ("estimate", "stderr"))
        is_rough = 2 * error > _ROUGH * max(value, _LEAST_NATS)
        if not self._is_shown(method) and (is_rough or self.data.size < AMPLE_ROWS):
            return f"No dependence is shown, but these {self.data.size:,} rows could hide one"
        if is_rough:
            return "The rows allow only a rough value"
        if self.asks_rising and RISING not in self._by_method[method]["test"].tolist():
            return "Half of the rows are too few to tell whether this value would still rise"
        return None

    def _report(self, method: str) -> str:
        given = self._given(method)
        value = f"{plus_minus(given['estimate'], given['stderr'])} {self.unit}, from {method}"
        if caveat := self._caveat(method):
            return f"{caveat}: {value}."
        return f"Report {value}{'' if self._is_shown(method) else ': no dependence is shown'}."

    def _is_shown(self, method: str) -> bool:
        given = self._given(method)
        return bool(given["estimate"] > 2 * given["stderr"])

    @property
    def _is_at_ceiling(self) -> bool:
        return any("ceiling" in note for note in self.estimates[LOWER_BOUND].notes)

    def _floor_row(self) -> pd.Series:
        rows = self._by_method[LOWER_BOUND]
        higher = rows[(rows["test"] == PARTS) & ~rows["passed"]]
        return (higher if len(higher) else rows).iloc[0]

    def _explain(self, method: str) -> str:
        rows, before = self._by_method[method], self._given(method)["estimate"]
        if failed := self.failures[method]:
            worst = _worst(rows)
            after, lead = worst["estimate"], f"{method} fails {', '.join(failed)}:"
            if worst["test"] == RISING:
                return f"{lead} twice the rows raise it from {after:z.3f} to {before:z.3f}."
            if worst["test"] == FIT:
                return f"{lead} x and y are related in a way that its model leaves out."
            causes = {c.name: c.cause for changes in self.tests.values() for c in changes}
            cause = causes.get(worst["change"]) or _PROBE_CAUSES[worst["test"]]
            return f"{lead} {cause} takes it from {before:z.3f} to {after:z.3f}."
        if rival := self._finds_more(method):
            return f"{method} is steady, but misses information that {rival} finds."
        if self.grade(method) != "PASS":
            why = "it is at its ceiling" if method == LOWER_BOUND else "no higher than a floor"
            return f"{method} is steady, but {why}."
        return " ".join(self._passing_remarks(method))

    def _passing_remarks(self, method: str) -> Iterator[str]:
        rows = self._by_method[method]
        changed = rows[~rows["test"].isin(PROBES)]
        if len(fallen := changed[changed["drift"] < -changed["tolerance"]]):
            worst = fallen.loc[fallen["drift"].idxmin()]
            yield (
                f"{method} passes. As a lower bound it may fall on a harder table, and it does, to "
                f"{worst['estimate']:z.3f} ({worst['change']})."
            )
        else:
            most = changed["drift"].abs().max()
            yield f"{method} passes: no change moves it by more than {most:.3f}."
        for row in rows[rows["test"] == RISING].itertuples():
            if row.drift > max(_NOTABLE_RISE * row.tolerance, row.stderr):
                yield f"Twice the rows raised it by {row.drift:.3f}, and it may still lack as much."

    def _finds_more(self, method: str) -> str | None:
        """A credible method with a clearly higher value. robust errs low even where it fails."""
        own = self._given(method)
        for rival, failed in self.failures.items():
            other = self._given(rival)
            gap = other["estimate"] - own["estimate"]
            if (rival == LOWER_BOUND or not failed) and gap > own["tolerance"] + other["tolerance"]:
                return rival
        return None

    @cached_property
    def _by_method(self) -> dict[str, pd.DataFrame]:
        return dict(iter(self.table.groupby("method", sort=False)))

    def _given(self, method: str) -> pd.Series:
        return self._by_method[method].iloc[0]


def _worst(rows: pd.DataFrame) -> pd.Series:
    failed = rows[~rows["passed"]]
    return failed.loc[failed["drift"].abs().idxmax()]


def _mark(rows: pd.DataFrame) -> str:
    if rows.empty:
        return "-"
    return "ok" if rows["passed"].all() else f"{_worst(rows)['drift']:+.3f}"
