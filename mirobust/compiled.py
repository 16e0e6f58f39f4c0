"""Compilation of the numba kernels: once per machine, cached on disk, and announced."""

import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

# These flags let min and max vectorise. None of them changes how a result is rounded.
_EXACT_MATH = {"nnan", "nsz"}
_HELPER_FILES = (
    "compiled.py",
    *(f"neighbors/{name}.py" for name in ("instructions", "intervals", "shortlist", "strips")),
)


@cache
def _helpers_digest() -> str:
    package = Path(__file__).parent
    source = b"".join((package / name).read_bytes() for name in _HELPER_FILES)
    return f"{zlib.crc32(source):x}"


class _ForgivingCache(FunctionCache):
    """A cache only saves time, so a file that is damaged or cannot be written is a miss."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling can raise anything.
            with suppress(OSError):
                self.flush()  # An empty index, so that the next save mends the cache.
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    # Numba notices edits to the kernel's own file only, and would keep the old helpers inlined.
    function.__qualname__ += "_" + _helpers_digest()
    compiled: Any = numba.njit(nogil=True, fastmath=_EXACT_MATH, error_model="numpy")(function)
    try:
        compiled._cache = _ForgivingCache(function)  # What cache=True does, with numba's own class.
    except (RuntimeError, OSError):  # There is no folder to write in.
        _Announcer.lasting = "for this run only. Set NUMBA_CACHE_DIR to a folder that can keep them"
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """Compile a helper into the kernels that call it."""
    # Python never calls a helper, and its wrappers would take time to compile.
    unwrapped: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compiler = numba.njit(fastmath=_EXACT_MATH, error_model="numpy", forceinline=True, **unwrapped)
    return cast(Function, compiler(function))


class _Announcer(event.Listener):
    """Explains the pause, once. Numba sends this event only when its disk cache misses."""

    announced = False
    lasting = "once for this machine"

    def on_start(self, started: event.Event) -> None:
        ours = started.data["dispatcher"].py_func.__module__.startswith("mirobust.")
        if ours and not self.announced:
            self.announced = True
            print(f"mirobust: compiling its kernels, {self.lasting}...", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
