"""The trials behind a finding: run directly, and exported as the config that repeats them."""

import itertools
import math
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from mirobust.data.dataset import Dataset
from mirobust.estimators import METHODS, Estimate
from mirobust.experiment.config.document import config_text
from mirobust.experiment.config.settings import FORMAT, Config, parse_config
from mirobust.experiment.config.steps import Step, make_step
from mirobust.experiment.config.sweep import Label, literal
from mirobust.experiment.execution.plan import Plan, Point, sample_digest
from mirobust.experiment.execution.trial import Outcome, Recipe, Sampler, Trial
from mirobust.experiment.results.folder import Results
from mirobust.experiment.results.placement import relative_path
from mirobust.experiment.study import Progress, Study, Workers
from mirobust.files import digest
from mirobust.simulation.sample import Sample

Source = Mapping[str, Any]
Transforms = list[dict[str, Any]]

SAMPLE = "sample.csv"


@dataclass(frozen=True)
class Trials:
    """Each method on each variant of a dataset, all with the dataset's own seed."""

    name: str
    title: str
    data: Dataset
    methods: list[str]
    axis: str
    variants: Mapping[Any, Transforms]
    """The transformations that make each value of the axis."""
    figures: dict[str, Any]
    unit: str
    repeats: int = 1
    asked: object = None
    """What else sets this question apart from others on the same columns."""
    finished: dict[Trial, Outcome] = field(default_factory=dict)
    """Shared with its copies, so that a second run on fewer variants repeats nothing."""

    def run(
        self,
        jobs: int | None,
        progress: Progress | None,
        *,
        cached: bool,
        known: Mapping[tuple[str, Any], Estimate] | None = None,
    ) -> Results:
        """`cached` keeps finished trials in the store, so that an interrupted run resumes.

        `known` has, by method and variant, the estimates that are made already and draw nothing.
        """
        sample, source = self._source
        points = []
        for method, label in itertools.product(self.methods, self.variants):
            estimator = make_step("estimator", method, seed=self.data.seed, stderr=True)
            labels = {"method": method, self.axis: label}
            points.append(Point(labels, Recipe(self._steps(label), estimator), self.repeats))
        axes: dict[str, list[Label]] = {"method": [*self.methods], self.axis: [*self.variants]}
        outline = Config(self.name, self.title, self.data.seed, self.unit, axes)
        plan = Plan(outline, points, {source.key: sample})
        study = Study(plan, read_store=cached, write_store=cached)
        self.finished.update(study.outcomes)
        study.outcomes = self.finished
        for point, trial in plan.rows():
            if made := (known or {}).get((str(point.labels["method"]), point.labels[self.axis])):
                numbers = made.value, made.stderr or 0.0, math.nan, math.nan, math.nan
                study.outcomes[trial] = Outcome(*numbers, made.n, list(made.notes))
        study.left = [trial for trial in study.left if trial not in study.outcomes]
        # Threads share the GIL, but for a few trials that costs less than starting processes.
        threaded = self.repeats == 1 and all(METHODS[method].builtin for method in self.methods)
        with closing(Workers(jobs, threaded=threaded)) as workers:
            return study.finish(workers, progress)

    def variant(self, label: Any) -> Dataset:
        """The data of its first repeat."""
        sample, source = self._source
        return Sampler(self.data.seed, {source.key: sample}).sample(self._steps(label), 0).data

    @cached_property
    def _source(self) -> tuple[Sample, Step]:
        sample = Sample(self.data)
        return sample, make_step("source", "table", digest=sample_digest(sample))

    def _steps(self, label: Any) -> tuple[Step, ...]:
        steps = (make_step("transformation", **step) for step in self.variants[label])
        return self._source[1], *steps

    def exported(self, out: Path, source: Source | None) -> Config:
        """The config in `out` that reads the user's file, or else a copy of the data there."""
        settings = {
            "format": FORMAT,
            "title": self.title,
            "seed": self.data.seed,
            "unit": self.unit,
            "repeats": self.repeats,
            "source": {"kind": "table"} | _as_text(self._table_options(out, source)),
            "sweep": {"method": _as_text(self.methods), self.axis: dict(self.variants)},
            "transforms": f"${self.axis}",
            "estimator": {"kind": "$method", "seed": self.data.seed, "stderr": True},
            "figures": self.figures,
        }
        return parse_config(config_text(settings), out.name, out)

    @property
    def row_columns(self) -> dict[str, Any]:
        """The groups and weights, which follow x and y in a copy of the data."""
        found = {"groups": self.data.groups, "weights": self.data.weights}
        return {name: column for name, column in found.items() if column is not None}

    def origin(self, out: Path, source: Source | None) -> str:
        """The question. Results may replace those of the same, even if the file has changed."""
        data = sample_digest(Sample(self.data)) if source is None else None
        table = sorted(self._table_options(out, source).items())
        question = (data, table, self.methods, self.data.seed, self.unit, self.repeats, self.asked)
        return f"{self.name} {digest(repr(question).encode())}"

    def _table_options(self, out: Path, source: Source | None) -> dict[str, Any]:
        x, y, given = self.data.x, self.data.y, self.data.given
        if source is None:
            at, split = list(range(len(self.data.names))), x.width + y.width
            options: dict[str, Any] = {"path": SAMPLE, "header": 1, "footer": 0, "x": at[: x.width]}
            options |= {"y": at[x.width : split]} | ({"given": at[split:]} if given.width else {})
            options["labels"] = list(itertools.compress(at, self.data.is_label))
            options |= {name: len(at) + i for i, name in enumerate(self.row_columns)}
        else:
            path = relative_path(Path(source["path"]), out)
            options = {**source, "path": path, "x": x.names, "y": y.names}
            options |= {"given": given.names} if given.width else {}
        options |= {"independent": True} if self.data.independent else {}
        return options | (
            {} if any(y.is_label) else {"numbers": [*options.get("numbers", ()), *options["y"]]}
        )


def _as_text(value: Any) -> Any:
    """The value with its text safe from being read as a reference to an axis."""
    if isinstance(value, dict):
        return {key: _as_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_text(item) for item in value]
    return literal(value) if isinstance(value, str) else value
