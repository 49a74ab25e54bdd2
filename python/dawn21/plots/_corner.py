from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ..labels import axis_label
from .inputs import Columns, FilePath, as_list, legend_labels, read_table
from .smoothing import density, without_shallow_holes
from .style import COLUMN, PAGE, InnerTicks, PaperFigure, given_axes, lines_of

TRUTH: dict[str, Any] = {"color": "black", "linewidth": 0.5}
PRIOR: dict[str, Any] = {"color": "0.6", "linestyle": "solid"}
MOST_WITH_BOTH_CONTOURS = 2  # posteriors; more would be a tangle


@dataclass
class Layer:
    label: str
    table: dict[str, np.ndarray]
    line: dict[str, Any]
    filled: bool = False

    @property
    def colour(self) -> str:
        return self.line["color"]

    def handle(self) -> Patch | Line2D:
        if self.filled:
            return Patch(
                facecolor=to_rgba(self.colour, 0.4),
                edgecolor=self.colour,
                linestyle=self.line["linestyle"],
                label=self.label,
            )
        return Line2D([], [], linewidth=1.2, label=self.label, **self.line)


def draw_marginal(axis: Axes, layer: Layer, name: str) -> None:
    (x,), height = density(layer.table[name])
    height /= height.sum() * (x[2] - x[1])
    axis.plot(x, height, linewidth=1.2, **layer.line)
    if layer.filled:
        axis.fill_between(x, height, color=layer.colour, alpha=0.2, linewidth=0)


def draw_pair(axis: Axes, layer: Layer, across: str, up: str, only_outer: bool) -> None:
    (x, y), height = density(layer.table[across], layer.table[up])
    ordered = np.sort(height, axis=None)
    levels = np.unique(ordered[np.searchsorted(ordered.cumsum() / ordered.sum(), [0.05, 0.32])])
    for level in levels:
        height = without_shallow_holes(height, level)
    if layer.filled:
        fills = [to_rgba(layer.colour, alpha) for alpha in (0.18, 0.45)]
        axis.contourf(x, y, height.T, [*levels, 2 * ordered[-1]], colors=fills)
    elif only_outer:
        levels = levels[:1]
    line = {"colors": layer.colour, "linestyles": [layer.line["linestyle"]]}
    axis.contour(x, y, height.T, levels, linewidths=0.5 if layer.filled else 1.1, **line)


def interval(values: np.ndarray) -> str:
    """The median and the central 68%, to two digits of its width."""
    low, median, high = np.quantile(values, [0.16, 0.5, 0.84])
    digits = max(0, 1 - int(np.floor(np.log10((high - low) / 2)))) if high > low else 3
    return f"${median:.{digits}f}^{{+{high - median:.{digits}f}}}_{{-{median - low:.{digits}f}}}$"


def limits_of(columns: list[np.ndarray]) -> tuple[float, float]:
    ends = np.array([np.quantile(column, [0.001, 0.999]) for column in columns])
    margin = 0.04 * np.ptp(ends) or 0.5
    return ends.min() - margin, ends.max() + margin


def triangle(count: int, axes: Any) -> tuple[Figure, np.ndarray]:
    """A square array of axes, of which only the lower triangle is used."""
    if axes is not None:
        figure, listed = given_axes(axes, count**2)
        return figure, np.array(listed, object).reshape(count, count)
    side = max(COLUMN, min(1.25 * count + 0.9, PAGE), 0.8 * count + 1)
    figure = PaperFigure((side, side))
    figure.subplots_adjust(0.9 / side, 0.85 / side, 1 - 0.15 / side, 1 - 0.25 / side, 0.06, 0.06)
    grid = np.full((count, count), None)
    for row, column in zip(*np.tril_indices(count), strict=True):
        grid[row, column] = figure.add_subplot(count, count, row * count + column + 1)
    return figure, grid


