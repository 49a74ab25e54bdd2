#!/usr/bin/env python3
"""The power spectra outside the wedge against redshift, with one panel for each bin of k."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from plotting import COLOURS, InputError, open_hdf5, panels, read_table, run

MOST_ROWS = 10_000  # of a database: enough for its quantiles


def database_range(path: Path, z: np.ndarray) -> np.ndarray:
    """The central 95% of a database's rows in each bin."""
    with open_hdf5(path, "/data", "/done", "/bins/z") as file:
        if file["bins/z"].shape != z.shape or not np.allclose(file["bins/z"], z):
            raise InputError(f"{path}: has other bins than the spectra")
        rows = file["data"][:MOST_ROWS][file["done"][:MOST_ROWS] != 0]
    if len(rows) == 0:
        raise InputError(f"{path}: has no finished row")
    return np.quantile(rows, [0.025, 0.975], axis=0)


def draw_bin(axis: Axes, table: dict[str, np.ndarray]) -> None:
    z, observed = table["z"], table["observed"]
    scatter = observed * np.sqrt(2 / table["modes_wedge"])  # k and -k are one Gaussian mode
    axis.plot(z, table["signal_wedge"], ".-", color=COLOURS[0], label="signal")
    axis.plot(z, table["noise_wedge"], ".--", color=COLOURS[1], label="expected noise")
    axis.errorbar(z, observed, scatter, fmt="o", color="black", markersize=3.5, linewidth=1, label="observed")
    axis.set(yscale="log", xlabel="redshift")
    axis.set_title(f"$k$ = {table['k_low'][0]:.2f} to {table['k_high'][0]:.2f} / Mpc")


def draw(args: argparse.Namespace) -> Figure:
    table = read_table(
        args.power, "z", "k_low", "k_high", "modes_wedge", "signal_wedge", "noise_wedge", "observed"
    )
    band = database_range(args.database, table["z"]) if args.database else None
    edges = np.unique(table["k_low"])
    figure, axes = panels(len(edges), 4, (2.8, 2.8), sharex=True, sharey=True)
    for axis, edge in zip(axes, edges, strict=True):
        rows = table["k_low"] == edge
        if band is not None:
            axis.vlines(
                table["z"][rows], *band[:, rows], color="0.85", linewidth=7, label="95% of the database"
            )
        draw_bin(axis, {name: column[rows] for name, column in table.items()})
    for axis in axes[::4]:
        axis.set_ylabel(r"$\Delta^2$ [mK$^2$]")
    axes[0].legend()
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("power", type=Path, help="from dawn21 observe CONE.h5 -o POWER.csv")
    parser.add_argument("--database", type=Path, help="also show the range of its rows")
    run(parser, draw)
