"""The report's sections on the fiducial model: its pipeline, its spectra and their cosmic variance."""

from pathlib import Path

import numpy as np
from plotting import inputs, plots, style
from report_page import Page, Row, rows_of

STAGES = {
    "signal_nowedge": "signal, all modes",
    "signal_wedge": "signal, outside the wedge",
    "observed_nowedge": "with noise, all modes",
    "observed": "with noise, outside the wedge",
}
EXTREME = 0.1  # the share of the realisations that count as high in power, and as low
FAINT = 1e-3  # mK^2; a chunk with less signal, as after reionisation, counts as having none
TAIL = 2.5  # standard deviations of the initial density
PAPERS_CHUNKS = 5.9, 6.7  # the redshifts of the two that it finds anti-correlated


class Ensemble:
    def __init__(self, folder: Path) -> None:
        with inputs.open_datasets(folder / "ensemble.h5", "/spectra", "/bins") as file:
            self.done = file["done"][:] != 0
            self.spectra = {stage: file["spectra"][stage][:] for stage in STAGES}
            self.names, self.z, self.k = file.column_names("data"), file["bins/z"][:], file["bins/k_low"][:]
            self.k_high = file["bins/k_high"][:]
            self.neutral, self.snapshots = file["neutral_fraction"][:], file["history/redshift"][:]
            self.histogram, self.contrast = file["initial_histogram"][:], file["initial_contrast"][:]
        with inputs.open_datasets(folder / "fiducial.h5", "/spectra") as file:
            self.model_row, self.data_row = file.attrs["model_row"], file.attrs["data_row"]
            self.model_chi_square = file["signal_chi_square"][self.model_row]
            self.data_chi_square = file["chi_square"][self.data_row]
            self.correlations = {stage: file["spectra"][stage]["correlation"][:] for stage in STAGES}

    def chunks_near(self, z: float) -> list[float]:
        """The redshifts of all the chunks: first those that hold signal, and among them the nearest to z."""
        signal = np.median(self.spectra["signal_nowedge"][self.done], axis=0)
        return sorted(np.unique(self.z), key=lambda at: (signal[self.z == at].mean() < FAINT, abs(at - z)))


def pipeline(page: Page, folder: Path) -> None:
    page.section("1. The pipeline", "One realisation after mean removal, thermal noise and the wedge cut.")
    page.figure(
        "pipeline", plots.lightcone(folder / "ensemble.h5.lightcones" / "row_0.h5", folder / "cube.h5")
    )
    with inputs.open_datasets(folder / "cube.h5", "/lightcone/observed") as file:
        cube = file["lightcone"]
        scatter = {  # of each slice, a plane at a time
            f"rms_{stage}_mk": np.sqrt(np.mean([np.mean(plane**2, 0, "f8") for plane in cube[stage]], 0))
            for stage in ("signal", "noisy", "observed")
        }
        page.numbers("pipeline", rows_of({"z": cube["redshift"][:], **scatter}))


