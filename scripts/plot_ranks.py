#!/usr/bin/env python3
"""Histograms of SBC ranks. If the posteriors are calibrated, 95% of the bars end in the grey band.

A U shape means posteriors that are too narrow, a hump too wide, and a slope biased.
"""

import argparse
import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from plotting import InputError, column_names, label, open_hdf5, panels, run

RANKS = 101  # 0 to 100


def binomial_band(cases: int, chance: float) -> np.ndarray:
    """The central 95% of the number of cases in one bar."""
    counts = np.arange(cases + 1)
    log_factorial = np.array([math.lgamma(n + 1) for n in counts])
    log_ways = log_factorial[-1] - log_factorial - log_factorial[::-1]
    chances = np.exp(log_ways + counts * np.log(chance) + (cases - counts) * np.log1p(-chance))
    return np.searchsorted(chances.cumsum(), [0.025, 0.975])


def draw_histogram(axis: Axes, ranks: np.ndarray, title: str) -> None:
    """Bars hold unequal numbers of ranks, so each is shown relative to its own expectation."""
    bars = int(np.clip(len(ranks) // 20, 4, 20))
    edges = np.linspace(0, RANKS, bars + 1).round()
    chances = np.diff(edges) / RANKS
    expected = len(ranks) * chances
    low, high = np.array([binomial_band(len(ranks), chance) for chance in chances]).T / expected
    axis.stairs(high, edges - 0.5, baseline=low, fill=True, color="0.85")
    axis.axhline(1, color="0.5", linewidth=0.7)
    axis.stairs(np.histogram(ranks, edges - 0.5)[0] / expected, edges - 0.5, baseline=None, linewidth=1.5)
    axis.set(title=title, xlabel="rank", xlim=(-0.5, RANKS - 0.5))


def draw(args: argparse.Namespace) -> Figure:
    with open_hdf5(args.sbc, "/ranks", "/done") as file:
        done = file["done"][:] != 0
        columns = list(zip(map(label, column_names(file["ranks"])), file["ranks"][:][done].T, strict=True))
        if "tarp" in file:
            columns.append(("all together (TARP)", file["tarp"][:][done]))
    if not done.any():
        raise InputError(f"{args.sbc}: has no finished case")
    figure, axes = panels(len(columns), 6, (1.9, 2.1), sharey=True)
    for axis, (title, ranks) in zip(axes, columns, strict=True):
        draw_histogram(axis, ranks, title)
    axes[0].set_ylim(0, max(2, axes[0].get_ylim()[1]))
    for axis in axes[::6]:
        axis.set_ylabel("cases / expected")
    figure.suptitle(
        f"Ranks of the truth among 100 posterior draws, in {done.sum():,} cases; grey is the 95% band"
    )
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sbc", type=Path, help="from dawn21 sbc")
    run(parser, draw)
