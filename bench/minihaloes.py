"""The figure of the published model with minihaloes. It is left beside the program, as PNG and PDF."""

from collections.abc import Mapping
from pathlib import Path

import h5py
import numpy as np
from agreement import save_figure, simulate
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# The atomic-cooling galaxies of jobs/minihaloes.ini. Its minihaloes have the default parameters.
GALAXIES = {"astro.f_star10": -1.25, "astro.f_esc10": -1.35, "astro.alpha_esc": -0.3, "astro.l_x": 40.5}
PUBLISHED = GALAXIES | {"physics.minihaloes": "yes", "astro.m_turn": 7}
HISTORIES: dict[str, tuple[Mapping[str, object], str, str]] = {
    "with minihaloes": (PUBLISHED, "#0072B2", "-"),
    "without their stars": (PUBLISHED | {"astro.f_star7": -30}, "0.4", ":"),
    "with minihaloes, 21cmfast3": (
        GALAXIES | {"physics.minihaloes": "yes", "physics.conventions": "21cmfast3"},
        "#D55E00",
        "--",
    ),
}
CELLS, LENGTH = 128, 1600  # a box with many modes in each acoustic peak
DAWN, DEPTH = 10.5, 48  # the near end of the chunk, and its slices


def draw_power(axes: Axes, path: Path, **style: str) -> tuple[float, float]:
    """Returns the chunk's redshifts."""
    with h5py.File(path) as file:
        redshift = file["lightcone/redshift"][:]
        first = np.searchsorted(redshift, DAWN)
        cube = file["lightcone/brightness_temp"][:, :, first : first + DEPTH].astype(float)
    cell, taper = LENGTH / CELLS, np.hanning(DEPTH)
    modes = np.fft.fftn((cube - cube.mean(axis=(0, 1))) * taper / np.sqrt(np.mean(taper**2)))
    k = np.linalg.norm(
        np.meshgrid(*(2 * np.pi * np.fft.fftfreq(n, cell) for n in cube.shape), indexing="ij"), axis=0
    )
    edges = np.arange(0.012, 0.165, 0.005)
    power = k**3 * abs(modes) ** 2 * cell**3 / (2 * np.pi**2 * cube.size)
    axes.plot(
        (edges[1:] + edges[:-1]) / 2,
        np.histogram(k, edges, weights=power)[0] / np.histogram(k, edges)[0],
        **style,
    )
    return redshift[first], redshift[first + DEPTH - 1]


def run(program: Path, work: Path, python: Path) -> None:
    figure = Figure(figsize=(9, 3.3), layout="constrained")
    brightness, neutral, power = figure.subplots(1, 3)
    small = {"box.cells": 64, "box.length": 300, "simulate.full_histories": "yes"}
    for label, (settings, colour, line) in HISTORIES.items():
        with h5py.File(simulate(program, work / "cone.h5", {**small, **settings})) as file:
            for axes, name in (brightness, "brightness_temp"), (neutral, "neutral_fraction"):
                axes.plot(
                    file["history/redshift"][:], file["history"][name][:], line, color=colour, label=label
                )
    for streaming, colour in ("field", "#0072B2"), ("mean", "0.4"):
        large = {
            "box.cells": CELLS,
            "box.length": LENGTH,
            "physics.streaming": streaming,
            "astro.f_star7": -2,
        }
        path = simulate(program, work / "cone.h5", PUBLISHED | large)
        near, far = draw_power(power, path, color=colour, label=f"streaming = {streaming}")
    brightness.set(xlabel="redshift", ylabel="mean brightness [mK]", xlim=(5, 30))
    neutral.set(xlabel="redshift", ylabel="mean neutral fraction", xlim=(5, 18), ylim=(0, 1.02))
    figure.legend(handles=neutral.lines, loc="upper left", ncols=3, frameon=False, borderaxespad=0.2)
    figure.suptitle(" ")  # room for the legend
    power.set(
        xlabel="$k$ [Mpc$^{-1}$]", ylabel=r"$\Delta^2$ [mK$^2$]", ylim=(0, None), xticks=[0.05, 0.1, 0.15]
    )
    power.legend(
        frameon=False, loc="lower right", title=f"$z$ = {near:.1f} to {far:.1f}\n$f_{{\\star,7}} = 0.01$"
    )
    save_figure(figure, program.parent / "minihaloes.png")
