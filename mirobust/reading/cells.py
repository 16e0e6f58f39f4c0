"""What the text of one cell means."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from mirobust.errors import MirobustError

MISSING = frozenset(
    {"", "na", "n/a", "nan", "<na>", "nat", "null", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
# Among class labels these are classes: a strand is + or -, a treatment may be None.
MISSING_NUMBER = MISSING | {"none", "missing", "n.a.", "?", ".", "-", "--", "–", "—"}

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = re.compile(
    r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){1,2}"
    rf"|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[ T].*)?",
    re.IGNORECASE,
)
CLOCK = re.compile(r"\d+:\d\d(?::\d\d(?:\.\d+)?)?")

_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?|[-+]?(?i:inf|infinity)"
    )
    for mark, group in (".,", ",.")
}
_TO_PYTHON = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_SIGNS = str.maketrans("−–", "--", "$€£¥%")
_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
_UNIT = re.compile(r"[-+−]?[\d.,]*\d( ?(?:[^\W\d]|°)[^\d]*)")


def parse_number(text: str, decimal: str) -> float | None:
    """The number as a spreadsheet or an accountant would write it, or None for other text."""
    if not _NUMBER[decimal].fullmatch(text):
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS).strip()
        if negative := _NEGATIVE.fullmatch(text):
            text = "-" + (negative[1] or negative[2])
        if not _NUMBER[decimal].fullmatch(text):
            return None
    return float(text.translate(_TO_PYTHON[decimal]))


def is_number(text: str) -> bool:
    return parse_number(text, ".") is not None or parse_number(text, ",") is not None


def is_quantity(text: str) -> bool:
    """Whether the text is a number, a date or a time: what a column's name seldom is."""
    return is_number(text) or bool(DATE.fullmatch(text) or CLOCK.fullmatch(text))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark of most of the numbers that can be read in one way only."""
    votes: Counter[str] = Counter()
    for text in texts:
        marks = [mark for mark in ".," if parse_number(text, mark) is not None]
        if len(marks) == 1:
            votes.update(marks)
    return votes.most_common(1)[0][0] if votes else None


def refuse_two_readings(text: str, place: str) -> None:
    """Refuse a number such as 1,234 where nothing tells the decimal mark."""
    with_point, with_comma = parse_number(text, "."), parse_number(text, ",")
    if with_point != with_comma:
        raise MirobustError(
            f"{place}: {text!r} could be {with_point:g} or {with_comma:g}. "
            "Give the decimal mark, as in --decimal . or --decimal ,"
        )


def shared_unit(texts: list[str]) -> str:
    """The unit that follows the number in most of the texts, such as ' kg'; else ''."""
    units = Counter(match[1] for text in texts if (match := _UNIT.fullmatch(text)))
    return next((unit for unit, count in units.items() if count > max(len(texts) / 2, 1)), "")
