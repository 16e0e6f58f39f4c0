"""A table's columns in order, and what they say about a model's score."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from mirobust.analysis.findings import Findings, Grid
from mirobust.analysis.roles import INFORMATIVE, NOISE, REDUNDANT, Gain
from mirobust.analysis.wording import in_plain_terms, p_text, plus_minus, small
from mirobust.estimators import Estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_OTHERS_SHOWN = 30


@dataclass(frozen=True)
class Score:
    """What a model's output holds about the target, and what its inputs add to that."""

    value: float
    stderr: float
    unused: float
    unused_stderr: float
    most_unused: float
    """The largest gain from the inputs that the rows do not exclude, at 95%."""
    can_improve: bool
    exceeds_inputs: bool

    def __iter__(self) -> Iterator[float]:
        return iter((self.value, self.stderr))


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Findings):
    """The result of `features`. `table` has a row for each column, in order."""

    NAME = "features"

    score: Score | None
    rest: Gain
    """What the columns that are not informative add together."""
    estimate: Estimate
    """That of all the columns."""

    @property
    def informative(self) -> list[str]:
        return self._with_role(INFORMATIVE)

    @property
    def redundant(self) -> list[str]:
        return self._with_role(REDUNDANT)

    @property
    def noise(self) -> list[str]:
        return self._with_role(NOISE)

    @property
    def verdict(self) -> str:
        count, width, rest = len(self.informative), len(self.table), self.rest
        others = self.table.iloc[count:]
        most = small(max(rest.most, others["gain_high"].max()) if len(others) else 0)
        if count:
            row, left = self.table.iloc[count - 1], width - count
            found = (
                f"{count} of {width:,} columns {'is' if count == 1 else 'are'} informative, with "
                f"{plus_minus(row['cumulative'], row['stderr'])} {self.unit}."
            )
            they = f"The other {left:,} add" if left > 1 else "The other one adds"
        else:
            found, they = "No column is shown to be informative.", "All of them add"
        if rest.is_clear and len(others):
            found += f" {they} {plus_minus(*rest)}, which no test could pin on a single column."
        elif len(others):
            found += f" {they} at most {most}{'' if count else f' {self.unit}'}."
        return found if self.score is None else f"{found} {_score_verdict(self.score)}"

    def figure(self) -> "Figure":
        from mirobust.analysis.figures import draw_ranking

        return draw_ranking(
            self.table, self.score.value if self.score else None, self.target, self.verdict
        )

    def as_dict(self) -> dict[str, Any]:
        rest = self.rest._asdict() | {"most": self.rest.most}
        return {"score": self.score and vars(self.score), "rest": rest} | super().as_dict()

    def _grid(self) -> Grid:
        shown = self.table.iloc[: len(self.informative) + _MOST_OTHERS_SHOWN]
        rows = [
            [
                " ".join(row.column.split()),
                row.role,
                f"{small(row.gain)} ({small(row.gain_low)} to {small(row.gain_high)})"
                if row.role == INFORMATIVE
                else f"at most {small(row.gain_high)}",
                p_text(row.q_value),
                plus_minus(row.cumulative, row.stderr),
                f"{row.alone:z.3f}",
            ]
            for row in shown.itertuples()
        ]
        head = ["column", "role", "adds (95% interval)", "q", f"total ({self.unit})", "alone"]
        return [head, *rows]

    def _remarks(self) -> list[str]:
        hidden = len(self.table) - len(self.informative) - _MOST_OTHERS_SHOWN
        more = [f"The table has {hidden:,} more columns, none of them informative."]
        return more * (hidden > 0) + in_plain_terms(self.estimate)

    def _with_role(self, role: str) -> list[str]:
        return self.table.loc[self.table["role"] == role, "column"].tolist()


def _score_verdict(score: Score) -> str:
    holds = f"The score holds {plus_minus(*score)}"
    if score.can_improve:
        unused = plus_minus(score.unused, score.unused_stderr)
        return f"{holds}, and its inputs add {unused} to that: a better model can help."
    if score.exceeds_inputs:
        return (
            f"{holds}, more than was found in its inputs. Either it saw these rows in training, or "
            "it has other inputs, or it finds what the estimator misses."
        )
    most = small(score.most_unused)
    return f"{holds}. No gain from its inputs was found, and one of up to {most} is not excluded."
