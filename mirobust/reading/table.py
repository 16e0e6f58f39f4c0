"""A table as it was read, and its columns by name or position."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from mirobust.errors import MirobustError, suggest
from mirobust.reading.convert import convert
from mirobust.reading.layout import Layout, without_footer
from mirobust.reading.options import ReadOptions

Choice = str | int | Sequence[str | int]


@dataclass(frozen=True, eq=False)
class Table:
    """Cells under unique names, indexed by their row in the file.

    A column is interpreted only when it is asked for, so a fault in an unused one does no harm.
    """

    name: str
    cells: pd.DataFrame
    header: tuple[str, ...] | None  # as written, with blanks and repeats
    options: ReadOptions
    decimal: str | None  # the mark that the file as a whole suggests
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls,
        cells: pd.DataFrame,
        layout: Layout,
        name: str,
        options: ReadOptions,
        decimal: str | None,
        *,
        tidy: bool = True,
    ) -> Self:
        """`tidy` drops what people put around a table: empty rows, empty margins and totals."""
        header = [" ".join(word.split()) for word in layout.names or [""] * layout.width]
        notes: list[str] = []
        if tidy:
            filled = cells.notna().to_numpy()
            used = [i for i, word in enumerate(header) if word or filled[:, i].any()] or [0]
            span = slice(used[0], used[-1] + 1)
            cells, notes = without_footer(cells.iloc[filled.any(axis=1), span])
            header = header[span]
        if cells.empty:
            raise MirobustError("it has no rows of data.")
        repeats = Counter(header)
        names = [
            word if word and repeats[word] == 1 else f"{word} [{at}]" if word else str(at)
            for at, word in enumerate(header)
        ]
        # A blank beside a header of numbers must not take one of their names.
        names = [
            f"[{n}]" if not w and n in repeats else n for n, w in zip(names, header, strict=True)
        ]
        written = tuple(header) if layout.names else None
        named = cells.set_axis(names, axis=1)
        return cls(name, named, written, options, decimal, (*layout.notes, *notes))

    @cached_property
    def names(self) -> list[str]:
        return list(self.cells.columns)

    def column(self, name: str, *, label: bool = False) -> pd.Series:
        """Floats, dates or a categorical, with NaN where a value is missing."""
        place = f"{self.name}: column {name!r}"
        return convert(self.cells[name], place, self.options, self.decimal, label=label)

    def locate(self, choice: Choice | None) -> list[str]:
        """The names of the chosen columns, once each.

        Text is a name, a position from 0, a range of positions such as 1-8, or a list of these
        with commas between. A name wins over a position, whatever its letter case.
        """
        items = [choice] if isinstance(choice, str | int) else choice or ()
        return list(dict.fromkeys(name for item in items for name in self._locate(item)))

    def _locate(self, item: str | int) -> list[str]:
        if not isinstance(item, str):
            return self._between(item, item)
        if item in self.cells:
            return [item]
        matches = self._by_folded_name.get(_fold(item), [])
        if len(matches) > 1:
            raise MirobustError(
                f"{self.name}: {item!r} could be {' or '.join(map(repr, matches))}. "
                "Give one of these names, or the position."
            )
        if matches:
            return matches
        if "," in item:
            return self.locate([part.strip() for part in item.split(",") if part.strip()])
        if span := re.fullmatch(r"(-?\d{1,9})(?:-(\d{1,9}))?", item.strip()):
            return self._between(int(span[1]), int(span[2] or span[1]))
        hint = suggest(item, self.names) if self.header else f"{self._positions}, and no header."
        raise MirobustError(
            f"{self.name}: there is no column {item!r}. {hint}"
            + ("" if hint.startswith("Did") else " If the names are elsewhere, use --header ROW.")
        )

    def _between(self, first: int, last: int) -> list[str]:
        if not -len(self.names) <= first <= last < len(self.names):
            asked = first if first == last else f"{first}-{last}"
            raise MirobustError(f"{self.name}: there is no column {asked}. {self._positions}.")
        return [self.names[at] for at in range(first, last + 1)]

    @property
    def _positions(self) -> str:
        return f"It has columns 0 to {len(self.names) - 1}"

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, word in zip(self.names, self.header or self.names, strict=True):
            found.setdefault(_fold(word or name), []).append(name)
        return found


def _fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
