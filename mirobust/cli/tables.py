"""What the commands that work on a user's table share: its options, and its columns."""

import functools
import json
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mirobust.cli.common import echo, jobs_option, out_option, plugin_option

if TYPE_CHECKING:
    from mirobust.analysis.findings import Findings
    from mirobust.data.dataset import Dataset
    from mirobust.reading.table import Table

_COLUMN_OPTIONS = {
    "y": "The target: names, or positions from 0, with commas between.",
    "x": "The inputs, such as a,b or 1-8 or gene_*.  [default: all but identifiers and dates]",
    "exclude": "Leave these out of x.",
    "labels": "Read these as class labels, even if they hold numbers.",
    "numbers": "Read these as measurements, even if they look like labels or identifiers.",
    "groups": "Each row's subject or trial.  [default: an identifier whose values repeat]",
    "weights": "Each row's weight in the population.",
}
_ROW_FLAGS = {
    "drop_missing": "Leave out rows with a missing value.",
    "keep_missing": "Count a missing value in x or the given columns as a value of its own.",
    "independent": "Take the rows as independent, however they are ordered or grouped.",
}
_FILE_OPTIONS: dict[str, dict[str, Any]] = {
    "missing": {"metavar": "WORDS", "help": "What means missing, such as NA,-999."},
    "header": {
        "type": click.IntRange(min=0),
        "metavar": "ROW",
        "help": "The row of the names, from 1; 0 if there are none.",
    },
    "footer": {
        "type": click.IntRange(min=0),
        "metavar": "ROWS",
        "help": "How many rows at the end are not data.",
    },
    "separator": {"metavar": "CHAR", "help": "What separates the cells: a character or tab."},
    "decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark."},
    "sheet": {"metavar": "NAME", "help": "The sheet of a workbook."},
    "encoding": {"metavar": "NAME", "help": "The text's encoding.  [default: utf-8]"},
}

method_option = click.option(
    "--method", default="robust", show_default=True, metavar="NAME", help="The estimator."
)
unit_option = click.option(
    "--unit", type=click.Choice(["nats", "bits"], case_sensitive=False), default="nats"
)
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Fixes every random choice."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def count_or_auto(ctx: click.Context, param: click.Parameter, text: str) -> int | str:
    if text != "auto" and not (text.isdecimal() and int(text) >= 1):
        raise click.BadParameter("give auto, or a whole number from 1 up.")
    return text if text == "auto" else int(text)


def _settings(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    settings = {}
    for name, equals, text in (pair.partition("=") for pair in pairs):
        if not equals:
            raise click.BadParameter(f"write NAME=VALUE, not {name!r}.")
        try:
            settings[name] = json.loads(text.lower() if text in ("True", "False") else text)
        except ValueError:
            settings[name] = text
    return settings


settings_option = click.option(
    "--option",
    "settings",
    multiple=True,
    callback=_settings,
    metavar="NAME=VALUE",
    help="An option of the method, such as alpha=0.25.",
)


def refuse_settings(settings: dict[str, Any], reserved: Collection[str]) -> None:
    if taken := [name for name in settings if name in reserved]:
        raise click.BadParameter(f"{taken[0]!r} is not the method's.", param_hint="--option")


@dataclass(frozen=True)
class TableRequest:
    """A file and the options that were given for it, under the names of the `table` source."""

    file: str
    choice: dict[str, Any]
    reading: dict[str, Any]

    def open(self) -> "Table":
        from mirobust.reading import ReadOptions, open_table

        return open_table(self.file, ReadOptions(**self.reading))

    def select(self, **more: Any) -> "Dataset":
        from mirobust.reading.selection import select

        return select(self.open(), **self.choice, **more)

    def folder(self, out: Path, command: str) -> Path:
        stem = Path(Path(self.file).name.removesuffix(".gz")).stem
        return out / f"{'stdin' if self.file == '-' else stem}-{command}"

    def source(self) -> dict[str, Any] | None:
        """How a config can read the file again. A pipe cannot be read twice."""
        path = Path(self.file)
        if self.file == "-" or not path.is_file() or path.parts[:2] == ("/", "dev"):
            return None
        if "keep_missing" in self.choice:  # It makes columns that the file does not have.
            return None
        kept = {key: value for key, value in self.choice.items() if key not in ("x", "y")}
        return {"path": path, **kept, **self.reading}


def table_options(
    command: Callable[..., None], *, without: Collection[str] = (), target: bool = True
) -> Callable[..., None]:
    """Give a command FILE and its options, and pass them to it as one TableRequest."""
    columns = {key: text for key, text in _COLUMN_OPTIONS.items() if key not in without}
    flags = {key: text for key, text in _ROW_FLAGS.items() if key not in without}

    @functools.wraps(command)
    def gathered(file: str, **options: Any) -> None:
        choice = {key: options.pop(key) for key in (*columns, *flags)}
        reading = {key: value for key in _FILE_OPTIONS if (value := options.pop(key)) is not None}
        if "missing" in reading:
            reading["missing"] = reading["missing"].split(",")
        given = {key: value for key, value in choice.items() if value}
        command(TableRequest(file, given, reading), **options)

    decorators = [
        click.argument("file"),
        *(
            columns_option(key, text, required=target and key == "y")
            for key, text in columns.items()
        ),
        *(click.option(f"--{k.replace('_', '-')}", is_flag=True, help=t) for k, t in flags.items()),
        *(click.option(f"--{key}", **settings) for key, settings in _FILE_OPTIONS.items()),
    ]
    return _decorated(gathered, decorators)


pair_options = functools.partial(
    table_options, without=("drop_missing", "keep_missing"), target=False
)


def findings_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options of a command that writes a folder of findings."""
    out = out_option("Write to a folder in here that is named after FILE.")
    return _decorated(
        command, [unit_option, seed_option, out, json_option, jobs_option, plugin_option]
    )


def _decorated(command: Callable[..., None], decorators: list[Any]) -> Callable[..., None]:
    return functools.reduce(lambda inner, add: add(inner), reversed(decorators), command)


def columns_option(name: str, help: str, *, required: bool = False) -> Callable[[Any], Any]:
    return click.option(f"--{name}", multiple=True, required=required, metavar="COLUMNS", help=help)


def names_in(values: Iterable[str]) -> list[str] | None:
    """The names in a repeated option, each of which may be a list with commas."""
    return [name.strip() for value in values for name in value.split(",") if name.strip()] or None


def echo_json(content: dict[str, Any]) -> None:
    echo(json.dumps(content, allow_nan=False))


def echo_findings(found: "Findings", as_json: bool) -> None:
    if as_json:
        echo_json(found.as_dict())
        return
    colours = {"PASS": "green", "FAIL": "red"}
    text = re.sub(r"\b(PASS|FAIL)\b", lambda m: click.style(m[0], colours[m[0]]), str(found))
    click.echo(text)  # noqa: TID251  Findings print no control character but these colours.
    echo(f"\nWrote to {found.paths[0].parent}:")
    echo("  " + "  ".join(path.name for path in found.paths))
