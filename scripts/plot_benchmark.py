#!/usr/bin/env python3
"""The scores of one or more benchmarks against their budgets, beside the published figures."""

import argparse
from pathlib import Path

from matplotlib.figure import Figure
from plotting import panels, plain, read_table, run, short_names

MARKERS = "v^sD"


def draw(args: argparse.Namespace) -> Figure:
    figure, (axis,) = panels(1, 1, (6.5, 3.5))
    for folder, name in zip(args.folders, short_names(args.folders), strict=True):
        summary = read_table(folder / "summary.csv", "simulations", "median", "low", "high")
        budgets = summary["simulations"]
        (line,) = axis.plot(budgets, summary["median"], "o-", label=name)
        axis.fill_between(budgets, summary["low"], summary["high"], color=line.get_color(), alpha=0.2, lw=0)
    if (path := args.folders[0] / "published.csv").exists():
        published = read_table(path, "simulations")
        budgets = published.pop("simulations")
        for marker, (name, scores) in zip(MARKERS, published.items(), strict=False):
            axis.plot(budgets, scores, marker + ":", color="0.45", markerfacecolor="none", label=plain(name))
    axis.axhline(0.5, color="black", linewidth=0.5)
    axis.set(xscale="log", xlabel="simulations", ylabel="C2ST (0.5 is perfect)", ylim=(0.48, 1))
    axis.set_title("Median and central 95% of the runs")
    axis.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="from dawn21 benchmark")
    run(parser, draw)
