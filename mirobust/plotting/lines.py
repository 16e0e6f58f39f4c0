"""A panel of curves with bands, or of points with error bars."""

import math
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullFormatter

from mirobust.plotting.points import Series, is_number, text_of
from mirobust.plotting.spec import Panel
from mirobust.plotting.style import DASHES, MARKERS, PALETTE, TRUTH_COLOUR, plain_number

MOST_MARKERS = 25
_SUPERSCRIPT = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Looks:
    """Deals out colours and dashes, so that a line looks the same in all panels of a figure."""

    def __init__(self) -> None:
        self._colours: dict[Any, int] = {}
        self._dashes: dict[Any, int] = {}

    def of(self, series: Series) -> dict[str, Any]:
        items = tuple(series.key.items())
        colour = self._colours.setdefault(items[:1], len(self._colours))
        dash = self._dashes.setdefault(items[1:], len(self._dashes))
        return {
            "color": PALETTE[colour % len(PALETTE)],
            "marker": MARKERS[(colour + dash * 3) % len(MARKERS)],
            "linestyle": DASHES[dash % len(DASHES)],
            "markerfacecolor": "white" if dash % 2 else None,
        }


def draw_lines(ax: Axes, series: list[Series], panel: Panel, looks: Looks) -> dict[str, Artist]:
    """Draw the series, and return the legend's entries."""
    places = list(dict.fromkeys(x for line in series for x in line.points.index))
    numeric = all(map(is_number, places))
    entries: dict[str, Artist] = {}
    for number, line in enumerate(series):
        if numeric:
            entries[line.label] = _curve(ax, line, looks.of(line))
        else:
            offset = (number - (len(series) - 1) / 2) * min(0.18, 0.7 / len(series))
            entries[line.label] = _dots(ax, line, looks.of(line), places, offset)
    if panel.truth:
        entries |= _truths(ax, series, None if numeric else places)
    elif panel.minus or panel.y == "error":
        ax.axhline(0, color="#555555", linewidth=0.7, zorder=1)
    if numeric:
        _number_axis(ax, places, panel.xscale)
    else:
        _name_axis(ax, [text_of(place) for place in places])
    ax.set_ylim(panel.ylim)
    return {label: artist for label, artist in entries.items() if label}


def _curve(ax: Axes, line: Series, look: dict[str, Any]) -> Artist:
    points = line.points.sort_index()
    x, mean, spread = points.index.to_numpy(float), points["mean"], points["spread"]
    if len(x) == 1:
        ax.errorbar(x, mean, spread, color=look["color"], linestyle="none")
    ax.fill_between(x, mean - spread, mean + spread, color=look["color"], alpha=0.2, linewidth=0)
    return ax.plot(x, mean, markevery=math.ceil(len(x) / MOST_MARKERS), **look)[0]


def _dots(ax: Axes, line: Series, look: dict[str, Any], places: list[Any], offset: float) -> Artist:
    x = [places.index(place) + offset for place in line.points.index]
    look = look | {"linestyle": "none", "markersize": 5}
    return ax.errorbar(x, line.points["mean"], line.points["spread"], **look).lines[0]


def _truths(ax: Axes, series: list[Series], places: list[Any] | None) -> dict[str, Artist]:
    """One black line for each different truth among the series, thin and on top of them."""
    look: dict[str, Any] = {"color": TRUTH_COLOUR, "linewidth": 0.9, "zorder": 2.5}
    entry: dict[str, Artist] = {}
    truths = (line.points["truth"].round(9) for line in series)
    for truth in {str(truth.to_dict()): truth for truth in truths if truth.notna().any()}.values():
        if places is None:
            truth = truth.sort_index()
            alone = truth.notna() & truth.shift(1).isna() & truth.shift(-1).isna()
            ax.plot(truth[alone], marker="_", markersize=14, linestyle="none", **look)
            entry["true MI"] = ax.plot(truth, **look)[0]
        else:
            x = np.array([places.index(place) for place in truth.index])
            entry["true MI"] = ax.hlines(truth, x - 0.42, x + 0.42, **look)
    return entry


def _number_axis(ax: Axes, places: list[float], scale: str) -> None:
    if scale == "log":
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter(plain_number)
        ax.xaxis.set_minor_formatter(NullFormatter())
        if len(places) <= 7:
            ax.set_xticks(places)
    elif scale == "nines":
        _nines_axis(ax, max(places))
    elif all(place == int(place) for place in places):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))


def _nines_axis(ax: Axes, highest: float) -> None:
    def nines(value: Any) -> Any:
        return -np.log10(np.maximum(1 - value, 1e-17))

    ax.set_xscale("function", functions=(nines, lambda count: 1 - 10.0**-count))
    most = max(1, round(nines(highest)))
    ax.autoscale(axis="x")  # The limits so far had margins in the linear scale, beyond 1.
    counts = range(0, most + 1, math.ceil(most / 6))
    labels = [
        plain_number(1 - 10.0**-count)
        if count < 4
        else "1−10⁻" + str(count).translate(_SUPERSCRIPT)
        for count in counts
    ]
    ax.set_xticks([1 - 10.0**-count for count in counts], labels)


def _name_axis(ax: Axes, names: list[str]) -> None:
    crowded = len(names) * max(map(len, names)) > 48
    slant: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(len(names)), names, **(slant if crowded else {}))
    ax.set_xlim(-0.5, len(names) - 0.5)
    ax.grid(axis="x", visible=False)
