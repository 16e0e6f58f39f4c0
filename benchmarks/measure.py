"""Time and peak memory, each in a process of its own so that no measurement sees another's."""

import multiprocessing
import os
import resource
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

BUDGET_SECONDS = 0.3
LONGEST_SECONDS = 60
_MOST_BYTES = 12 * 2**30
_MAXRSS_PER_MB = 2**20 if os.uname().sysname == "Darwin" else 2**10


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    value: float = float("nan")


def of_call(call: Callable[[], float], warm_up: Callable[[], object]) -> Measured | None:
    """The median time of a call and the memory that it adds, or None if it does not finish."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=_repeat, args=(call, warm_up, sender)
    )
    child.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(LONGEST_SECONDS) else None
    except EOFError:
        return None
    finally:
        child.kill()
        child.join()


def _repeat(call: Callable[[], float], warm_up: Callable[[], object], sender: Connection) -> None:
    warm_up()
    if os.uname().sysname == "Linux":  # A peer that lists every neighbour can fill the machine.
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_BYTES, _MOST_BYTES))
    before = _peak()
    times: list[float] = []
    try:
        # The first call also pays for fresh memory, so all but the slowest are called again.
        while sum(times) < BUDGET_SECONDS or (len(times) < 5 and sum(times) < 2):
            start = time.perf_counter()
            value = call()
            times.append(time.perf_counter() - start)
    except MemoryError:
        return
    sender.send(Measured(statistics.median(times), _peak() - before, float(value)))


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _MAXRSS_PER_MB


def of_command(words: Sequence[Any], folder: Path, runs: int = 1, **env: str) -> Measured:
    """The median time of a command, and the peak memory of its largest process."""
    times, megabytes = [], 0.0
    for _ in range(runs):
        start = time.perf_counter()
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([*map(str, words)], cwd=folder, env=os.environ | env, **quiet)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        times.append(time.perf_counter() - start)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        megabytes = usage.ru_maxrss / _MAXRSS_PER_MB
    return Measured(statistics.median(times), megabytes)
