"""The colours, the lines and the panels that the plots share."""

import re
from collections.abc import Sequence
from io import BytesIO
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator

from ..errors import InputError

# A journal's page and column [inches], and its lettering [points]. All sizes are given for that lettering,
# and grow with matplotlib's font.size, so a figure keeps its layout in any style.
PAGE, COLUMN, LETTERING = 7.1, 3.4, 8

# Okabe & Ito's and Tol's colours, which colour-blind readers can tell apart. The dashes serve in grey print.
LINES: dict[str, dict[str, Any]] = {
    "mixture": {"color": "#0072B2", "linestyle": "solid"},
    "maf": {"color": "#D55E00", "linestyle": (0, (4, 1.5))},
    "varying-cov": {"color": "#009E73", "linestyle": (0, (5, 1.2, 1, 1.2))},
    "varying-var": {"color": "#CC79A7", "linestyle": (0, (1.2, 1))},
    "fixed-cov": {"color": "#E69F00", "linestyle": (0, (8, 1.5))},
    "fixed-var": {"color": "#56B4E9", "linestyle": (0, (4, 1, 1, 1, 1, 1))},
    "classic fixed-cov": {"color": "#332288", "linestyle": (0, (2.5, 1))},
    "classic fixed-var": {"color": "#999933", "linestyle": (0, (8, 1.2, 2, 1.2))},
}
COLOURS = [line["color"] for line in LINES.values()]
POWER_LABEL = r"$\Delta^2$ [mK$^2$]"


class PaperFigure(Figure):
    def __init__(self, figsize: tuple[float, float], **options: Any) -> None:
        super().__init__(np.multiply(figsize, matplotlib.rcParams["font.size"] / LETTERING), **options)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        """Embeds TrueType fonts. Journals refuse the Type 3 fonts that matplotlib would choose."""
        with matplotlib.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        """A notebook shows it even if pyplot was never imported."""
        picture = BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def lines_of(labels: Sequence[str]) -> list[dict[str, Any]]:
    """A colour and a line style for each label.

    One that names a likelihood, such as "maf", "model.maf" or "sbc.maf-50", has the same in every figure.
    """
    unused = dict(LINES)
    names = [re.sub(r"^(model|posterior|sbc)\.|-(\d+|fine)$", "", x).replace(".", " ") for x in labels]
    own = [unused.pop(name, None) for name in names]
    spare = cycle((unused or LINES).values())
    return [line or next(spare) for line in own]


def plain_numbers() -> FuncFormatter:
    """Tick labels without powers of ten."""
    return FuncFormatter(lambda value, _: f"{value:g}".replace("-", "\N{MINUS SIGN}"))


def draw_above_floor(axis: Axes, x: np.ndarray, y: np.ndarray, floor: float, **line: Any) -> None:
    """For a logarithmic axis. A value below the floor, like the power after reionisation, is a triangle."""
    faint = y < floor
    axis.plot(x, np.where(faint, np.nan, y), **{"marker": ".", "markersize": 3, "linewidth": 1.2} | line)
    axis.plot(x[faint], np.full(faint.sum(), floor), "v", color=line["color"], markersize=4, fillstyle="none")


def label_spectrum(axis: Axes, k_low: float, k_high: float) -> None:
    """For the power in one bin of k, against redshift."""
    axis.set(xlabel="redshift", yscale="log")
    axis.set_title(k_title(k_low, k_high), fontsize="medium")
    axis.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.yaxis.set_major_locator(LogLocator(numticks=11))


def k_title(low: float, high: float) -> str:
    return rf"${low:.2f} < k\,/\,\mathrm{{Mpc}}^{{-1}} < {high:.2f}$"


def given_axes(axes: Any, count: int) -> tuple[Figure, list[Axes]]:
    """The user's axes in a list, and their figure."""
    listed = list(np.ravel(axes))
    if len(listed) != count:
        raise InputError(f"this plot has {count} panel(s), but {len(listed)} axes were given")
    return next(axis for axis in listed if axis is not None).figure.figure, listed


def panels(
    count: int, columns: int, height: float, axes: Any = None, width: float = PAGE, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """The given axes, or else a new figure of `count` panels, in rows of this height in inches.

    A full row of `columns` has this width.
    """
    if axes is not None:
        return given_axes(axes, count)
    filled, rows = min(count, columns), -(-count // columns)
    figure = PaperFigure((max(COLUMN, width * filled / columns), height * rows + 0.4), layout="constrained")
    made = list(figure.subplots(rows, filled, squeeze=False, **shared).flat)
    for i in range(count, len(made)):
        made[i].remove()
        made[i - filled].tick_params(labelbottom=True)
    return figure, made[:count]


def add_legend(first: Axes, handles: Sequence[Any] | None = None, *, above: bool = True) -> None:
    """Above all the panels, where it hides nothing; or else in the first. By default, it is of its lines."""
    figure = first.figure
    handles = handles or first.get_legend_handles_labels()[0]
    if not above:
        first.legend(handles=handles, frameon=False)
        return
    for columns in range(len(handles), 0, -1):
        legend = figure.legend(
            handles=handles, loc="upper center", ncols=columns, frameon=False, borderaxespad=0
        )
        box = legend.get_window_extent().transformed(figure.transFigure.inverted())
        if box.width < 1 or columns == 1:
            break
        legend.remove()
    figure.set_figheight(figure.get_figheight() * (1 + box.height))
    figure.get_layout_engine().set(rect=(0, 0, 1, 1 / (1 + box.height)))


class InnerTicks(MaxNLocator):
    """Keeps ticks from the ends of an axis, where their labels would meet those of the next panel."""

    def __init__(self) -> None:
        super().__init__(4, steps=[1, 2, 2.5, 5, 10])

    def tick_values(self, vmin: float, vmax: float) -> Any:
        margin = 0.08 * (vmax - vmin)
        ticks = np.array(super().tick_values(vmin + margin, vmax - margin))
        return ticks[(ticks - vmin - margin) * (vmax - margin - ticks) >= 0]
