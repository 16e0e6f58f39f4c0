"""What a method returns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mirobust.arrays import Floats


class Fit(NamedTuple):
    """A method's answer, in nats."""

    value: float
    ceiling: float = np.inf
    """The most that the method can report from this many rows."""
    notes: tuple[str, ...] = ()
    stderr: float | None = None
    """From a method that knows its own. Otherwise it comes from running the method on parts."""
    view: str | None = None
    x_columns: tuple[str, ...] = ()
    y_columns: tuple[str, ...] = ()
    pointwise: Floats | None = None
    """From a method that is a mean over the rows: each row's term."""
    shortfall: Callable[[], float] | None = None
    """From a method that can test its own model: the nats that this is seen to leave out."""
