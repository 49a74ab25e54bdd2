from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import NullFormatter

from .inputs import Datasets, FilePath, open_datasets
from .style import COLOURS, POWER_LABEL, add_legend, panels

COLUMNS = 3
CMB_TODAY = 2.728  # K
FAINTEST = 0.003  # mK^2; the power falls to zero when reionisation ends
USUAL_K = 0.2  # 1/Mpc
K_TICKS = 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2
MOST_REDSHIFTS = 5  # of luminosity functions in one panel
WITHOUT = {"color": "0.35", "linestyle": "dashed", "linewidth": 0.8}
MEASURED = {"color": "black", "markersize": 3.5, "linewidth": 0.9, "linestyle": "none"}


def draw_band(axis: Axes, x: np.ndarray, band: np.ndarray, colour: str = COLOURS[0]) -> None:
    """From the quantiles of 2.5, 16, 50, 84 and 97.5%."""
    axis.fill_between(x, band[0], band[4], color=colour, alpha=0.2, linewidth=0)
    axis.fill_between(x, band[1], band[3], color=colour, alpha=0.35, linewidth=0)
    axis.plot(x, band[2], color=colour, linewidth=1.2)


def draw_quantity(axis: Axes, file: Datasets, name: str, x: np.ndarray, part: tuple = (...,)) -> None:
    draw_band(axis, x, file[f"/bands/{name}"][:][part])
    if f"/bands_without_limits/{name}" in file:
        axis.plot(x, file[f"/bands_without_limits/{name}"][:][part][[0, 4]].T, **WITHOUT)


def measured(file: Datasets, name: str) -> np.ndarray:
    """The four columns of a table of measurements, which may be empty."""
    return file[f"/measured/{name}"][:].T if f"/measured/{name}" in file else np.empty((4, 0))


def draw_histories(axes: Sequence[Axes], file: Datasets) -> None:
    z = file["/history/redshift"][:]
    neutral, signal, spin = axes
    for axis, name in zip(axes, ("neutral_fraction", "global_signal", "spin_temp"), strict=True):
        draw_quantity(axis, file, name, z)
        axis.set(xlabel="redshift", xlim=(5, 25))
    for at, low, high, error in measured(file, "neutral_fraction").T:
        bottom, top = max(low - error, 0), min(high + error, 1)
        if low == 0 or high == 1:
            neutral.plot(at, top if low == 0 else bottom, marker="v" if low == 0 else "^", **MEASURED)
        else:
            middle = (low + high) / 2
            neutral.errorbar(at, middle, [[middle - bottom], [top - middle]], marker="o", **MEASURED)
    neutral.set(
        xlim=(5, 15), xticks=range(6, 15, 2), ylim=(0, 1.02), ylabel=r"neutral fraction $\bar x_\mathrm{HI}$"
    )
    signal.axhline(0, color="0.6", linewidth=0.5, zorder=0)
    signal.set_ylabel(r"global signal $\bar T_\mathrm{b}$ [mK]")
    spin.plot(z, CMB_TODAY * (1 + z), color=COLOURS[1], linestyle="dotted", label="CMB")
    spin.set(yscale="log", ylabel=r"spin temperature $\bar T_\mathrm{S}$ [K]")
    spin.legend(frameon=False, loc="upper right")


def draw_optical_depth(axis: Axes, file: Datasets) -> None:
    tau, weights = file["/samples/optical_depth"][:], file["/weight"][:]
    low, high = file["/bands/optical_depth"][:][[0, 4]]
    margin = max(0.3 * (high - low), 1e-3)
    edges = np.linspace(low - margin, high + margin, 4 + int(min(np.sum(weights**2) ** -0.5 / 1.5, 30)))
    heights, *_ = axis.hist(tau, edges, weights=weights / np.diff(edges)[0], color=COLOURS[0], alpha=0.45)
    if "/weight_without_limits" in file:
        others = file["/weight_without_limits"][:] / np.diff(edges)[0]
        axis.hist(tau, edges, weights=others, histtype="step", **WITHOUT)
    if "/measured/optical_depth" in file:
        value, lower, upper = file["/measured/optical_depth"][:]
        axis.errorbar(value, 1.15 * np.max(heights), xerr=[[lower], [upper]], marker="o", **MEASURED)
    axis.set(xlabel=r"optical depth $\tau$", ylabel="probability density", ylim=(0, 1.25 * np.max(heights)))
    axis.locator_params(axis="x", nbins=5)


