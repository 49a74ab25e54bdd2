"""dawn21 against 21cmFAST 3.3.1 from the same initial fields.

The peer's lightcones take 45 minutes, so they are kept under agreement/ beside the program, with the figure.
"""

from collections.abc import Mapping
from pathlib import Path

import h5py
import numpy as np
from cone_power import FLOOR, K_EDGES, chunk_power, chunks, power_errors
from lightcone import peer_lightcone
from matplotlib import rc_context
from matplotlib.figure import Figure
from meter import measure

GALAXIES = ["astro.f_star10", "astro.f_esc10", "astro.m_turn", "astro.e0", "astro.l_x"]


def case(cells: int, cell: float, seed: int, *galaxies: float) -> dict[str, float]:
    box = {"box.cells": cells, "box.length": cells * cell, "astro.r_bubble_max": min(50, cells * cell / 3)}
    return box | {"campaign.seed": seed} | dict(zip(GALAXIES, galaxies, strict=False))


CASES = {
    "fiducial": case(32, 1.5, 11),
    "hot": case(100, 1.5, 31, -1.0, -1.4, 9.3, 0.2, 42),
    "cold": case(100, 1.5, 32, -1.5, -0.9, 8.1, 1.5, 38),
    "ionised-by-xrays": case(27, 2, 41, -0.7, -2.0, 8.3, 0.1, 42),
    "fine-cells": case(40, 0.9, 44, -0.6, -0.6, 9.9, 0.3, 41),
    "other-universe": case(32, 1.5, 42)
    | {"cosmology.omega_m": 0.28, "cosmology.omega_b": 0.044, "cosmology.h": 0.72, "cosmology.n_s": 0.95}
    | {"cosmology.sigma_8": 0.87, "astro.alpha_star": 0.3, "astro.alpha_esc": -0.1, "astro.t_star": 0.8},
    "longer-steps": case(32, 1.5, 43)
    | {"physics.snapshot_step": 1.04, "physics.shells": 24, "physics.radius_step": 1.2},
}
DRAWN = {"fiducial": "#009E73", "hot": "#D55E00", "cold": "#0072B2"}
K_BIN = 1


def simulate(program: Path, path: Path, settings: Mapping[str, object]) -> Path:
    measure(program, 1, ["simulate", "-o", str(path), "--overwrite"], settings)
    return path


def summary(
    path: Path, settings: Mapping[str, float]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The chunks' redshifts and power, and the snapshots' redshifts and neutral fraction."""
    cell = settings["box.length"] / settings["box.cells"]
    with h5py.File(path) as file:
        redshift = file["lightcone/redshift"][:]
        return (
            np.array([redshift[chunk].mean() for chunk in chunks(len(redshift), cell)[:12]]),
            chunk_power(file["lightcone/brightness_temp"][:], cell),
            file["history/redshift"][:],
            file["history/neutral_fraction"][:],
        )


def save_figure(figure: Figure, picture: Path) -> None:
    """With a PDF file beside it, in the TrueType fonts that journals ask for."""
    figure.savefig(picture, dpi=100)
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(picture.with_suffix(".pdf"))


def run(program: Path, work: Path, python: Path) -> None:
    kept = program.parent / "agreement"
    kept.mkdir(exist_ok=True)
    figure = Figure(figsize=(9, 4.6), layout="constrained")
    (spectra, histories), (misses, gaps) = figure.subplots(2, 2, sharex="col", height_ratios=[2, 1])
    print("case              power error: median  90th percentile  worst error in x_HI")
    for name, settings in CASES.items():
        peer = kept / f"{name}.h5"
        if not peer.exists():
            peer_lightcone(python, peer, settings)
        ours = simulate(
            program,
            work / "cone.h5",
            {**settings, "physics.conventions": "21cmfast3", "box.initial_density": peer},
        )
        (z, power, z_history, neutral), (_, expected, _, neutral_expected) = (
            summary(path, settings) for path in (ours, peer)
        )
        errors, gap = power_errors(power, expected), neutral - neutral_expected
        print(
            f"{name:18}{np.median(errors):19.2%}{np.percentile(errors, 90):17.2%}{np.abs(gap).max():21.4f}",
            flush=True,
        )
        if colour := DRAWN.get(name):
            lit = expected[:, K_BIN] > FLOOR / 10
            spectra.semilogy(
                z[lit], expected[lit, K_BIN], color=colour, label=f"{name}, {settings['box.length']:.0f} Mpc"
            )
            spectra.plot(z[lit], power[lit, K_BIN], "o", color=colour, markersize=4)
            misses.plot(z, 100 * ((power - expected) / (expected + FLOOR))[:, K_BIN], color=colour)
            histories.plot(z_history, neutral_expected, color=colour)
            histories.plot(z_history[::2], neutral[::2], "o", color=colour, markersize=3)
            gaps.plot(z_history, gap, color=colour)
    spectra.set(ylabel=rf"$\Delta^2$ at $k$ = {K_EDGES[K_BIN]} to {K_EDGES[K_BIN + 1]}/Mpc [mK$^2$]")
    spectra.legend(frameon=False)
    histories.set(ylabel="mean neutral fraction", xlim=(5, 14))
    misses.set(xlabel="redshift", ylabel="difference [%]")
    gaps.set(xlabel="redshift", ylabel="difference")
    figure.suptitle("21cmFAST 3.3.1 (lines) and dawn21 (points), from the same initial fields")
    save_figure(figure, kept / "agreement.png")
