"""From the timings of the peers to the speed-ups, as a table and as a plot."""

import pandas as pd
from matplotlib.figure import Figure

from mirobust.plotting.style import PALETTE, plain_number, styled


def speedups(timings: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for case, group in timings.dropna(subset="seconds").groupby("case", sort=False):
        ours, peers = group[group.library == "mirobust"], group[group.library != "mirobust"]
        row = {"case": case, "ms": 1e3 * ours.seconds.iloc[0], "MB": ours.megabytes.iloc[0]}
        if len(peers):
            fastest = peers.loc[peers.seconds.idxmin()]
            row |= {
                "fastest peer": fastest.library,
                "peer ms": 1e3 * fastest.seconds,
                "all threads": fastest.seconds / ours.seconds.iloc[0],
                "one thread": peers.seconds[peers.threads == 1].min() / ours.seconds.iloc[-1],
            }
        rows.append(row)
    return pd.DataFrame(rows)


def draw(table: pd.DataFrame) -> Figure:
    shown = table.dropna(subset="all threads")
    with styled():
        figure = Figure(figsize=(7, 1.3 + 0.19 * len(shown)))
        ax = figure.add_subplot(xscale="log", title="ksg against the fastest peer in each case")
        ax.plot(shown["all threads"], shown["case"], "o", markersize=5, label="all threads")
        ax.plot(shown["one thread"], shown["case"], "x", color=PALETTE[1], label="one thread each")
        ax.axvline(1, color="black", linewidth=0.9)
        ax.set_xticks([1, 2, 5, 10, 20, 50, 100])
        ax.xaxis.set_major_formatter(plain_number)
        ax.set(xlabel="Times as fast", ylim=(len(shown) - 0.3, -0.7))
        figure.legend(loc="outside lower center", ncols=2)
    return figure