def draw_luminosity_functions(axis: Axes, file: Datasets) -> None:
    redshifts, magnitudes = file["/uv/redshift"][:], file["/uv/magnitude"][:]
    z, m_uv, phi, error = measured(file, "luminosity_function")
    shown = np.unique(np.linspace(0, len(redshifts) - 1, MOST_REDSHIFTS).round().astype(int))
    for i, colour in zip(shown, COLOURS, strict=False):
        draw_band(axis, magnitudes, file["/bands/luminosity_function"][:][:, i], colour)
        axis.plot([], color=colour, label=f"$z = {redshifts[i]:g}$")
        rows, limits = (z == redshifts[i]) & (phi > error), (z == redshifts[i]) & (phi <= error)
        style = MEASURED | {"color": colour, "markeredgecolor": "black", "markeredgewidth": 0.4}
        axis.errorbar(m_uv[rows], phi[rows], error[rows], marker="o", **style)
        axis.plot(m_uv[limits], (phi + error)[limits], marker="v", **style)
    axis.set(yscale="log", ylim=(1e-6, 3), xlim=(-22, -11), xlabel=r"$M_\mathrm{UV}$ [mag]")
    axis.set_xticks(range(-22, -11, 2))
    axis.set_ylabel(r"$\phi$ [Mpc$^{-3}$ mag$^{-1}$]")
    axis.legend(frameon=False, loc="lower right", handlelength=1, labelspacing=0.2)


def draw_power_history(axis: Axes, file: Datasets) -> None:
    k = file["/power/k"][:]
    column = int(np.argmin(np.abs(np.log(k / USUAL_K))))
    draw_quantity(axis, file, "power", file["/power/redshift"][:], (..., column))
    axis.set(yscale="log", xlim=(5, 25), xlabel="redshift", ylabel=POWER_LABEL)
    axis.set_ylim(FAINTEST, max(axis.dataLim.y1 * 3, 10))
    axis.set_title(rf"$k = {k[column]:.2f}\ \mathrm{{Mpc}}^{{-1}}$")


def draw_limits(axis: Axes, file: Datasets, index: int) -> None:
    """Of several fields' limits at one k, only the deepest is drawn, up to the highest k predicted."""
    nodes, redshift = file["/power/k"][:], file["/power/limit_redshift"][index]
    draw_quantity(axis, file, "power_at_limits", nodes, (slice(None), index))
    z, k, power, error = measured(file, "power")
    limit, places = power + 2 * error, np.unique(k[(z == redshift) & (k < 1.05 * nodes[-1])])
    deepest = np.array([limit[(z == redshift) & (k == place)].min() for place in places])
    axis.plot(places, deepest, marker="v", **MEASURED)
    axis.set(xscale="log", yscale="log", xlim=(nodes[0] / 1.05, nodes[-1] * 1.05), ylabel=POWER_LABEL)
    axis.set_ylim(max(axis.dataLim.y0 / 2, FAINTEST), 3 * axis.dataLim.y1)
    axis.set(xlabel=r"$k$ [Mpc$^{-1}$]", title=f"$z = {redshift:.3g}$")
    axis.set_xticks([tick for tick in K_TICKS if nodes[0] / 1.05 < tick < nodes[-1] * 1.05])
    axis.xaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())


def prediction(source: FilePath | Datasets, *, axes: Sequence[Axes] | np.ndarray | None = None) -> Figure:
    """What a posterior predicts, as bands that hold 68% and 95%, with the measurements on top.

    There are six panels, and one more for each redshift at which the power has upper limits.
    """
    with open_datasets(source, "/bands/neutral_fraction", "/weight") as file:
        limits = len(file["/power/limit_redshift"]) if "/power/limit_redshift" in file else 0
        figure, shown = panels(6 + limits, COLUMNS, 1.95, axes)
        draw_histories([shown[0], shown[1], shown[2]], file)
        draw_optical_depth(shown[3], file)
        draw_luminosity_functions(shown[4], file)
        draw_power_history(shown[5], file)
        for index in range(limits):
            draw_limits(shown[6 + index], file, index)
        handles = [Patch(color=COLOURS[0], alpha=0.45, linewidth=0, label="68% and 95%")]
        if "/weight_without_limits" in file:
            handles.append(Line2D([], [], label="95% without the limits on the power", **WITHOUT))
    handles.append(Line2D([], [], marker="o", label="measurements", **MEASURED))
    handles.append(Line2D([], [], marker="v", label="upper limits", **MEASURED))
    if axes is None:
        add_legend(shown[0], handles)
    return figure
