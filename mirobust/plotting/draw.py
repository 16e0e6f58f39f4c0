"""A figure's panels, laid out and labelled."""

import math
import textwrap
from string import ascii_lowercase

import matplotlib.figure
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from mirobust.plotting.heatmap import draw_heatmap, heatmap_inches
from mirobust.plotting.lines import Looks, draw_lines
from mirobust.plotting.points import series_of, text_of
from mirobust.plotting.spec import Figure, Panel
from mirobust.plotting.style import PANEL_INCHES, short, styled

CHARACTERS_PER_INCH = 12


def draw_figure(trials: pd.DataFrame, figure: Figure, title: str) -> matplotlib.figure.Figure:
    """Draw a figure from a table of trials. A band or bar is one standard deviation each way."""
    panels = figure.panels
    contents = [series_of(trials, panel) for panel in panels]
    sizes = []
    for panel, series in zip(panels, contents, strict=True):
        panel.validate_size(len(series), max(len(line.points) for line in series))
        sizes.append(heatmap_inches(series) if panel.kind == "heatmap" else PANEL_INCHES)
    columns = 2 if len(panels) == 4 else min(len(panels), 3)
    rows = math.ceil(len(panels) / columns)
    width = max(columns * max(size[0] for size in sizes), 5.5)
    height = rows * max(size[1] for size in sizes)
    unit = str(trials["unit"].iloc[0])

    with styled():
        canvas = matplotlib.figure.Figure(figsize=(width, height))
        looks = Looks()
        entries: dict[str, Artist] = {}
        alike: dict[str, list[Axes]] = {}
        for i, (panel, series) in enumerate(zip(panels, contents, strict=True)):
            ax = canvas.add_subplot(rows, columns, i + 1)
            letter = f"({ascii_lowercase[i]}) " if len(panels) > 1 else ""
            ax.set_title(_wrapped(letter + panel.title, width / columns - 0.5))
            value_label = f"{_quantity(panel)} ({unit})"
            if panel.kind == "heatmap":
                draw_heatmap(ax, series, panel, value_label)
                ax.set_xlabel(panel.xlabel or "")
                continue
            entries |= draw_lines(ax, series, panel, looks)
            ax.set_xlabel(_wrapped(panel.x if panel.xlabel is None else panel.xlabel, 4))
            ax.set_ylabel(_wrapped(value_label, 3.3))
            if panel.ylim is None:
                alike.setdefault(f"{panel.x} {panel.xscale} {value_label}", []).append(ax)
        for group in alike.values():
            _share_heights(group)
        heading = _wrapped(title if figure.title is None else figure.title, width)
        if heading:
            canvas.suptitle(heading)
        legend_rows = _legend(canvas, entries)
        canvas.set_figheight(height + 0.2 * (legend_rows + len(heading.splitlines())))
    return canvas


def _quantity(panel: Panel) -> str:
    if panel.ylabel is not None:
        return panel.ylabel
    if panel.minus:
        baseline = [
            v if isinstance(v, str) else f"{a} = {text_of(v)}" for a, v in panel.minus.items()
        ]
        return f"Difference from {', '.join(baseline)}"
    return "Estimate − truth" if panel.y == "error" else "Mutual information"


def _wrapped(text: str, inches: float) -> str:
    return textwrap.fill(short(text, 200), int(inches * CHARACTERS_PER_INCH))


def _share_heights(group: list[Axes]) -> None:
    """Panels that show one quantity against one axis are compared by eye, so need one scale."""
    lows, highs = zip(*(ax.get_ylim() for ax in group), strict=True)
    for ax in group:
        ax.set_ylim(min(lows), max(highs))


def _legend(canvas: matplotlib.figure.Figure, entries: dict[str, Artist]) -> int:
    """One legend under all the panels, where it can hide no data. Returns its number of rows."""
    if not entries:
        return 0
    labels = sorted(entries, key=lambda label: label == "true MI")
    entry_inches = 0.6 + 0.065 * max(map(len, labels))
    rows = math.ceil(len(labels) / max(1, int(canvas.get_figwidth() / entry_inches)))
    handles = [entries[label] for label in labels]
    canvas.legend(handles, labels, loc="outside lower center", ncols=math.ceil(len(labels) / rows))
    return rows
