"""Class labels: which columns are labels, and how their classes are numbered."""

import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mirobust.arrays import Flags, Floats, Ints
from mirobust.data.columns import Columns
from mirobust.data.lookup import ColumnIndex
from mirobust.errors import MirobustError

Discrete = bool | Sequence[int | str]

_MOST_CLASSES = 10
_SMALLEST_CLASS = 10


def numbered(column: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """The sorted distinct values, and each row's place among them. Small codes need no sort."""
    if (
        column.dtype.kind in "biuf"
        and len(column)
        and 0 <= column.min() <= column.max() < len(column)
    ):
        codes = column.astype(np.intp)
        if column.dtype.kind != "f" or (codes == column).all():
            is_present = np.bincount(codes) > 0
            return np.flatnonzero(is_present).astype(column.dtype), (is_present.cumsum() - 1)[codes]
    return np.unique(column, return_inverse=True)


def class_codes(column: NDArray[Any], missing: Flags) -> Floats:
    """Each row's place among the sorted distinct values, or NaN where it is missing."""
    codes = np.full(len(column), np.nan)
    levels, known = numbered(column[~missing])
    codes[~missing] = known if levels.dtype.kind in "biuf" else one_spelling(levels)[known]
    return codes


def one_spelling(levels: Iterable[Any]) -> Ints:
    """Codes for distinct labels, in their order. An accent is the same joined or apart (NFC)."""
    seen: dict[Any, int] = {}
    texts = (unicodedata.normalize("NFC", v) if isinstance(v, str) else v for v in levels)
    return np.array([seen.setdefault(text, len(seen)) for text in texts], dtype=np.intp)


def classes_of(columns: Floats | Ints) -> tuple[Ints, Ints]:
    """Number the distinct rows of a (d, N) array. Returns each row's class, and the class sizes."""
    classes: Ints = np.zeros(columns.shape[1], dtype=np.intp)
    for position, column in enumerate(columns):
        levels, codes = numbered(column)
        classes = numbered(classes * len(levels) + codes)[1] if position else codes
    return classes, np.bincount(classes)


def with_labels(side: Columns, positions: Collection[int]) -> Columns:
    """The side with these columns as labels, their classes numbered from 0 without gaps."""
    if not positions:
        return side
    values, is_label = side.values.copy(), list(side.is_label)
    for at in positions:
        values[:, at], is_label[at] = class_codes(values[:, at], np.isnan(values[:, at])), True
    return Columns(values, side.names, tuple(is_label))


def declared_labels(discrete: Discrete | None, names: Sequence[str], owner: str) -> list[int]:
    """The positions that a user declares: all, those listed, or those flagged one by one."""
    if discrete is None or isinstance(discrete, (bool, np.bool_)):
        return list(range(len(names))) if discrete else []
    is_list = isinstance(discrete, Iterable) and not isinstance(discrete, str)
    flags: list[Any] = list(discrete) if is_list else [discrete]
    if not flags or not all(isinstance(flag, bool | np.bool_) for flag in flags):
        return ColumnIndex(owner, names).positions(flags)
    if len(flags) != len(names):
        raise MirobustError(f"discrete_{owner} must have a flag for each of {len(names)} columns.")
    return [at for at, flag in enumerate(flags) if flag]


def looks_like_classes(y: Columns) -> bool:
    """Whether a target is one column of 2 to 10 whole numbers, each in at least 10 rows.

    Neither a file nor an integer array can mark such a column as a label, and it mostly is one.
    """
    if y.width != 1 or not len(y) or y.values[0, 0] % 1:
        return False
    classes, sizes = np.unique(y.values, return_counts=True)
    few = 2 <= len(classes) <= _MOST_CLASSES and sizes.min() >= _SMALLEST_CLASS
    return bool(few and not (classes % 1).any())
