"""What a source draws and a transformation maps."""

from dataclasses import dataclass

from mirobust.columns import Columns


@dataclass(frozen=True, eq=False)
class Sample:
    """Paired rows of x and y, with their true mutual information in nats where it is known."""

    x: Columns
    y: Columns
    truth: float | None = None
