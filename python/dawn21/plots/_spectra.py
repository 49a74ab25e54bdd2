from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import InputError
from .inputs import Columns, Datasets, FilePath, describe, open_datasets, read_table
from .style import COLOURS, POWER_LABEL, add_legend, draw_above_floor, label_spectrum, panels

MOST_ROWS = 10_000  # of a database: enough for its quantiles
COLUMNS = 4


def database_range(database: FilePath | Datasets, z: np.ndarray) -> np.ndarray:
    """The central 95% of a database's rows in each bin."""
    with open_datasets(database, "/data", "/done", "/bins/z") as file:
        if file["/bins/z"].shape != z.shape or not np.allclose(file["/bins/z"], z):
            raise InputError(f"{describe(database)}: has other bins than the spectra")
        rows = file["/data"][:MOST_ROWS, : len(z)][file["/done"][:MOST_ROWS] != 0]
    if len(rows) == 0:
        raise InputError(f"{describe(database)}: has no finished row")
    return np.quantile(rows, [0.025, 0.975], axis=0)


def draw_bin(axis: Axes, table: dict[str, np.ndarray], floor: float, label: str) -> None:
    z, signal, noise, observed = (table[name] for name in ("z", "signal_wedge", "noise_wedge", "observed"))
    draw_above_floor(axis, z, signal, floor, color=COLOURS[0], label="signal")
    axis.plot(
        z, np.where(noise > 0, noise, np.nan), "--", linewidth=1.2, color=COLOURS[1], label="expected noise"
    )
    scatter = np.abs(observed) * np.sqrt(2 / table["modes_wedge"])  # k and -k are one Gaussian mode
    bars = [np.clip(observed - floor, 0, scatter), scatter]
    seen = np.where(observed < floor, np.nan, observed)
    axis.errorbar(z, seen, bars, fmt="o", color="black", markersize=2.5, linewidth=0.8, label=label)
    label_spectrum(axis, table["k_low"][0], table["k_high"][0])


def spectra(
    power: FilePath | Columns,
    database: FilePath | Datasets | None = None,
    *,
    label: str = "observed",
    axes: Sequence[Axes] | np.ndarray | None = None,
) -> Figure:
    """The power spectra outside the wedge against redshift, with one panel for each bin of k.

    With a database, grey bars show the range of its simulations.
    """
    table = read_table(
        power, "z", "k_low", "k_high", "modes_wedge", "signal_wedge", "noise_wedge", "observed"
    )
    band = None if database is None else database_range(database, table["z"])
    floor = 1e-4 * np.median(np.abs(table["observed"]))
    edges = np.unique(table["k_low"])
    figure, shown = panels(len(edges), COLUMNS, 1.9, axes, sharex=True, sharey=True)
    for axis, edge in zip(shown, edges, strict=True):
        rows = table["k_low"] == edge
        if band is not None:
            low, high = np.maximum(band[:, rows], floor)
            axis.vlines(table["z"][rows], low, high, color="0.85", linewidth=4, label="95% of the database")
        draw_bin(axis, {name: column[rows] for name, column in table.items()}, floor, label)
    for axis in shown[::COLUMNS]:
        axis.set_ylabel(POWER_LABEL)
    add_legend(shown[0], above=axes is None)
    return figure
