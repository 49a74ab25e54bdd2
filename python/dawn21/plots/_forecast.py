from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.ticker import LogLocator, NullFormatter, NullLocator

from ..errors import InputError
from ..labels import axis_label
from ._corner import PRIOR, Layer, label_triangle, triangle
from .inputs import Datasets, FilePath, as_list, describe, legend_labels, open_datasets
from .style import POWER_LABEL, add_legend, draw_above_floor, lines_of, panels, plain_numbers

Forecasts = FilePath | Datasets | Sequence[FilePath | Datasets]
COLUMNS = 4
RADII = 1.515, 2.448  # of the ellipses that hold 68% and 95%, in standard deviations


def read_group(source: Any, group: str, *names: str) -> dict[str, Any]:
    """A path may be a forecast's folder."""
    if isinstance(source, str | Path) and Path(source).is_dir():
        source = Path(source) / "forecast.h5"
    with open_datasets(source, *(f"/{group}/{name}" for name in names)) as file:
        found = {name: file[f"/{group}/{name}"][:] for name in names}
        return found | {"names": file.column_names("/fisher/fiducial")}


def near(table: dict[str, Any], redshifts: Any) -> np.ndarray:
    """Which bins lie in the chunks at these redshifts. Those of two forecasts may differ a little."""
    return np.isclose(table["z"][:, None], redshifts, rtol=0.02).any(axis=1)


def sensitivity(
    forecasts: Forecasts,
    *,
    labels: Sequence[str] | None = None,
    redshifts: Sequence[float] | None = None,
    axes: Sequence[Axes] | np.ndarray | None = None,
) -> Figure:
    """The signal and each forecast's error per bin against k, with one panel for each redshift.

    The error bars are those of the first forecast, and each title gives the areas, in their order.
    `redshifts` picks the nearest chunks.
    """
    sources = as_list(forecasts)
    labels = legend_labels(sources, labels, "forecast")
    tables = [read_group(x, "sensitivity", "z", "k", "signal", "error", "area") for x in sources]
    chunks = np.unique(tables[0]["z"])
    if redshifts is not None:
        chunks = np.unique([chunks[np.abs(chunks - z).argmin()] for z in redshifts])
    figure, shown = panels(len(chunks), COLUMNS, 1.8, axes, sharex=True, sharey=True)
    first = tables[0]
    errors = np.concatenate([table["error"][near(table, chunks)] for table in tables])
    signals = first["signal"][near(first, chunks)]
    floor = errors.min() / 10
    limits = 0.5 * np.clip(signals.min(), floor, errors.min()), 3 * max(signals.max(), errors.max())
    for axis, z in zip(shown, chunks, strict=True):
        areas = []
        for table, label, line in zip(tables, labels, lines_of(labels), strict=True):
            rows = near(table, z)
            axis.plot(table["k"][rows], table["error"][rows], label=f"error, {label}", linewidth=1.2, **line)
            areas += [f"{area:.0f}" for area in table["area"][rows][:1]]
        listed = " and ".join(areas) if len(set(areas)) > 1 else areas[0]
        axis.set_title(f"$z = {z:.1f}$\n{listed} deg$^2$", fontsize="medium", pad=3)
        k, signal, error = (first[name][first["z"] == z] for name in ("k", "signal", "error"))
        seen = signal > error
        draw_above_floor(axis, k, signal, floor, color="black", linewidth=1, marker="", label="signal")
        axis.errorbar(k[seen], signal[seen], error[seen], fmt="o", color="black", ms=2, linewidth=0.8)
        axis.set(xscale="log", yscale="log", ylim=limits)
        axis.yaxis.set_major_locator(LogLocator(numticks=12))
        axis.yaxis.set_minor_locator(NullLocator())
        axis.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axis.xaxis.set_major_formatter(plain_numbers())
        axis.xaxis.set_minor_formatter(NullFormatter())
        axis.tick_params(which="both", direction="in", top=True, right=True)
    for axis in shown[::COLUMNS]:
        axis.set_ylabel(POWER_LABEL)
    for axis in shown[-COLUMNS:]:
        axis.set_xlabel(r"$k$ [Mpc$^{-1}$]")
    add_legend(shown[0], above=axes is None)
    return figure