def spectra(page: Page, ensemble: Ensemble) -> None:
    page.section(
        "2. The fiducial spectra",
        f"The mean and the central 68% of {ensemble.done.sum():,} realisations, outside the wedge. The model "
        "seed's signal is the closest to the mean, and the data seed gives the mock observation. The table "
        "has their distances from the mean. A triangle marks a signal too faint for the axis.",
    )
    columns = {
        "bin": np.array(ensemble.names),
        "z": ensemble.z,
        "k_low": ensemble.k,
        "k_high": ensemble.k_high,
    }
    edges = np.unique(ensemble.k)
    figure, axes = style.panels(len(edges), 4, 1.9, sharex=True, sharey=True)
    for stage, label, seed, row, colour in (
        ("signal_wedge", "signal", "model", ensemble.model_row, style.COLOURS[0]),
        ("observed", "signal and noise", "data", ensemble.data_row, style.COLOURS[1]),
    ):
        power = ensemble.spectra[stage]
        mean, (low, high) = (
            power[ensemble.done].mean(axis=0),
            np.quantile(power[ensemble.done], [0.16, 0.84], 0),
        )
        columns |= {
            f"{stage}_mean": mean,
            f"{stage}_16": low,
            f"{stage}_84": high,
            f"{seed}_seed": power[row],
        }
        for axis, edge in zip(axes, edges, strict=True):
            bins = ensemble.k == edge
            z, band = ensemble.z[bins], np.maximum([low[bins], high[bins]], FAINT)
            style.draw_above_floor(
                axis, z, mean[bins], FAINT, color=colour, marker="", linewidth=0.8, label=label
            )
            axis.fill_between(z, *band, where=mean[bins] >= FAINT, color=colour, alpha=0.3, linewidth=0)
            style.draw_above_floor(
                axis, z, power[row, bins], FAINT, color=colour, ls="", label=f"{seed} seed"
            )
            style.label_spectrum(axis, edge, ensemble.k_high[bins][0])
    for axis in axes[::4]:
        axis.set_ylabel(style.POWER_LABEL)
    style.add_legend(axes[0])
    page.figure("spectra", figure)
    page.numbers("spectra", rows_of(columns))
    page.table(
        "seeds",
        [
            {"seed": seed, "row": row, "chi_square": chi_square, "bins": len(ensemble.z)}
            for seed, row, chi_square in (
                ("model", ensemble.model_row, ensemble.model_chi_square),
                ("data", ensemble.data_row, ensemble.data_chi_square),
            )
        ],
    )


def rms(values: np.ndarray) -> float:
    return np.sqrt(np.mean(values**2)) if values.size else np.nan


def correlations(page: Page, ensemble: Ensemble) -> None:
    page.section(
        "3. Correlations between the bins",
        "Each block is a chunk of the lightcone, with k rising within it. The table gives the rms of the "
        "correlations off the diagonal, and that which chance alone would give. Then comes the mean "
        "correlation between two chunks: of those that hold signal, the nearest to z = 5.9 and 6.7. "
        "A bin that never varies counts as uncorrelated.",
    )
    figure, axes = style.panels(len(STAGES), 4, 1.9, sharey=True)
    chunks, starts, sizes = np.unique(ensemble.z, return_index=True, return_counts=True)
    pair = ensemble.chunks_near(np.mean(PAPERS_CHUNKS))[:2]
    late, apart = np.outer(ensemble.z < 10, ensemble.z < 10), ~np.eye(len(ensemble.z), dtype=bool)
    summary: list[Row] = []
    for axis, (stage, matrix) in zip(axes, ensemble.correlations.items(), strict=True):
        image = axis.imshow(matrix, "RdBu_r", origin="lower", vmin=-1, vmax=1, interpolation="nearest")
        for side in axis.xaxis, axis.yaxis:
            side.set_ticks((starts + (sizes - 1) / 2)[::2], [f"{z:.1f}" for z in chunks[::2]])
        axis.set(title=STAGES[stage].replace(", ", ",\n"), xlabel="redshift")
        axis.tick_params("x", rotation=90)
        summary.append(
            {
                "stage": STAGES[stage],
                "rms_below_z_10": rms(matrix[apart & late]),
                "rms_elsewhere": rms(matrix[apart & ~late]),
                "rms_by_chance": (ensemble.done.sum() - 1) ** -0.5,
                "z_first": min(pair),
                "z_second": max(pair),
                "mean_between_them": matrix[np.ix_(ensemble.z == min(pair), ensemble.z == max(pair))].mean(),
            }
        )
    axes[0].set_ylabel("redshift")
    figure.colorbar(image, axes[-1].inset_axes((1.05, 0, 0.06, 1)), label="correlation", ticks=[-1, 0, 1])
    page.figure("correlations", figure)
    page.table("correlations", summary)
    for stage, matrix in ensemble.correlations.items():
        page.numbers(f"correlation.{stage}", rows_of(dict(zip(ensemble.names, matrix, strict=True))))


def crossing(ensemble: Ensemble, neutral: float) -> np.ndarray:
    """The redshift at which each realisation is this neutral. Snapshots run from high redshift to low."""
    return np.array(
        [np.interp(-neutral, -history, ensemble.snapshots, right=np.nan) for history in ensemble.neutral]
    )


