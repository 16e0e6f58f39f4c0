"""The `mirobust` command. Each subcommand is `command` in the module of its name."""

import atexit
import gc
import importlib
import logging
import sys
from typing import Any

import click

from mirobust.cli.common import echo
from mirobust.errors import MirobustError, printable

# The one-line descriptions live here so that --help imports no command.
COMMANDS = {
    "estimate": "Estimate the mutual information between columns of a table.",
    "audit": "Stress-test the estimators on a table.",
    "features": "Rank a table's columns by what they add about a target.",
    "flow": "Find which of two time series drives the other, and after what delay.",
    "pairs": "Estimate every pair of a table's columns.",
    "verify": "Check that an estimator does what any estimator must.",
    "init": "Write a commented config to start a study from.",
    "run": "Run studies, and write their tables and figures.",
    "plot": "Redraw figures from the tables of finished studies.",
    "report": "Write one HTML page from finished studies.",
    "summary": "Print a study's summary as a Markdown or LaTeX table.",
    "check": "Recompute studies and compare them with their tables.",
    "list": "Show the studies, sources, transformations and estimators.",
    "schema": "Print the JSON Schema of a config.",
    "fetch": "Download a public data set.",
}


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        echo(record.getMessage(), err=True)


_WARNINGS = _Warnings(logging.WARNING)
atexit.register(
    gc.freeze
)  # The last collection would take half a second, and frees nothing of use.


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"{__name__}.{cmd_name}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def main(self, *arguments: Any, **options: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "reconfigure"):  # A Windows code page lacks most of Unicode.
                stream.reconfigure(errors="backslashreplace")
        logging.getLogger("mirobust").addHandler(_WARNINGS)
        try:
            return super().main(*arguments, **options)
        finally:
            logging.getLogger("mirobust").removeHandler(_WARNINGS)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has left
        except MirobustError as error:
            raise click.ClickException(printable(str(error))) from error
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(printable(f"{place}{error.strerror or error}")) from error
        except MemoryError as error:
            raise click.ClickException(f"Out of memory. {error}") from error


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mirobust", prog_name="mirobust")
def main() -> None:
    """Measure mutual information, and learn whether the number can be trusted."""
