"""`mirobust pairs`."""

from pathlib import Path
from typing import Any

import click

from mirobust.cli import tables
from mirobust.cli.common import progress_bar


@click.command("pairs")
@tables.pair_options
@tables.findings_options
def command(request: tables.TableRequest, out: Path, as_json: bool, **options: Any) -> None:
    """Estimate every pair of a table's columns, or with --y each column against a target.

    Each pair uses the rows in which neither value is missing. FILE may be - for standard input.
    """
    from mirobust.analysis.pairs import pairs
    from mirobust.reading.selection import choose

    choice = dict(request.choice)
    if {"x", "y"} <= choice.keys():  # So that --x may be a pattern that the target matches too.
        choice["exclude"] = (*choice.get("exclude", ()), *choice["y"])
    frames, discrete_y, notes = choose(request.open(), **choice, keep_gaps=True)
    with progress_bar("Pairing") as progress:
        found = pairs(
            frames.pop("x"),
            **frames,
            discrete_y=discrete_y,
            independent="independent" in choice,
            out=request.folder(out, "pairs"),
            source=request.source(),
            progress=progress,
            notes=tuple(notes),
            **options,
        )
    tables.echo_findings(found, as_json)
