"""Choose x, y and the conditioning columns from a table."""

import re
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mirobust.data.build import as_dataset
from mirobust.data.dataset import Dataset
from mirobust.data.lookup import Choice, fold
from mirobust.data.unusable import (
    may_name_subjects,
    not_worth_their_gaps,
    subject_count,
    why_identifier,
)
from mirobust.errors import MirobustError
from mirobust.reading.convert import is_dates
from mirobust.reading.table import Table

_FLAGS = "drop_missing", "keep_missing", "independent"


class Chosen(NamedTuple):
    frames: dict[str, pd.DataFrame]
    """By the names of the arguments of `as_dataset`. A side without columns is absent."""
    discrete_y: bool | None
    notes: list[str]


def select(table: Table, **options: Any) -> Dataset:
    """`options` are those of `choose`, and the flags of `as_dataset`, such as `drop_missing`."""
    rules = {flag: options.pop(flag) for flag in _FLAGS if flag in options}
    independent, keep_gaps = rules.get("independent", False), rules.get("keep_missing", False)
    frames, kind, notes = choose(table, **options, independent=independent, keep_gaps=keep_gaps)
    if "y" not in frames:
        raise MirobustError(f"{table.name}: no column for y. Use --y.")
    try:
        data = as_dataset(**frames, discrete_y=kind, file_rows=table.cells.index, **rules)
    except MirobustError as error:
        raise MirobustError(f"{table.name}: {error}") from error
    return replace(data, notes=(*notes, *data.notes))


def choose(
    table: Table,
    *,
    y: Choice | None = None,
    x: Choice | None = None,
    given: Choice | None = None,
    groups: Choice | None = None,
    weights: Choice | None = None,
    score: Choice | None = None,
    exclude: Choice | None = None,
    labels: Choice | None = None,
    numbers: Choice | None = None,
    independent: bool = False,
    keep_gaps: bool = False,
) -> Chosen:
    """Without `x`, x is every other column but for identifiers, dates and mostly empty ones."""
    table.declare(labels, numbers)
    excluded = set(table.locate(exclude))
    sides = {"x": [name for name in table.locate(x) if name not in excluded]}
    sides |= {"y": table.locate(y), "given": table.locate(given), "score": table.locate(score)}
    sides["weights"] = table.locate(weights)
    for (one, names), (other, more) in combinations(sides.items(), 2):
        if both := {*names} & {*more}:
            raise MirobustError(f"{table.name}: column {min(both)!r} is in both {one} and {other}.")
    columns = {name: table.column(name) for names in sides.values() for name in names}
    notes, taken = list(table.notes), {*columns, *excluded, *table.declared}
    sides["groups"] = table.locate(groups) or (
        [] if independent else _subjects(table, taken, notes)
    )
    columns = {name: table.column(name, "labels") for name in sides["groups"]} | columns
    if x is None:
        others, left_out = _other_columns(table, columns, excluded, keep_gaps)
        columns |= others
        sides["x"] = list(others)
        notes += [f"Column {name!r} was left out of x: {why}." for name, why in left_out.items()]
    if not sides["x"]:
        why = "".join(f"{note} " for note in notes)
        raise MirobustError(f"{table.name}: no column for x. {why}Use --x.")
    said = (
        _label_note(table, n, column) for n, column in columns.items() if n not in sides["groups"]
    )
    notes += filter(None, said)
    frames = {side: pd.DataFrame({n: columns[n] for n in ns}) for side, ns in sides.items() if ns}
    return Chosen(frames, False if {*sides["y"]} & {*table.locate(numbers)} else None, notes)


def _subjects(table: Table, taken: set[str], notes: list[str]) -> list[str]:
    """The first unused identifier whose values repeat, as the default groups."""
    for name in filter(may_name_subjects, table.names):
        if name not in taken and (count := subject_count(table.column(name, "labels"))):
            used = f"as it names {count:,} groups of rows. If it does not, use --independent."
            notes.append(f"Column {name!r} was left out of x, {used}")
            return [name]
    return []


def _other_columns(
    table: Table, named: dict[str, pd.Series], excluded: set[str], keep_gaps: bool
) -> tuple[dict[str, pd.Series], dict[str, str]]:
    """The columns of the default x, and why each of the others is not among them."""
    taken, columns, values, reasons = named.keys() | excluded, {}, {}, {}
    for at, name in ((at, name) for at, name in enumerate(table.names) if name not in taken):
        if name not in table.declared and is_dates(table.cells[name]):
            reasons[name] = "it holds dates"
            continue
        # Only the first column is taken for an index just because it has no name.
        written = table.header[at] if table.header and (table.header[at] or at == 0) else None
        # Identifiers such as 1041 and 1041b mix numbers with words, and that is no fault.
        mixed = table.cells[name].dtype.kind == "O" and why_identifier(np.empty(0), True, written)
        column = columns[name] = table.column(name, "labels" if mixed else None)
        if name not in table.declared:
            is_text = column.dtype == "category"
            codes = column.cat.codes.where(column.notna()) if is_text else column
            values[name], place = codes.to_numpy(float), f"{table.name}: column {name!r}"
            reasons[name] = why_identifier(values[name], is_text, written, place)
    rows = ~np.any([column.isna() for column in named.values()], axis=0)
    gapped = {n: v for n, v in values.items() if not (reasons[n] or (keep_gaps and (v == v).any()))}
    reasons |= not_worth_their_gaps(gapped, rows)
    kept = {name: column for name, column in columns.items() if not reasons.get(name)}
    return kept, {name: why for name, why in reasons.items() if why}


def _label_note(table: Table, title: str, column: pd.Series) -> str | None:
    """Aa and aa are different genotypes, so classes keep their case. Yes and yes earn a note."""
    classes = list(column.cat.categories) if column.dtype == "category" else []
    if classes and title not in table.declared and all(re.fullmatch(r"[\d.]+", c) for c in classes):
        return f"Column {title!r} holds codes such as {classes[0]}. If they measure, use --numbers."
    seen: dict[str, str] = {}
    for name in classes:
        if (other := seen.setdefault(fold(name).rstrip("."), name)) != name:
            return f"Column {title!r} has both {other!r} and {name!r}, as separate classes."
    return None