@dataclass
class Gaussian:
    layer: Layer
    mean: np.ndarray
    covariance: np.ndarray

    def draw_marginal(self, axis: Axes, a: int, limits: tuple[float, float]) -> None:
        sigma = np.sqrt(self.covariance[a, a])
        x = np.union1d(np.linspace(*limits, 200), self.mean[a] + min(sigma, 1e30) * np.linspace(-4, 4, 99))
        height = np.exp(-0.5 * ((x - self.mean[a]) / sigma) ** 2)
        axis.plot(x, height, linewidth=1.2, **self.layer.line)
        if self.layer.filled:
            axis.fill_between(x, height, color=self.layer.colour, alpha=0.2, linewidth=0)

    def draw_pair(self, axis: Axes, pair: list[int]) -> None:
        block, layer = self.covariance[np.ix_(pair, pair)], self.layer
        if not np.isfinite(block).all():
            return
        variances, directions = np.linalg.eigh(block)
        angle = np.linspace(0, 2 * np.pi, 400)
        outline = np.column_stack([np.cos(angle), np.sin(angle)]) * np.sqrt(abs(variances)) @ directions.T
        for radius, alpha, width in zip(RADII, (0.35, 0.18), (1.2, 0.7), strict=True):
            style: dict[str, Any] = {
                "edgecolor": layer.colour,
                "linestyle": layer.line["linestyle"],
                "linewidth": width,
            }
            fill = to_rgba(layer.colour, alpha * layer.filled)
            axis.add_patch(Polygon(self.mean[pair] + radius * outline, facecolor=fill, **style))


def fisher(
    forecasts: Forecasts,
    *,
    labels: Sequence[str] | None = None,
    without_prior: bool = False,
    parameter_labels: Mapping[str, str] | None = None,
    axes: np.ndarray | None = None,
) -> Figure:
    """Ellipses that hold 68% and 95%, for each forecast. A single one is shown with and without its prior.

    The first is filled, and the titles give its widths. `axes` is a square array.
    """
    sources = as_list(forecasts)
    kinds = "covariance", "covariance_without_prior", "covariance_of_prior"
    results = [read_group(source, "fisher", "fiducial", *kinds) for source in sources]
    first, names = results[0], results[0]["names"]
    for source, result in zip(sources, results, strict=True):
        if result["names"] != names:
            raise InputError(f"{describe(source)}: has other parameters than the first forecast")
    shown = [(result, kinds[without_prior]) for result in results]
    if len(results) == 1 and not without_prior and labels is None:
        shown, labels = [*shown, (first, kinds[1])], ["with the prior", "without the prior"]
    else:
        labels = legend_labels(sources, labels, "forecast")
    gaussians = [
        Gaussian(Layer(label, {}, line, i == 0), result["fiducial"], result[kind])
        for i, ((result, kind), label, line) in enumerate(zip(shown, labels, lines_of(labels), strict=True))
    ]
    prior = Gaussian(Layer("prior alone", {}, PRIOR), first["fiducial"], first[kinds[2]])
    widths = np.sqrt([np.diag(gaussian.covariance) for gaussian in gaussians])
    reach = 2.9 * np.minimum(
        widths.max(axis=0), 4 * np.minimum(widths[0], np.sqrt(np.diag(prior.covariance)))
    )
    limits = [(middle - half, middle + half) for middle, half in zip(first["fiducial"], reach, strict=True)]

    figure, grid = triangle(len(names), axes)
    for row, column in zip(*np.tril_indices(len(names)), strict=True):
        axis = grid[row, column]
        if row == column:
            for gaussian in gaussians if without_prior else [prior, *gaussians]:
                gaussian.draw_marginal(axis, row, limits[row])
            axis.set_ylim(0, 1.08)
            axis.set_title(rf"$\pm\,{widths[0, row]:#.2g}$".replace("inf", r"\infty"), fontsize="medium")
        else:
            for gaussian in gaussians:
                gaussian.draw_pair(axis, [column, row])
    titles = {name: axis_label(name) for name in names} | dict(parameter_labels or {})
    handles = [gaussian.layer.handle() for gaussian in gaussians + ([] if without_prior else [prior])]
    label_triangle(figure, grid, [titles[name] for name in names], limits, handles)
    return figure
