"""What each correction does to the fiducial model, and a check of the velocity gradient against 21cmFAST.

The figure and the peer's lightcone, which takes two minutes, are kept under conventions/ beside the program.
"""

from pathlib import Path

import h5py
import numpy as np
from agreement import case, save_figure, simulate
from lightcone import peer_lightcone
from matplotlib.figure import Figure
from meter import timed

BOX = case(128, 1.5, 1)
PLAIN = {"physics.conserve_photons": "no", "physics.lya_heating": "no"}
# From one convention to the other, a correction at a time. Each has its colour and its line.
STEPS: dict[str, tuple[dict[str, str], str, str]] = {
    "21cmfast3": ({"physics.conventions": "21cmfast3"}, "#D55E00", "-"),
    "+ gradient once, and other corrections": (PLAIN, "#E69F00", "--"),
    "+ photons conserved": ({"physics.lya_heating": "no"}, "#009E73", ":"),
    "+ Lyman-alpha heating = corrected": ({}, "#0072B2", "-"),
}
COSINES = {"all": (0.0, 1.0), "along": (0.9, 1.0)}  # to the line of sight


def power(path: Path) -> dict[str, np.ndarray]:
    """Delta^2 [mK^2] at k = 0.2 to 0.4/Mpc by range of cosines, and "z", in overlapping cubes."""
    with h5py.File(path) as file:
        redshift, cone = file["lightcone/redshift"][:], file["lightcone/brightness_temp"]
        cell = file.attrs["box.length"] / len(cone)
        slices = len(cone)
        across, along = (
            2 * np.pi * f(n, cell) for f, n in ((np.fft.fftfreq, len(cone)), (np.fft.rfftfreq, slices))
        )
        k_across = np.hypot(across[:, None, None], across[:, None])
        k = np.hypot(k_across, along)
        in_band = (k > 0.2) & (k < 0.4) & (k_across > 0) & (along > 0)
        cosine = (along / np.maximum(k, 0.2))[in_band]
        starts = [start for start in range(0, len(redshift) - slices, slices // 2) if redshift[start] < 24]
        modes = np.array([np.fft.rfftn(cone[:, :, start : start + slices])[in_band] for start in starts])
        each = k[in_band] ** 3 * abs(modes) ** 2 * cell**3 / (2 * np.pi**2 * len(cone) ** 2 * slices)
    spectra = {
        name: each[:, (low <= cosine) & (cosine <= high)].mean(axis=1)
        for name, (low, high) in COSINES.items()
    }
    return spectra | {"z": redshift[np.add(starts, slices // 2)]}


def observed(program: Path, cone: Path) -> np.ndarray:
    timed(program, "observe", cone, "-o", cone.with_suffix(".csv"), "--overwrite", "--quiet")
    return np.genfromtxt(cone.with_suffix(".csv"), delimiter=",", names=True)


def print_excess(theirs: np.ndarray, ours: np.ndarray) -> None:
    print("power under 21cmfast3 over that under corrected, in the default telescope's bins")
    print("     z  outside the wedge, by rising k   with no wedge")
    for z in np.unique(ours["z"]):
        ratios = ((theirs[name] / ours[name])[ours["z"] == z] for name in ("signal_wedge", "signal_nowedge"))
        print(f"{z:6.1f}", *("".join(f"{ratio:6.2f}" for ratio in row).ljust(32) for row in ratios))


def compare(program: Path, work: Path, picture: Path) -> None:
    figure = Figure(figsize=(9, 6.2), layout="constrained")
    (neutral, brightness), (everywhere, along) = figure.subplots(2, 2)
    tables = []
    for label, (physics, colour, line) in STEPS.items():
        path = simulate(program, work / "cone.h5", BOX | physics | {"simulate.full_histories": "yes"})
        if line == "-":
            tables.append(observed(program, path))
        style = {"color": colour, "linestyle": line, "linewidth": 3 if line == ":" else 1.5}
        with h5py.File(path) as file:
            history = {name: values[:] for name, values in file["history"].items()}
        neutral.plot(history["redshift"], history["neutral_fraction"], label=label, **style)
        brightness.plot(history["redshift"], history["brightness_temp"], **style)
        midpoint = np.interp(0.5, history["neutral_fraction"][::-1], history["redshift"][::-1])
        print(
            f"{label:42} half ionised at z = {midpoint:.2f}, trough {history['brightness_temp'].min():.0f} mK"
        )
        spectra = power(path)
        everywhere.semilogy(spectra["z"], spectra["all"], **style)
        along.semilogy(spectra["z"], spectra["along"], **style)
    print_excess(*tables)
    neutral.set(xlabel="redshift", ylabel="mean neutral fraction", xlim=(5, 13), xticks=range(5, 14))
    figure.legend(loc="upper center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False, fontsize="small")
    figure.suptitle(" ")  # room for the legend
    against_z = {"xlabel": "redshift", "xlim": (5, 22), "xticks": range(6, 23, 2)}
    brightness.set(ylabel="mean brightness [mK]", **against_z)
    for axes, title in (everywhere, "all modes"), (along, r"near the line of sight, $\mu > 0.9$"):
        axes.set(ylabel=r"$\Delta^2$ at $k$ = 0.2 to 0.4/Mpc [mK$^2$]", ylim=(0.01, 3000), **against_z)
        axes.text(0.03, 0.92, title, transform=axes.transAxes)
    save_figure(figure, picture)


def gradient_counts(cone: Path, gas: Path) -> dict[float, float]:
    """By redshift, n in T_b = T_rest (1 - n ds/dr), fitted to the modes below 0.25/Mpc in each box's length.

    T_rest is the brightness that the second file's gas would have at rest, and s its velocity over aH.
    """
    with h5py.File(cone) as seen, h5py.File(gas) as file:
        brightness = seen["lightcone/brightness_temp"][:]
        of = {name: values[:] for name, values in file["lightcone"].items()}
        omega_m, omega_b, h = (file.attrs[f"cosmology.{name}"] for name in ("omega_m", "omega_b", "h"))
        cells, cell = len(brightness), file.attrs["box.length"] / len(brightness)
    z = of["redshift"]
    depth = 0.027 * omega_b * h**2 / 0.023 * np.sqrt(0.015 / (omega_m * h**2)) * (1 + z) ** 1.5
    tau = depth * of["neutral_fraction"] * (1 + of["density"]) / of["spin_temp"]
    at_rest = -1000 * np.expm1(-tau) * (of["spin_temp"] / (1 + z) - 2.728)
    shift = of["velocity"] * (1 + z) / (100 * h * np.sqrt(omega_m * (1 + z) ** 3 + 1 - omega_m))
    k = np.array(np.meshgrid(*[2 * np.pi * np.fft.fftfreq(cells, cell)] * 3, indexing="ij"))
    counts = {}
    for start in range(0, len(z) - cells, cells):
        part = np.s_[:, :, start : start + cells]
        mean = at_rest[part].mean(axis=(0, 1))
        if abs(mean).min() > 5:  # [mK]
            change = np.fft.fftn((brightness[part] - at_rest[part]) / mean)
            gradient = 1j * k[2] * np.fft.fftn(shift[part]) * (np.linalg.norm(k, axis=0) < 0.25)
            counts[z[start + cells // 2]] = -np.vdot(gradient, change).real / np.vdot(gradient, gradient).real
    return counts


def check_gradient(program: Path, work: Path, python: Path, peer: Path) -> None:
    """With its sub-cell shifts off, 21cmFAST counts the gradient once. Its gas is that of 21cmfast3."""
    settings = case(40, 3, 5)
    if not peer.exists():
        peer_lightcone(python, peer, settings | {"subcell_shifts": 0})
    more = {"box.initial_density": peer, "simulate.fields": "all"}
    corrected, repeated = (
        simulate(program, work / f"{name}.h5", {**settings, **more, "physics.conventions": name})
        for name in ("corrected", "21cmfast3")
    )
    print("how many times the velocity gradient counts, from z = 9 to 16: the median, and the range")
    for name, cone, gas in [
        ("21cmFAST without shifts", peer, repeated),
        ("corrected", corrected, corrected),
        ("21cmfast3", repeated, repeated),
    ]:
        counts = [n for z, n in gradient_counts(cone, gas).items() if 9 < z < 16]
        print(f"{name:24}{np.median(counts):6.2f}{min(counts):8.2f} to {max(counts):.2f}")


def run(program: Path, work: Path, python: Path) -> None:
    kept = program.parent / "conventions"
    kept.mkdir(exist_ok=True)
    check_gradient(program, work, python, kept / "peer.h5")
    compare(program, work, kept / "conventions.png")
