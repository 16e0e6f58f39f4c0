"""Running a study: what is stored, what is left, and where that runs."""

import logging
import multiprocessing
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pandas as pd

from mirobust import threads
from mirobust.errors import MirobustError
from mirobust.experiment.config.settings import Config, load_config
from mirobust.experiment.config.sweep import Label
from mirobust.experiment.execution.cluster import Cluster
from mirobust.experiment.execution.dispatch import Finished, dispatch, run_here
from mirobust.experiment.execution.fingerprint import versions
from mirobust.experiment.execution.local import Processes, Threads
from mirobust.experiment.execution.plan import Plan, describe, make_plan
from mirobust.experiment.execution.smoke import rows_of, smoke_test
from mirobust.experiment.execution.store import Store, log_header, why_unusable
from mirobust.experiment.execution.trial import Failure, Job, Outcome, Trial
from mirobust.experiment.results.folder import Results, write_results
from mirobust.experiment.results.placement import claim, namesakes
from mirobust.experiment.results.record import LOG, read_record
from mirobust.experiment.results.tables import trials_table
from mirobust.plugins.bundle import PluginBundle

Progress = Callable[[int, int], None]

# Work on fewer rows than this, in all, is done before worker processes could start.
_QUICK_ROWS = 500_000
_ROWS_PER_CALL = 1_000
_FAILURES_SHOWN = 10

_log = logging.getLogger(__name__)


class TrialsFailedError(MirobustError):
    """Some trials raised. The others are stored, and no table was written."""

    failed: Sequence[tuple[Mapping[str, Label], str]] = ()
    """The labels and the message of each."""


class Study:
    """A plan, with the trials that are already in the store and those that are left."""

    def __init__(
        self,
        plan: Plan,
        *,
        read_store: bool = True,
        write_store: bool = True,
        folders: Iterable[Path] = (),
    ) -> None:
        """`folders` are results whose trials count as stored too."""
        self.plan = plan
        config, self.trials = plan.config, plan.trials()
        steps = {step for point in plan.points for step in point.recipe.steps}
        self.bundle = PluginBundle((step.role, step.kind) for step in steps)
        self.store = Store(config.name, config.seed, self.bundle.keys, timed=config.timed)
        self.write_store = write_store
        logs = [folder / LOG for folder in folders]
        self.outcomes = self.store.load(self.trials, logs) if read_store else {}
        self.left = [trial for trial in self.trials if trial not in self.outcomes]
        smoke_test(plan, self.left)

    @classmethod
    def prepare(
        cls, config: Config, out: Path, *, fresh: bool, reuse: Sequence[Path] = ()
    ) -> "Study":
        """The study that `run` writes to `out`. What can be refused before any work, is."""
        claim(out / config.name, config)
        if any(figure.style or figure.mathtext for figure in config.figures.values()):
            from mirobust.plotting.journal import check_figures

            check_figures(config.figures, config.title, config.folder)
        for folder in reuse:
            read_record(folder)
        folders = [*reuse, *namesakes(out / config.name)]
        study = cls(make_plan(config), read_store=not fresh, folders=folders)
        if reuse and not fresh and len(study.left) == len(study.trials):
            for folder in reuse:
                _log.warning("No trial of %s is reused: %s.", folder, why_unusable(folder / LOG))
        for role, kind in (name for name in study.bundle.plugins if not study.bundle.keys[name]):
            _log.warning(
                "The %s %r may load code that its imports do not name, so its trials are not kept.",
                role,
                kind,
            )
        return study

    def write(self, results: Results, out: Path) -> list[Path]:
        """Write the results, with the log from which anyone can extend them."""
        # Times taken on one machine must not stand beside those of another.
        shared = {} if results.config.timed else {t: self.outcomes[t] for t in self.trials}
        log = {LOG: log_header() + lines + b"\n"} if (lines := self.store.lines(shared)) else {}
        return write_results(results, out / results.config.name, log)

    def rows_left(self) -> int:
        return sum(trial not in self.outcomes for _, trial in self.plan.rows())

    def is_quick(self) -> bool:
        rows = 0
        for trial in self.left:
            rows += rows_of(trial.recipe.sample_steps[0], self.plan.data) + _ROWS_PER_CALL
            if rows > _QUICK_ROWS or trial.recipe.is_trained:
                return False
        return not self.bundle.keys

    def finish(self, workers: "Workers", progress: Progress | None = None) -> Results:
        job = Job(self.plan.config.seed, self.plan.data, self.bundle, self.plan.config.timed)
        failures: dict[Trial, Failure] = {}
        total = len(self.outcomes) + len(self.left)
        for batch in workers.run(self, job):
            finished = {t: outcome for t, outcome in batch.items() if isinstance(outcome, Outcome)}
            failures |= {t: outcome for t, outcome in batch.items() if isinstance(outcome, Failure)}
            if self.write_store:
                self.store.save(finished)
            self.outcomes |= finished
            if progress:
                progress(len(self.outcomes) + len(failures), total)
        if failures:
            error = TrialsFailedError(self._report(failures))
            rows = self.plan.rows()
            error.failed = [(p.labels, failures[t].message) for p, t in rows if t in failures]
            raise error
        trials = trials_table(self.plan, self.outcomes)
        results = Results(
            self.plan.config, trials, versions("matplotlib", "pandas"), self._inputs()
        )
        if not self.plan.config.timed:
            return results
        seconds = pd.Series([self.outcomes[trial].seconds for _, trial in self.plan.rows()])
        return replace(results, seconds=seconds)

    def _inputs(self) -> dict[str, str]:
        data = {f"data {number}": key for number, key in enumerate(self.plan.data, start=1)}
        return data | {" ".join(k): v.digest for k, v in self.bundle.plugins.items()}

    def _report(self, failures: dict[Trial, Failure]) -> str:
        failed = [(point, trial) for point, trial in self.plan.rows() if trial in failures]
        # One of each message comes first, so that a rare cause is not buried under a common one.
        firsts = {failures[trial]: (point, trial) for point, trial in reversed(failed)}
        shown = sorted(failed, key=lambda row: row[1] != firsts[failures[row[1]]][1])
        lines = [
            f"  {describe(point.labels, trial.repeat)}: {failures[trial].message}"
            for point, trial in shown[:_FAILURES_SHOWN]
        ]
        if len(failed) > len(lines):
            lines.append(f"  and {len(failed) - len(lines):,} more")
        count = f"{len(failed):,} of {self.plan.size:,} trials"
        headline = f"{self.plan.config.name}: {count} failed, so no table or figure was written."
        return "\n".join([headline, *lines])


class Workers:
    """Where trials run. Processes start when first needed, and serve one study after another."""

    def __init__(
        self, jobs: int | None = None, scheduler: str | None = None, *, threaded: bool = False
    ) -> None:
        if jobs is not None and jobs < 1:
            raise MirobustError(f"jobs must be 1 or more, not {jobs}.")
        self.cores = min(jobs or threads.available(), threads.available())
        local = Threads if threaded and self.cores > 1 else Processes
        self.pool = Cluster(scheduler) if scheduler else local(self.cores)

    def run(self, study: Study, job: Job) -> Iterator[Finished]:
        is_small = self.cores == 1 or len(study.left) == 1 or study.is_quick()
        # A worker of multiprocessing.Pool is a daemon, which may have no processes of its own.
        if isinstance(self.pool, Processes) and (
            is_small or multiprocessing.current_process().daemon
        ):
            return run_here(study.left, job, self.cores)
        return dispatch(study.left, job, self.pool)

    def close(self) -> None:
        self.pool.close()


def compute(
    config: Config,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    progress: Progress | None = None,
) -> Results:
    """A study's tables, in memory."""
    study = Study(make_plan(config), read_store=not fresh)
    with closing(Workers(jobs, scheduler)) as workers:
        return study.finish(workers, progress)


def run(
    config: str | Path,
    out: str | Path = "results",
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    reuse: str | Path | None = None,
    progress: Progress | None = None,
) -> Results:
    """Run a config, or a bundled study by its name, as `mirobust run` does.

    The tables and figures go to `out/<name>/`, unless that holds another question's. The result
    has them as `.trials` and `.summary`, and also has `.notes` and `.folder`. `reuse` is a folder
    of results whose trials need not be computed again.
    """
    folders = [] if reuse is None else [Path(reuse)]
    study = Study.prepare(load_config(config), Path(out), fresh=fresh, reuse=folders)
    with closing(Workers(jobs, scheduler)) as workers:
        results = study.finish(workers, progress)
    return replace(results, folder=study.write(results, Path(out))[0].parent)
