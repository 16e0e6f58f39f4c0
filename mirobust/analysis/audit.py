"""`audit`: the paper's stress tests, on data whose true mutual information nobody knows."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from mirobust import threads
from mirobust.analysis.findings import check_rows, chosen_names
from mirobust.analysis.probes import PROBES, RISING, probes
from mirobust.analysis.scorecard import Audit, scorecard, with_probes
from mirobust.analysis.stress import (
    AS_GIVEN,
    LOWER_BOUND,
    fewer_rows,
    stress_tests,
    suitable_methods,
)
from mirobust.analysis.trials import Source, Transforms, Trials
from mirobust.analysis.wording import subject
from mirobust.data.build import as_dataset
from mirobust.data.labels import Discrete
from mirobust.data.ties import with_exact_ties
from mirobust.errors import MirobustError, check_whole
from mirobust.estimators import METHODS, Estimate
from mirobust.estimators.measure import estimate_of, start
from mirobust.estimators.robust import reads_alike
from mirobust.estimators.run import Run
from mirobust.experiment.study import Progress, TrialsFailedError
from mirobust.inference.dependence import settled
from mirobust.units import NATS_PER

FEWEST_ROWS = 50
MAX_REPEATS = 1_000
_FEWEST_DRAWN = 1_000


def audit(
    x: Any,
    y: Any,
    *,
    given: Any = None,
    methods: Sequence[str] | None = None,
    tests: Sequence[str] | None = None,
    repeats: int = 1,
    rows: int = 30_000,
    unit: str = "nats",
    seed: int = 0,
    discrete_x: Discrete = False,
    discrete_y: Discrete | None = None,
    discrete_given: Discrete = False,
    groups: Any = None,
    weights: Any = None,
    independent: bool = False,
    drop_missing: bool = False,
    keep_missing: bool = False,
    out: str | os.PathLike[str] | None = None,
    source: Source | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Audit:
    """Change the data in ways that keep its true information, and see which estimates move.

    Args:
        x, y, given, discrete_x, discrete_y, discrete_given, groups, weights, independent,
            drop_missing, keep_missing: As for `estimate`.
        methods: The estimators to test. By default, all that suit the data.
        tests: Some of "scaling", "monotone", "mixing", "copies", "noise", "rows", "parts",
            "rising", "fit" and "null".
        repeats: Random draws of each change.
        rows: A larger table is tested on this many of its rows, drawn at random.
        unit: "nats" or "bits".
        out: A folder for the tables, the figures and the config that repeats them.
        source: If x and y are named columns of a file, its `path` and any other options of the
            `table` source. Without it, `out` also gets a copy of the data for the config to read.
        jobs: The most cores to use.
        progress: Called with (done, total) as trials finish.
    """
    data = as_dataset(
        x,
        y,
        given=given,
        discrete_given=discrete_given,
        discrete_x=discrete_x,
        discrete_y=discrete_y,
        groups=groups,
        weights=weights,
        independent=independent,
        drop_missing=drop_missing,
        keep_missing=keep_missing,
        seed=seed,
    )
    check_rows(data, FEWEST_ROWS)
    notes, data = list(data.notes), settled(replace(data, notes=(), time=None))
    (unit,) = chosen_names("unit", [unit], NATS_PER)
    known, skipped = stress_tests(data), list[str]()
    if is_default := methods is None:
        methods, skipped = suitable_methods(data)
    methods = chosen_names("method", methods, METHODS)
    tests = chosen_names("test", [*known, *PROBES] if tests is None else tests, [*known, *PROBES])
    check_whole("repeats", repeats, 1, MAX_REPEATS)
    check_whole("rows", rows, _FEWEST_DRAWN)
    drawn: Transforms = [fewer_rows(data, n=int(rows))] if data.size > rows else []
    if drawn:
        notes.append(f"Each repeat used {rows:,} rows, drawn at random. Raise --rows to use more.")
    # A change must not turn rounding error into real differences.
    first_steps = drawn + ([] if with_exact_ties(data) is data else [{"kind": "exact_ties"}])
    chosen = {name: changes for name, changes in known.items() if name in tests}
    changes = {c.name: first_steps + c.steps for test in chosen.values() for c in test}
    if not changes and not {*tests} & {*PROBES}:
        raise MirobustError(f"Too few numeric columns for the test {' or '.join(tests)}.")

    variants, figures = {AS_GIVEN: drawn} | changes, {"drift": [_DRIFT]} if changes else {}
    title = f"Can the information about {subject(data.y, source)} be trusted?"
    trials = Trials("audit", title, data, methods, "change", variants, figures, unit, int(repeats))
    trials = replace(trials, asked=(sorted(tests), int(rows)))
    folder = None if out is None else Path(out)
    Audit.claim(trials, folder, source)
    sample = trials.variant(AS_GIVEN)

    def first(method: str) -> tuple[Run, Estimate]:
        run = start(sample, method)[1]
        return run, estimate_of(method, run, run.stderr())

    with threads.limit(jobs):
        made = {methods[0]: first(methods[0])}  # Outside the study, it refuses bad data at once.
        reused = {} if drawn and repeats > 1 else {(methods[0], AS_GIVEN): made[methods[0]][1]}
        if (LOWER_BOUND, AS_GIVEN) in reused:
            reused |= {(LOWER_BOUND, name): made[LOWER_BOUND][1] for name in _unchanged(trials)}
        run = partial(Trials.run, jobs=jobs, progress=progress, cached=bool(folder), known=reused)
        try:
            results = run(trials)
        except TrialsFailedError as error:
            trials, reasons = _without_refused(trials, error, may_drop_methods=is_default)
            skipped += reasons
            results = run(trials)
        table = scorecard(results.summary, chosen)
        # Only a method whose value might be reported is worth the further questions.
        for method, own in table.groupby("method", sort=False):
            if method == LOWER_BOUND or own["passed"].all():
                made[method] = made.get(method) or first(method)
                table = with_probes(table, method, probes(sample, method, *made[method], tests))
    notes += [*(f"`estimate` says: {note}" for note in made[methods[0]][1].notes), *skipped]
    estimates = {method: estimate for method, (_, estimate) in made.items()}
    found = Audit(table, data, results, tuple(notes), (), chosen, estimates, RISING in tests)
    return found.written(trials, folder, source)


def _without_refused(
    trials: Trials, error: TrialsFailedError, *, may_drop_methods: bool
) -> tuple[Trials, list[str]]:
    """The trials less those on a table that a method refuses, and a note on each that goes.

    In a quarter of the rows labels may no longer repeat, and a rival may need more rows than ours.
    """
    changes: dict[str, str] = {}
    methods: dict[str, str] = {}
    for labels, message in error.failed:
        method, change = str(labels["method"]), str(labels["change"])
        cause = message.split(". ")[0].rstrip(".")  # The advice that follows is for a user's table.
        cause = cause[0].lower() + cause[1:]
        if change in changes:
            continue
        if may_drop_methods and method != trials.methods[0] and METHODS[method].builtin:
            methods.setdefault(method, f"Not tested: {method}, which stops at {change!r}: {cause}.")
        elif change != AS_GIVEN and METHODS[method].builtin:
            changes[change] = f"Not tested with {change}: {cause}."
        else:
            raise error
    left = replace(
        trials,
        methods=[method for method in trials.methods if method not in methods],
        variants={name: steps for name, steps in trials.variants.items() if name not in changes},
    )
    return left, [*changes.values(), *methods.values()]


def _unchanged(trials: Trials) -> Iterator[str]:
    """The changes that hand `robust` the very same input, so that it need not run again."""
    data = trials.variant(AS_GIVEN)
    for name in trials.variants if trials.repeats == 1 and not data.given.width else ():
        changed = trials.variant(name)
        # The tests for a series count copies too.
        if (data.independent or changed.x.width == data.x.width) and reads_alike(data, changed):
            yield name


_DRIFT = {
    "kind": "heatmap",
    "x": "method",
    "lines": "change",
    "minus": {"change": AS_GIVEN},
    "ylabel": "Drift of the estimate",
}
