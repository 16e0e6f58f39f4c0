"""`as_dataset`: the one way from users' data to a Dataset."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mirobust.arrays import Floats
from mirobust.data.convert import as_columns
from mirobust.data.dataset import NO_COLUMNS, Dataset
from mirobust.data.labels import Discrete, classes_of, looks_like_classes, with_labels
from mirobust.data.missing import complete, row_name, with_gaps_marked
from mirobust.errors import MirobustError, check_whole


def as_dataset(
    x: Any,
    y: Any,
    *,
    given: Any = None,
    groups: Any = None,
    weights: Any = None,
    independent: bool = False,
    score: Any = None,
    discrete_x: Discrete = False,
    discrete_y: Discrete | None = None,
    discrete_given: Discrete = False,
    drop_missing: bool = False,
    keep_missing: bool = False,
    seed: int = 0,
    file_rows: Sequence[int] | None = None,
) -> Dataset:
    """Convert, align and check the data, as Python, the commands and configs all do.

    The arguments are those of `estimate`. With `discrete_y=None`, a target of a few whole
    numbers is a class label. `file_rows` are the numbers by which messages name the rows.
    """
    check_whole("seed", seed, 0)
    if isinstance(x, Dataset):  # As the commands pass what they have read.
        return replace(x, seed=int(seed))
    more = {"given": given, "groups": groups, "weights": weights, "score": score}
    check_same_order({"x": x, "y": y} | more)
    data = Dataset(
        as_columns(x, "x", discrete_x),
        as_columns(y, "y", discrete_y),
        NO_COLUMNS if given is None else as_columns(given, "given", discrete_given),
        int(seed),
        None if groups is None else as_groups(groups),
        None if weights is None else as_weights(weights, file_rows),
        independent=bool(independent),
        score=NO_COLUMNS if score is None else as_columns(score, "score"),
    )
    if keep_missing:
        data = replace(data, x=with_gaps_marked(data.x), given=with_gaps_marked(data.given))
    data = complete(data, drop_missing=drop_missing, file_rows=file_rows)
    if discrete_y is None and looks_like_classes(data.y):
        return replace(data, y=with_labels(data.y, [0]))
    return data


def as_groups(groups: Any) -> Floats:
    """Several columns name a group together."""
    values = as_columns(groups, "groups").values
    return np.where(np.isnan(values).any(axis=1), np.nan, classes_of(values.T)[0])


def as_weights(weights: Any, file_rows: Sequence[int] | None = None) -> Floats:
    side = as_columns(weights, "weights")
    if side.width > 1 or (side.is_label[0] and np.asarray(weights).dtype != bool):
        raise MirobustError("The weights must be one column of numbers.")
    values = np.asarray(weights, dtype=float).ravel() if side.is_label[0] else side.values[:, 0]
    if (values < 0).any():
        raise MirobustError(
            f"The weight in {row_name((values < 0).argmax(), file_rows)} is negative. Mutual "
            "information is defined only for weights that make a distribution."
        )
    if not (values > 0).any():
        raise MirobustError("No weight is above 0.")
    return values / np.max(values, where=np.isfinite(values), initial=1e-300)


def check_same_order(sides: dict[str, Any]) -> None:
    """Rows are paired by position, which is wrong for pandas objects sorted differently."""
    indexed = [(name, side.index) for name, side in sides.items() if hasattr(side, "iloc")]
    for name, index in indexed[1:]:
        first_name, first = indexed[0]
        if not index.equals(first) and len(index) == len(first) and index.isin(first).all():
            raise MirobustError(
                f"{first_name} and {name} have the same index in different orders. Align them "
                f"with {name}.loc[{first_name}.index], or pass .to_numpy() to pair by position."
            )