def mean_and_error(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return values.mean(axis=0), values.std(axis=0, ddof=1) / np.sqrt(len(values))


def draw_extremes(page: Page, ensemble: Ensemble, groups: dict[str, np.ndarray], k: float) -> None:
    """The bands are the standard errors of the groups' means."""
    bins = ensemble.k == k
    figure, (power, history, density) = style.panels(3, 3, 1.8)
    for name, axis, x, values, least in (
        ("power", power, ensemble.z[bins], ensemble.spectra["signal_nowedge"][:, bins], FAINT),
        ("neutral_fraction", history, ensemble.snapshots, ensemble.neutral, -1),
        ("initial_density", density, ensemble.contrast, ensemble.histogram, 1e-4),
    ):
        usual = values[ensemble.done].mean(axis=0)
        columns = {"contrast" if axis is density else "z": x, "all": usual}
        seen = (usual > least) & (usual < 0.98 if axis is history else True)
        unit = 1 if axis is history else usual[seen] / 100
        for (group, members), line in zip(groups.items(), style.lines_of(list(groups)), strict=True):
            mean, error = columns[group], columns[f"{group}_error"] = mean_and_error(values[members])
            shift, error = (mean - usual)[seen] / unit, error[seen] / unit
            axis.plot(x[seen], shift, label=f"{group} power", linewidth=1.2, **line)
            axis.fill_between(x[seen], shift - error, shift + error, color=line["color"], alpha=0.25, lw=0)
        axis.axhline(0, color="0.5", linewidth=0.5)
        page.numbers(f"extremes.{name}", rows_of(columns))
    power.set(xlabel="redshift", ylabel="excess power [%]", title=style.k_title(k, ensemble.k_high[bins][0]))
    history.set(xlabel="redshift", ylabel="excess neutral fraction")
    density.set(xlabel=r"initial $\delta$, scaled to $z = 0$", ylabel="excess of cells [%]")
    style.add_legend(power)
    page.figure("extremes", figure)


def extremes(page: Page, ensemble: Ensemble) -> None:
    z = ensemble.chunks_near(PAPERS_CHUNKS[1])[0]
    page.section(
        "4. Realisations of high and low power",
        f"The {EXTREME:.0%} with the most and the least signal at z = {z:.1f}, against the mean of all. The "
        f"tails are the shares of the cells whose initial density is beyond {TAIL} standard deviations. "
        "Bands and errors are standard errors.",
    )
    rows = np.flatnonzero(ensemble.done)
    rows = rows[np.argsort(ensemble.spectra["signal_nowedge"][rows][:, ensemble.z == z].mean(axis=1))]
    count = max(2, round(EXTREME * len(rows)))
    groups = {"high": rows[-count:], "low": rows[:count]}
    draw_extremes(page, ensemble, groups, ensemble.k[ensemble.z == z].min())

    sigmas = ensemble.contrast / np.sqrt(ensemble.histogram[rows].mean(axis=0) @ ensemble.contrast**2)
    measures = {
        "midpoint of reionisation, z": crossing(ensemble, 0.5),
        "from 75% to 25% neutral, in z": crossing(ensemble, 0.75) - crossing(ensemble, 0.25),
        "from 25% to 5% neutral, in z": crossing(ensemble, 0.25) - crossing(ensemble, 0.05),
        f"share of the cells above {TAIL} sigma": ensemble.histogram[:, sigmas > TAIL].sum(axis=1),
        f"share of the cells below -{TAIL} sigma": ensemble.histogram[:, sigmas < -TAIL].sum(axis=1),
    }
    summary: list[Row] = []
    for name, values in measures.items():
        (high, low), errors = zip(*(mean_and_error(values[group]) for group in groups.values()), strict=True)
        difference = {"difference": high - low, "error": np.hypot(*errors)}
        summary.append({"measure": name, "z_of_power": z, "high": high, "low": low, **difference})
    page.table("extremes", summary)


def add_sections(page: Page, folder: Path) -> None:
    pipeline(page, folder)
    ensemble = Ensemble(folder)
    for section in spectra, correlations, extremes:
        section(page, ensemble)
