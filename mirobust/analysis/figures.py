"""The scorecard and the ranking as pictures."""

import math
import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from mirobust.analysis.roles import INFORMATIVE, NOISE, REDUNDANT
from mirobust.plotting.draw import CHARACTERS_PER_INCH
from mirobust.plotting.style import PALETTE, short, styled

BLUE, RED, GREEN, _, ORANGE, _, GREY = PALETTE
_GRADES = {"PASS": BLUE, "FAIL": RED, "LOW": GREY}
_ROLES = {INFORMATIVE: (BLUE, "o"), REDUNDANT: (ORANGE, "s"), NOISE: (GREY, "x")}
_STEADY = {"color": BLUE, "marker": "o", "markersize": 5, "linestyle": "none"}
_DRIFTED = {"color": RED, "marker": "X", "markersize": 7, "linestyle": "none"}
_BAND = "#D9E8F3"


def draw_scorecard(table: pd.DataFrame, grades: dict[str, str], verdict: str) -> Figure:
    """A panel for each method. A trustworthy one draws a straight line down its band."""
    columns = len(grades) if len(grades) <= 4 else 3
    rows = math.ceil(len(grades) / columns)
    changes = table["change"].unique()
    size = (max(1.5 + 2.5 * columns, 6.5), 1 + rows * (0.8 + 0.23 * len(changes)))
    with styled():
        figure = Figure(figsize=size)
        limits = _shared_limits(table)
        for at, (method, grade) in enumerate(grades.items()):
            ax = figure.add_subplot(rows, columns, at + 1)
            _draw_method(ax, table[table["method"] == method], limits)
            ax.set_title(f"{short(method, 22)}: {grade}", color=_GRADES[grade], weight="bold")
            ax.set_yticks(range(len(changes)), changes if at % columns == 0 else [])
        handles = [
            Patch(color=_BAND, label="what chance allows"),
            Line2D([], [], label="steady", **_STEADY),  # type: ignore[arg-type]
            Line2D([], [], label="moved, though the truth did not", **_DRIFTED),  # type: ignore[arg-type]
        ]
        figure.legend(handles=handles, loc="outside lower center", ncols=3)
        _heading(figure, verdict)
    return figure


def _shared_limits(table: pd.DataFrame) -> tuple[float, float]:
    """One scale for all, set by the first method and the typical rest: a wild value is cut off."""
    reach = (table["estimate"] + table["tolerance"]).groupby(table["method"], sort=False).max()
    high = min(reach.max(), 1.5 * max(reach.iloc[0], reach.min()))
    low = max(min(0, (table["estimate"] - table["tolerance"]).min()), -high)
    return low - 0.04 * (high - low), high + 0.04 * (high - low)


def _draw_method(ax: Axes, rows: pd.DataFrame, limits: tuple[float, float]) -> None:
    given, places = rows["estimate"].iloc[0], np.arange(len(rows))
    ax.barh(places, 2 * rows["tolerance"], 1, left=given - rows["tolerance"], color=_BAND)
    ax.axvline(given, color="black", linewidth=0.8)
    for place, value, passed in zip(places, rows["estimate"], rows["passed"], strict=True):
        look = _STEADY if passed else _DRIFTED
        start, shown = np.clip([given, value], *limits)
        ax.plot([start, shown], [place, place], color=look["color"], linewidth=1.2)
        if shown == value:
            ax.plot(value, place, **look)  # type: ignore[arg-type]
            continue
        right = value > shown
        ax.plot(shown, place, color=look["color"], marker=">" if right else "<", clip_on=False)
        ax.annotate(
            f"{value:.2f}",
            (shown, place),
            (-5 if right else 5, 2),
            textcoords="offset points",
            ha="right" if right else "left",
            size=7.5,
        )
    ax.set(xlim=limits, ylim=(len(rows) - 0.5, -0.5))
    ax.set_xlabel(f"Mutual information ({rows['unit'].iloc[0]})")
    ax.grid(axis="y", visible=False)
    ax.tick_params(axis="y", length=0)


def draw_ranking(table: pd.DataFrame, score: tuple[float, float] | None, verdict: str) -> Figure:
    """The information so far, column by column, with what each tells alone."""
    shown = table.dropna(subset="cumulative")
    places = np.arange(len(shown))
    skipped = np.diff(shown.index, prepend=-1) - 1
    names = [
        f"{count:,} more, {short(name, 20)}" if count else short(name, 30)
        for name, count in zip(shown["column"], skipped, strict=True)
    ]
    with styled():
        figure = Figure(figsize=(max(6.5, 1.5 + 0.3 * len(shown)), 4 + 0.05 * max(map(len, names))))
        ax = figure.add_subplot()
        ax.bar(places, shown["alone"], 0.6, color=_BAND, label="the column alone")
        ax.plot(places, shown["cumulative"], color="#BBBBBB", zorder=1.8)
        for role, rows in shown.assign(place=places).groupby("role", sort=False):
            colour, marker = _ROLES[role]
            points = (rows["place"], rows["cumulative"], rows["stderr"])
            ax.errorbar(*points, color=colour, fmt=marker, markersize=5, label=role)
        if score:
            value, stderr = score
            ax.axhline(value, color=GREEN, linestyle="--", label="the model's score")
            ax.axhspan(value - stderr, value + stderr, color=GREEN, alpha=0.15, linewidth=0)
        ax.set_xticks(places, names, rotation=45, ha="right", rotation_mode="anchor")
        ax.set_xlabel("Column added")
        ax.set_ylabel(f"Mutual information so far ({table['unit'].iloc[0]})")
        ax.grid(axis="x", visible=False)
        figure.legend(loc="outside lower center", ncols=5)
        _heading(figure, verdict)
    return figure


def _heading(figure: Figure, text: str) -> None:
    figure.suptitle(textwrap.fill(text, int(figure.get_figwidth() * CHARACTERS_PER_INCH)))
