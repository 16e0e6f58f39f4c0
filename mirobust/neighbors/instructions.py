"""Single processor instructions that numba does not reach by itself.

The built-in `max` and `min` compile to masked stores, which are slow on AMD processors.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _extreme(name: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        double = arguments[0].type
        declared = builder.module.declare_intrinsic(
            name, [double], ir.FunctionType(double, [double, double])
        )
        return builder.call(declared, arguments, fastmath=("nnan", "nsz"))

    return intrinsic(lambda typing, a, b: (types.float64(types.float64, types.float64), emit))


larger = _extreme("llvm.maxnum")
smaller = _extreme("llvm.minnum")


def _bit_count(typing: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(words[0])


bit_count: Any = intrinsic(_bit_count)
