import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import InputError
from ..labels import axis_label
from .inputs import Datasets, FilePath, describe, legend_labels, open_datasets
from .style import lines_of, panels

RANKS = 101  # 0 to 100
COLUMNS = 6


def binomial_band(cases: int, chance: float) -> np.ndarray:
    """The central 95% of the number of cases in one bar."""
    counts = np.arange(cases + 1)
    log_factorial = np.array([math.lgamma(n + 1) for n in counts])
    log_ways = log_factorial[-1] - log_factorial - log_factorial[::-1]
    chances = np.exp(log_ways + counts * np.log(chance) + (cases - counts) * np.log1p(-chance))
    return np.searchsorted(chances.cumsum(), [0.025, 0.975])


def draw_histogram(axis: Axes, ranks: np.ndarray, colour: str) -> float:
    """Returns how far from 1 the drawing reaches.

    No number of equal bars divides 101 ranks, so each case is put at a random place within its own rank.
    """
    bars = int(np.clip(len(ranks) // 20, 4, 20))
    places = ranks + np.random.default_rng(0).uniform(-0.5, 0.5, len(ranks))
    counts, edges = np.histogram(places, bars, (-0.5, RANKS - 0.5))
    expected = len(ranks) / bars
    low, high = binomial_band(len(ranks), 1 / bars) / expected
    axis.axhspan(low, high, color="0.85", linewidth=0)
    axis.axhline(1, color="0.5", linewidth=0.7)
    axis.stairs(counts / expected, edges, baseline=None, color=colour, linewidth=1.2, zorder=3)
    axis.set(xlabel="rank of the truth", xlim=edges[[0, -1]], xticks=[0, 50, 100])
    return max(2 * (high - 1), 1.1 * np.abs(counts / expected - 1).max())


def ranks(
    calibration: FilePath | Datasets,
    *,
    label: str = "",
    parameter_labels: Mapping[str, str] | None = None,
    axes: Sequence[Axes] | np.ndarray | None = None,
) -> Figure:
    """Histograms of SBC ranks. If the posteriors are calibrated, 95% of the bars end in the grey band.

    A U shape means posteriors that are too narrow, a hump too wide, and a slope biased. There is a panel for
    each parameter, and one for all together. `label` names the likelihood.
    """
    with open_datasets(calibration, "/ranks", "/done") as file:
        done = file["/done"][:] != 0
        titles = [(parameter_labels or {}).get(x, axis_label(x)) for x in file.column_names("/ranks")]
        columns = list(zip(titles, file["/ranks"][:][done].T, strict=True))
        if "/tarp" in file:
            columns.append(("all together (TARP)", file["/tarp"][:][done].ravel()))
    if not done.any():
        raise InputError(f"{describe(calibration)}: has no finished case")
    figure, shown = panels(len(columns), COLUMNS, 1.5, axes, sharey=True)
    (line,) = lines_of([label] if label else legend_labels([calibration], None, "calibration"))
    reach = 0.0
    for axis, (title, values) in zip(shown, columns, strict=True):
        reach = max(reach, draw_histogram(axis, values, line["color"]))
        axis.set_title(title, fontsize="medium")
    for axis in shown:
        axis.set_ylim(max(0, 1 - reach), 1 + reach)
    for axis in shown[::COLUMNS]:
        axis.set_ylabel("cases / expected")
    if axes is None:
        figure.suptitle(
            f"{label and label + ': '}{done.sum():,} cases; grey is the 95% band", fontsize="medium"
        )
    return figure
