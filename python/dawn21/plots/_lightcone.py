from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import AsinhNorm, LinearSegmentedColormap, Normalize, TwoSlopeNorm
from matplotlib.figure import Figure

from ..errors import InputError
from .inputs import Datasets, FilePath, describe, open_datasets
from .style import panels, plain_numbers

# Absorption runs from black through red to yellow, and emission from black to blue.
BRIGHTNESS = LinearSegmentedColormap.from_list(
    "brightness",
    [(0, "#fffbe0"), (0.15, "#ffc233"), (0.33, "#c8281e"), (0.5, "black"), (0.75, "#1f5fd6"), (1, "#a8f0ff")],
)
BRIGHTNESS_TICKS = [-200, -100, 0, 30]
REDSHIFTS = np.array([5, 6, 7, 8, 9, 10, 12, 14, 16, 20, 25, 30, 35])


def brightness_scale() -> Normalize:
    return TwoSlopeNorm(0, -200, 35)


def mark_redshifts(axis: Axes, redshift: np.ndarray, first: int, end: int) -> None:
    """On an axis that counts slices, from `first` to `end`."""
    marks = REDSHIFTS[(redshift[first] <= REDSHIFTS) & (redshift[end - 1] >= REDSHIFTS)]
    axis.set_xticks(np.interp(marks, redshift, np.arange(len(redshift))), marks)


def gaussian(width: float) -> tuple[np.ndarray, np.ndarray]:
    """Offsets and their weights, for a full width at half maximum in cells."""
    sigma = max(width / 2.355, 1e-3)
    offsets = np.arange(-int(3 * sigma), int(3 * sigma) + 1)
    weights = np.exp(-0.5 * (offsets / sigma) ** 2)
    return offsets, weights / weights.sum()


def smooth_plane(cube: Datasets, stage: str, across: float, along: float) -> np.ndarray:
    """The first plane, smoothed over so many Mpc across the sky and along the line of sight.

    At full resolution, the noise of the few long baselines would hide everything else.
    """
    values = cube[f"/lightcone/{stage}"]
    cells = len(values)
    offsets, weights = gaussian(across * cells / cube.attrs["box_mpc"])
    plane = np.average([values[x % cells] for x in offsets], axis=0, weights=weights)
    plane = np.average([np.roll(plane, y, axis=0) for y in offsets], axis=0, weights=weights)
    offsets, weights = gaussian(along * cells / cube.attrs["box_mpc"])
    lines = plane.reshape(-1, int(cube.attrs["chunk_slices"]))
    margins = [(0, 0), (offsets[-1], offsets[-1])]  # the wedge is cut from each chunk as if it were periodic
    lines = np.pad(lines, margins, "wrap") if stage == "observed" else np.pad(lines, margins, "reflect")
    return np.array([np.convolve(line, weights, "valid") for line in lines]).reshape(cells, -1)


def observed_planes(cube: Datasets, smooth: float) -> list[tuple[str, np.ndarray, Normalize, list[Any]]]:
    """Each with its title, its colour scale and that scale's ticks."""
    wide = AsinhNorm(5, -100, 100), [-100, -10, 0, 10, 100]
    outside = smooth_plane(cube, "observed", 3 * smooth, 2 * smooth)  # finer modes are mostly noise
    reach = float(f"{np.percentile(abs(outside), 98):.1g}") or 1
    hours = cube.attrs["telescope.hours"]
    return [
        (
            f"Without its mean, as the array images it; smoothed over {smooth:g} Mpc",
            smooth_plane(cube, "signal", smooth, smooth),
            *wide,
        ),
        (f"With the thermal noise of {hours:g} hours", smooth_plane(cube, "noisy", smooth, smooth), *wide),
        (
            f"Only the modes outside the foreground wedge; smoothed over {3 * smooth:g} Mpc across "
            f"and {2 * smooth:g} Mpc in depth",
            outside,
            Normalize(-reach, reach),
            [-reach, 0, reach],
        ),
    ]


def lightcone(
    cone: FilePath | Datasets,
    cube: FilePath | Datasets | None = None,
    *,
    smooth: float = 10,
    label: str = "21-cm brightness temperature",
    axes: Axes | Sequence[Axes] | np.ndarray | None = None,
) -> Figure:
    """A plane through a lightcone. With its cube of images, three more panels show how it is observed.

    `smooth` is the images' resolution in Mpc, as a full width at half maximum.
    """
    with open_datasets(cone, "/lightcone/brightness_temp", "/lightcone/redshift") as file:
        brightness, redshift = file["/lightcone/brightness_temp"][0], file["/lightcone/redshift"][:]
        box = file.attrs["box_mpc"]
    first, end, planes = 0, len(redshift), []
    if cube is not None:
        with open_datasets(cube, "/lightcone/signal", "/lightcone/noisy", "/lightcone/observed") as file:
            first = int(file.attrs["first_slice"])
            end = first + len(file["/lightcone/redshift"])
            if not np.array_equal(file["/lightcone/redshift"], redshift[first:end]):
                raise InputError(f"{describe(cube)}: was not made from {describe(cone)}")
            planes = observed_planes(file, smooth)
    planes.insert(0, (label, brightness[:, first:end], brightness_scale(), BRIGHTNESS_TICKS))

    figure, shown = panels(len(planes), 1, 0.95, axes, sharex=True)
    for axis, (title, plane, norm, ticks) in zip(shown, planes, strict=True):
        colours = BRIGHTNESS if axis is shown[0] else "RdBu"
        image = axis.imshow(plane, colours, norm, origin="lower", aspect="auto", extent=(first, end, 0, box))
        bar = figure.colorbar(image, ax=axis, pad=0.008, aspect=9, ticks=ticks, format=plain_numbers())
        bar.set_label(r"$\delta T_\mathrm{b}$ [mK]")
        bar.minorticks_off()
        axis.set_title(title, loc="left", pad=3)
        axis.set_ylabel("$y$ [Mpc]")
        mark_redshifts(axis, redshift, first, end)
    shown[-1].set_xlabel("redshift")
    return figure
