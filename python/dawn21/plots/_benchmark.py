from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..labels import plain
from .inputs import FilePath, as_list, legend_labels, read_table
from .style import lines_of, panels

MARKERS = "v^sD"
PUBLISHED = {"color": "0.45", "linewidth": 0.6, "markerfacecolor": "white", "markersize": 4}


def benchmark(
    folders: FilePath | Sequence[FilePath], *, labels: Sequence[str] | None = None, axes: Axes | None = None
) -> Figure:
    """The scores of one or more benchmarks against their budgets, beside the published figures."""
    paths = [Path(folder) for folder in as_list(folders)]
    labels = legend_labels(paths, labels, "benchmark")
    figure, (axis,) = panels(1, 1, 2.4, axes, width=4.8)
    for folder, label, line in zip(paths, labels, lines_of(labels), strict=True):
        summary = read_table(folder / "summary.csv", "simulations", "median", "low", "high")
        budgets = summary["simulations"]
        axis.plot(budgets, summary["median"], marker="o", markersize=4, label=label, **line)
        axis.fill_between(budgets, summary["low"], summary["high"], color=line["color"], alpha=0.2, lw=0)
    if (path := paths[0] / "published.csv").exists():
        published = read_table(path, "simulations")
        budgets = published.pop("simulations")
        for marker, (name, scores) in zip(MARKERS, published.items(), strict=False):
            axis.plot(budgets, scores, marker=marker, label=plain(name), **PUBLISHED)
    axis.axhline(0.5, color="black", linewidth=0.5)
    axis.set(
        xscale="log",
        xlabel="simulations",
        ylabel="C2ST (0.5 is perfect)",
        ylim=(min(0.48, axis.dataLim.ymin - 0.01), 1.01),
    )
    axis.set_title("Median and central 95% of the runs")
    axis.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure
