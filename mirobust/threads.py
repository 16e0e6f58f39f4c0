"""Threads for the compiled kernels.

Numba's own threading layers are unsafe either after a fork or under concurrent callers. The
kernels therefore release the GIL and run on a plain pool, which a forked child replaces.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

from mirobust.errors import MirobustError

Item = TypeVar("Item")
Result = TypeVar("Result")

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def available() -> int:
    """How many threads a call may use: the `limit` in force, MIROBUST_THREADS, or every core."""
    if (limited := _limit.get()) is not None:
        return limited
    if setting := os.environ.get("MIROBUST_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise MirobustError(f"MIROBUST_THREADS must be 1 or more, not {setting!r}.")
        return int(setting)
    if hasattr(os, "sched_getaffinity"):  # It may change while the process runs.
        return min(len(os.sched_getaffinity(0)), _cores())
    return _cores()


@cache
def _cores() -> int:
    """As many as a container's CPU quota allows."""
    import loky

    return loky.cpu_count()


@contextmanager
def limit(threads: int | None) -> Iterator[None]:
    """Use at most this many threads inside the block. None changes nothing."""
    token = _limit.set(threads or _limit.get())
    try:
        yield
    finally:
        _limit.reset(token)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="mirobust")


class _SerialBlas:
    """Holds BLAS to one thread while any caller is inside.

    Its own threads would compete with ours, and would make rounding depend on their number.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.callers = 0
        self.limiter: Any = None

    def __enter__(self) -> None:
        with self.lock:
            if not self.callers:
                self.limiter = _blas().limit(limits=1)
            self.callers += 1

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.callers -= 1
            if not self.callers:
                _release_blas()
                self.limiter.restore_original_limits()
                _release_blas()


def _release_blas() -> None:
    """From threadpoolctl 3.8, only the thread that set a limit may change it, unless released."""
    for library in _blas().lib_controllers:
        if hasattr(library, "clear_controlling_thread"):
            library.clear_controlling_thread(force=True)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@cache
def serial_blas() -> _SerialBlas:
    return _SerialBlas()


@contextmanager
def serial_sklearn() -> Iterator[None]:
    """Let one thread at a time into scikit-learn, with no OpenMP threads of its own.

    It swaps the global warning filters as it works, and two threads at once can lose them for good.
    OpenMP's threads would compete with ours, and do not survive a fork.
    """
    with _sklearn_lock(), _openmp().limit(limits=1):
        yield


@cache
def _sklearn_lock() -> threading.Lock:
    return threading.Lock()


@cache
def _openmp() -> Any:
    import sklearn  # noqa: F401  Loads its OpenMP, so that the controller finds it.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_sklearn_lock.cache_clear)
    os.register_at_fork(after_in_child=_pool.cache_clear)
    os.register_at_fork(after_in_child=serial_blas.cache_clear)
serial_blas(), _sklearn_lock()  # Now, so that two threads cannot each make their own.


def map_threads(
    function: Callable[[Item], Result], items: Iterable[Item], *, worthwhile: bool = True
) -> list[Result]:
    """`function` of each item, in order. Items share the threads, so nesting adds none."""
    if not worthwhile:
        return [function(item) for item in items]
    work, threads = list(items), available()
    workers = min(threads, len(work))
    if workers < 2:
        return [function(item) for item in work]
    results: dict[int, Result] = {}
    waiting = enumerate(work)  # Shared: the GIL lets one thread at a time advance it.

    def drain() -> None:
        with limit(threads // workers):
            try:
                for position, item in waiting:
                    results[position] = function(item)
            finally:
                list(waiting)  # After an error or Ctrl-C, the other threads stop too.

    helpers = [_pool().submit(drain) for _ in range(workers - 1)]
    drain()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results[position] for position in range(len(work))]


def run_ranges(kernel: Callable[[int, int], object], count: int, *, least: int) -> None:
    """Call `kernel(start, stop)` on a range of 0..count per thread, each at least `least` long."""
    if count < 2 * least:
        kernel(0, count)
        return
    parts = min(available(), count // least)
    edges = [count * part // parts for part in range(parts + 1)]
    map_threads(lambda edge: kernel(*edge), pairwise(edges))
