"""`mirobust audit`."""

from pathlib import Path
from typing import Any

import click

from mirobust.cli import tables
from mirobust.cli.common import progress_bar


@click.command("audit")
@tables.table_options
@tables.columns_option("given", "Count only what x adds to these.")
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="NAMES",
    help="The estimators to test.  [default: all that suit the table]",
)
@click.option(
    "--test",
    "tests",
    multiple=True,
    metavar="NAMES",
    help="Some of scaling, monotone, mixing, copies, noise, rows, parts, rising, fit and null."
    "  [default: all]",
)
@click.option(
    "--repeats", default=1, show_default=True, metavar="N", help="Random draws of each change."
)
@click.option(
    "--rows", default=30_000, show_default=True, metavar="N", help="The most rows to test on."
)
@tables.findings_options
def command(
    request: tables.TableRequest,
    given: tuple[str, ...],
    methods: tuple[str, ...],
    tests: tuple[str, ...],
    out: Path,
    as_json: bool,
    **options: Any,
) -> None:
    """Stress-test the estimators on a table.

    Each test changes the table in a way that leaves its true mutual information as it is, so an
    estimate that moves beyond its error bar is at fault. FILE may be - for standard input.
    """
    from mirobust.analysis.audit import audit

    chosen = request.select(given=given)
    with progress_bar("Auditing") as progress:
        found = audit(
            chosen,
            None,
            methods=tables.names_in(methods),
            tests=tables.names_in(tests),
            out=request.folder(out, "audit"),
            source=request.source(),
            progress=progress,
            **options,
        )
    tables.echo_findings(found, as_json)