def label_triangle(
    figure: Figure, grid: np.ndarray, titles: list[str], limits: list[tuple[float, float]], handles: list[Any]
) -> None:
    """Sets the limits, the ticks and the labels of each parameter, and adds the legend."""
    for (row, column), axis in np.ndenumerate(grid):
        if column > row:
            if axis is not None:
                axis.set_axis_off()
            continue
        if row == column:
            axis.set(yticks=[])
        else:
            axis.set(ylim=limits[row], ylabel=titles[row] if column == 0 else "")
            axis.yaxis.set_major_locator(InnerTicks())
        at_bottom = row == len(grid) - 1
        axis.set(xlim=limits[column], xlabel=titles[column] if at_bottom else "")
        axis.xaxis.set_major_locator(InnerTicks())
        axis.tick_params("x", rotation=45, labelbottom=at_bottom)
        axis.tick_params("y", labelleft=column == 0)
    figure.align_labels([axis for axis in grid.flat if axis is not None])
    beside = {"loc": "upper left", "bbox_to_anchor": (max(1, len(grid) - 2), 1.1)}
    spacing = {"handlelength": 2.6, "labelspacing": 0.3}
    legend = grid[0, 0].legend(handles=handles, frameon=False, **spacing, **(beside if len(grid) > 1 else {}))
    growth = legend.get_window_extent().x1 / figure.bbox.x1
    if growth > 1 and isinstance(figure, PaperFigure):  # make room for long labels
        figure.set_figwidth(figure.get_figwidth() * growth)
        figure.subplots_adjust(figure.subplotpars.left / growth, right=figure.subplotpars.right / growth)


def corner(
    posteriors: FilePath | Columns | Sequence[FilePath | Columns],
    *,
    truth: FilePath | Columns | None = None,
    prior: FilePath | Columns | None = None,
    labels: Sequence[str] | None = None,
    parameter_labels: Mapping[str, str] | None = None,
    axes: np.ndarray | None = None,
) -> Figure:
    """A corner plot of one or more posteriors, with contours that hold 68% and 95%.

    The first posterior is filled, and the titles give its median and central 68%. Of three or more, the
    others show only their 95%. `truth` has a value for each parameter. Draws from the `prior` appear on the
    diagonal. `axes` is a square array.
    """
    sources = as_list(posteriors)
    labels = legend_labels(sources, labels, "posterior")
    first = read_table(sources[0])
    names = list(first)
    tables = [first, *(read_table(source, *names) for source in sources[1:])]
    layers = [Layer(*parts) for parts in zip(labels, tables, lines_of(labels), strict=True)]
    crowded = len(layers) > MOST_WITH_BOTH_CONTOURS and len(names) > 1
    for layer in layers if crowded else []:
        layer.label += ", 68% and 95%" if layer is layers[0] else ", 95%"
    layers[0].filled = True
    priors = [] if prior is None else [Layer("prior", read_table(prior, *names), PRIOR)]
    truths = [] if truth is None else [read_table(truth, *names)]
    limits = {name: limits_of([table[name] for table in tables + truths]) for name in names}
    titles = {name: axis_label(name) for name in names} | dict(parameter_labels or {})

    figure, grid = triangle(len(names), axes)
    for row, column in zip(*np.tril_indices(len(names)), strict=True):
        axis, across, up = grid[row, column], names[column], names[row]
        if row == column:
            for layer in priors + layers:
                draw_marginal(axis, layer, across)
            axis.set_ylim(0, None)
            axis.set_title(interval(first[across]), fontsize="medium")
        else:
            for layer in layers:
                draw_pair(axis, layer, across, up, only_outer=crowded)
        for table in truths:
            axis.axvline(table[across][0], **TRUTH)
            if row != column:
                axis.axhline(table[up][0], **TRUTH)
    handles = [layer.handle() for layer in layers + priors]
    handles += [Line2D([], [], label="truth", **TRUTH) for _ in truths]
    label_triangle(figure, grid, [titles[name] for name in names], list(limits.values()), handles)
    return figure
