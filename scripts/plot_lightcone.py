#!/usr/bin/env python3
"""A plane through a lightcone at each stage of observation."""

import argparse
from pathlib import Path

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import AsinhNorm, LinearSegmentedColormap, Normalize, TwoSlopeNorm
from matplotlib.figure import Figure
from plotting import InputError, open_hdf5, run

# Absorption runs from black through red to yellow, and emission from black to blue.
BRIGHTNESS = LinearSegmentedColormap.from_list(
    "brightness",
    [(0, "#fffbe0"), (0.15, "#ffc233"), (0.33, "#c8281e"), (0.5, "black"), (0.75, "#1f5fd6"), (1, "#a8f0ff")],
)
REDSHIFTS = np.array([5, 6, 7, 8, 9, 10, 12, 14, 16, 20, 25, 30, 35])


def smooth_plane(cube: h5py.File, stage: str, mpc: float) -> np.ndarray:
    """The first plane, under a Gaussian of this full width at half maximum.

    At full resolution, the noise of the few long baselines would hide everything else.
    """
    values = cube["lightcone"][stage]
    cells = len(values)
    sigma = max(mpc * cells / cube.attrs["box_mpc"] / 2.355, 1e-3)
    reach = int(3 * sigma)
    offsets = np.arange(-reach, reach + 1)
    weights = np.exp(-0.5 * (offsets / sigma) ** 2)
    plane = np.average([values[x % cells] for x in offsets], axis=0, weights=weights)
    plane = np.average([np.roll(plane, y, axis=0) for y in offsets], axis=0, weights=weights)
    lines = plane.reshape(-1, cube.attrs["chunk_slices"])
    margins = [(0, 0), (reach, reach)]  # the wedge is cut from each chunk as if it were periodic
    lines = np.pad(lines, margins, "wrap") if stage == "observed" else np.pad(lines, margins, "reflect")
    return np.array([np.convolve(line, weights / weights.sum(), "valid") for line in lines]).reshape(
        cells, -1
    )


def show(axis: Axes, title: str, plane: np.ndarray, extent: tuple, norm: Normalize) -> None:
    diverging = isinstance(norm, AsinhNorm)
    colours = "RdBu" if diverging else BRIGHTNESS
    image = axis.imshow(plane, origin="lower", aspect="auto", extent=extent, cmap=colours, norm=norm)
    ticks = [-100, -10, 0, 10, 100] if diverging else [-200, -100, 0, 15, 30]
    bar = axis.figure.colorbar(image, ax=axis, pad=0.008, aspect=9, ticks=ticks, format="%g", label="mK")
    bar.minorticks_off()
    axis.set_title(title, loc="left", pad=3)
    axis.set_ylabel("Mpc")


def draw(args: argparse.Namespace) -> Figure:
    with open_hdf5(args.cone, "/lightcone/brightness_temp", "/lightcone/redshift") as file:
        brightness, redshift = file["lightcone/brightness_temp"][0], file["lightcone/redshift"][:]
        box = file.attrs["box_mpc"]
    first, end, stages = 0, len(redshift), {}
    if args.cube:
        with open_hdf5(args.cube, "/lightcone/signal", "/lightcone/noisy", "/lightcone/observed") as file:
            first = file.attrs["first_slice"]
            end = first + len(file["lightcone/redshift"])
            if not np.array_equal(file["lightcone/redshift"], redshift[first:end]):
                raise InputError(f"{args.cube}: was not made from {args.cone}")
            for stage, title, mpc in (
                ("signal", "Without its mean, as the array images it", args.smooth),
                ("noisy", f"With the thermal noise of {file.attrs['telescope.hours']:g} hours", args.smooth),
                ("observed", "Without the foreground wedge", args.smooth / 2),  # which keeps only fine detail
            ):
                stages[f"{title}; smoothed over {mpc:g} Mpc"] = smooth_plane(file, stage, mpc)

    figure = Figure(figsize=(11, 0.45 + 1.25 * (1 + len(stages))), layout="constrained")
    axes = figure.subplots(1 + len(stages), squeeze=False, sharex=True)[:, 0]
    extent = (first, end, 0, box)
    show(axes[0], "21-cm brightness temperature", brightness[:, first:end], extent, TwoSlopeNorm(0, -200, 35))
    for axis, (title, plane) in zip(axes[1:], stages.items(), strict=True):
        show(axis, title, plane, extent, AsinhNorm(5, -100, 100))
    ticks = REDSHIFTS[(redshift[first] <= REDSHIFTS) & (redshift[end - 1] >= REDSHIFTS)]
    axes[-1].set_xticks(np.interp(ticks, redshift, np.arange(len(redshift))), ticks)
    axes[-1].set_xlabel("redshift")
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cone", type=Path, help="from dawn21 simulate")
    parser.add_argument("cube", type=Path, nargs="?", help="from dawn21 observe CONE.h5 -o CUBE.h5")
    parser.add_argument("--smooth", type=float, default=10, help="of the cube, in Mpc (default 10)")
    run(parser, draw)
