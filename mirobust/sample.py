"""What a source draws and a transformation maps, and how the true MI follows along."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal, Self

from mirobust.columns import Columns
from mirobust.errors import MirobustError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 200_000_000

Side = Literal["x", "y"]
Names = frozenset[str]
# The true MI between the named columns of x and of y, or None where it is not known.
Law = Callable[[Names, Names], float | None]


def check_size(rows: int, columns: int) -> None:
    """Refuse a sample that is too large, before any of it is allocated."""
    if rows * columns > MAX_CELLS:
        raise MirobustError(
            f"A sample of {rows:,} rows and {columns:,} columns is too large: "
            f"the limit is {MAX_CELLS:,} numbers."
        )


@dataclass(frozen=True, eq=False)
class Sample:
    """Paired rows of x and y, with their true mutual information in nats where it is known.

    `law` also gives the truth for subsets of the columns. Without it, only the whole is known.
    """

    x: Columns
    y: Columns
    truth: float | None = None
    law: Law | None = None

    @classmethod
    def exact(
        cls, x: Columns, y: Columns, truth: Callable[[list[int], list[int]], float | None]
    ) -> Self:
        """A sample whose truth is a function of the positions of the x and y columns kept."""
        return cls._under(x, y, partial(_by_position, truth, x.names, y.names))

    @classmethod
    def _under(cls, x: Columns, y: Columns, law: Law) -> Self:
        return cls(x, y, _ask(law, frozenset(x.names), frozenset(y.names)), law)

    def side(self, side: Side) -> Columns:
        return self.x if side == "x" else self.y

    def changed(
        self,
        side: Side,
        columns: Columns,
        parents: Mapping[str, Names] | None = None,
        recovered_by: int | None = None,
    ) -> Self:
        """This sample with one side replaced, and the truth of the result.

        `parents` names, for each column that is new or altered, the earlier columns that it was
        made from; noise has none. Any `recovered_by` of those columns give their parents back.
        A column that is not in `parents` carries what its namesake did.
        """
        law = self.law or partial(
            _whole_only, self.truth, frozenset(self.x.names), frozenset(self.y.names)
        )
        if parents:
            law = partial(_derived, law, side, parents, recovered_by)
        x, y = (columns, self.y) if side == "x" else (self.x, columns)
        return self._under(x, y, law)


def _ask(law: Law, x: Names, y: Names) -> float | None:
    return law(x, y) if x and y else 0.0


def _by_position(
    truth: Callable[[list[int], list[int]], float | None],
    all_x: tuple[str, ...],
    all_y: tuple[str, ...],
    x: Names,
    y: Names,
) -> float | None:
    return truth(
        [i for i, name in enumerate(all_x) if name in x],
        [i for i, name in enumerate(all_y) if name in y],
    )


def _whole_only(
    truth: float | None, all_x: Names, all_y: Names, x: Names, y: Names
) -> float | None:
    return truth if (x, y) == (all_x, all_y) or truth == 0 else None


def _derived(
    earlier: Law,
    side: Side,
    parents: Mapping[str, Names],
    recovered_by: int | None,
    x: Names,
    y: Names,
) -> float | None:
    """Bound the truth by the data-processing inequality; it is known where the bounds meet."""

    def before(names: Names) -> float | None:
        return _ask(earlier, names, y) if side == "x" else _ask(earlier, x, names)

    kept = x if side == "x" else y
    made = kept.intersection(parents)
    untouched = kept - made
    ancestors = untouched.union(*(parents[name] for name in made))
    most = before(ancestors)
    lossless = ancestors == untouched or (recovered_by is not None and len(made) >= recovered_by)
    if lossless or most is None:
        return most
    least = before(untouched)
    return most if least is not None and math.isclose(least, most, abs_tol=1e-12) else None
