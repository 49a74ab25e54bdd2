from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .inputs import Datasets, FilePath, as_list, legend_labels, open_datasets
from .style import COLUMN, add_legend, lines_of, panels


def loss(
    models: FilePath | Datasets | Sequence[FilePath | Datasets],
    *,
    labels: Sequence[str] | None = None,
    axes: Axes | None = None,
) -> Figure:
    """The validation loss of one or more models, epoch by epoch, and in pale lines their training loss."""
    sources = as_list(models)
    labels = legend_labels(sources, labels, "model")
    figure, (axis,) = panels(1, 1, 2.1, axes, width=COLUMN)
    early = []
    for source, label, line in zip(sources, labels, lines_of(labels), strict=True):
        with open_datasets(source, "/history/training_loss", "/history/validation_loss") as file:
            training, validation = file["/history/training_loss"][:], file["/history/validation_loss"][:]
        epochs, best = np.arange(1, len(training) + 1), np.nanargmin(validation)
        axis.plot(epochs, validation, label=f"{label}: {validation[best]:.2f} at epoch {best + 1}", **line)
        axis.plot(epochs, training, color=line["color"], linewidth=0.7, alpha=0.45, zorder=1)
        axis.plot(best + 1, validation[best], "o", color=line["color"], markersize=4, zorder=3)
        early.append(np.nanmax(validation[best // 10 : best + 1]))
    low = axis.dataLim.ymin
    if max(early) > low:  # the first epochs would flatten the rest
        axis.set_ylim(low - 0.05 * (max(early) - low), max(early) + 0.3 * (max(early) - low))
    axis.set(xlabel="epoch", ylabel="loss per simulation [nats]")
    axis.xaxis.get_major_locator().set_params(integer=True)
    axis.set_title("Validation (bold) and training (pale)", fontsize="medium")
    add_legend(axis, above=axes is None)
    return figure
