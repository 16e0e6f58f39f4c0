"""Pools on this machine, with a process or a thread for each core."""

import os
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import ExitStack

import loky

from mirobust.estimators import warm_up
from mirobust.experiment.execution import worker
from mirobust.experiment.execution.trial import Batch, Job, Trial
from mirobust.threads import serial_blas

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
# Loky replaces a worker that grows by 300 MB, as one wide sample makes it do.
_NO_LEAK_CHECK = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}


class Processes:
    """An executor for each process, so that one that dies takes only its own batch with it."""

    tries = 3

    def __init__(self, cores: int) -> None:
        self.cores = cores
        self.executors: dict[int, loky.ProcessPoolExecutor] = {}
        self.jobs: dict[int, Job] = {}

    def size(self) -> int:
        return self.cores

    def submit(self, slot: int, job: Job, trials: list[Trial], unfinished: int) -> Future[Batch]:
        if not self.executors:
            warm_up()
        if slot not in self.executors:
            self.executors[slot] = loky.ProcessPoolExecutor(
                1,
                initializer=worker.start,
                initargs=(os.getpid(),),
                env=ONE_THREAD | _NO_LEAK_CHECK,
            )
        news = None if self.jobs.get(slot) is job else job
        self.jobs[slot] = job
        threads = max(1, self.cores // unfinished)
        try:
            return self.executors[slot].submit(worker.run, news, trials, threads)
        except BrokenExecutor:  # It died, in its last batch or since.
            self._retire(slot)
            return self.submit(slot, job, trials, unfinished)

    def collect(self, future: Future[Batch]) -> Batch:
        outcomes = [] if isinstance(future.exception(), BrokenExecutor) else future.result()
        if not outcomes:
            self.jobs.clear()  # The process that takes its place needs the job again.
        return outcomes

    def close(self) -> None:
        for slot in list(self.executors):
            self._retire(slot)

    def _retire(self, slot: int) -> None:
        self.jobs.pop(slot, None)
        self.executors.pop(slot).shutdown(kill_workers=True)


class Threads:
    """For a few trials of built-in steps, which would be done before processes had started."""

    tries = 1

    def __init__(self, cores: int) -> None:
        self.cores, self.held = cores, ExitStack()
        # Throughout, or else one batch's end would lift the limit while another runs.
        self.held.enter_context(serial_blas())
        self.executor = self.held.enter_context(ThreadPoolExecutor(cores))

    def size(self) -> int:
        return self.cores

    def submit(self, slot: int, job: Job, trials: list[Trial], unfinished: int) -> Future[Batch]:
        return self.executor.submit(job.run, trials, max(1, self.cores // unfinished))

    def collect(self, future: Future[Batch]) -> Batch:
        return future.result()

    def close(self) -> None:
        self.held.close()
