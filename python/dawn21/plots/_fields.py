from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LogNorm, Normalize
from matplotlib.figure import Figure

from ._lightcone import BRIGHTNESS, BRIGHTNESS_TICKS, brightness_scale, mark_redshifts
from .inputs import Datasets, FilePath, open_datasets
from .style import panels, plain_numbers

FIELDS: dict[str, tuple[str, str | Colormap]] = {
    "brightness_temp": ("21-cm brightness temperature [mK]", BRIGHTNESS),
    "neutral_fraction": ("neutral fraction", "gray"),
    "density": ("density over its mean", "viridis"),
    "spin_temp": ("spin temperature [K]", "inferno"),
    "kinetic_temp": ("kinetic temperature [K]", "inferno"),
    "electron_fraction": ("electron fraction outside ionised regions", "cividis"),
    "velocity": ("velocity along the line of sight [km s$^{-1}$]", "RdBu_r"),
    "ionising_background": (r"ionising background [$10^{-12}$ s$^{-1}$]", "magma"),
    "lyman_werner": (
        r"Lyman-Werner intensity [$10^{-21}$ erg s$^{-1}$ cm$^{-2}$ Hz$^{-1}$ sr$^{-1}$]",
        "plasma",
    ),
}


def colour_scale(name: str, plane: np.ndarray) -> Normalize:
    if name == "brightness_temp":
        return brightness_scale()
    if name == "velocity":
        fastest = float(np.percentile(abs(plane), 99.5))
        return Normalize(-fastest, fastest)
    if name == "neutral_fraction":
        return Normalize(0, 1)
    if name == "ionising_background" or not (plane > 0).any():
        return Normalize(0, plane.max())
    low, high = np.percentile(plane[plane > 0], [0.5, 99.5])
    return LogNorm(max(low, high / 1e5), high)


def fields(cone: FilePath | Datasets, *, axes: Axes | Sequence[Axes] | np.ndarray | None = None) -> Figure:
    """The same plane through each field that a lightcone holds."""
    with open_datasets(cone, "/lightcone/brightness_temp", "/lightcone/redshift") as file:
        planes = {name: file[f"/lightcone/{name}"][0] for name in FIELDS if f"/lightcone/{name}" in file}
        redshift, box = file["/lightcone/redshift"][:], file.attrs["box_mpc"]
    figure, shown = panels(len(planes), 1, 0.92, axes, sharex=True)
    for axis, (name, values) in zip(shown, planes.items(), strict=True):
        title, colours = FIELDS[name]
        plane = values + (name == "density")
        norm = colour_scale(name, plane)
        extent = 0, len(redshift), 0, box
        image = axis.imshow(
            np.maximum(plane, norm.vmin or 0), colours, norm, origin="lower", aspect="auto", extent=extent
        )
        bar = figure.colorbar(image, ax=axis, pad=0.008, aspect=8, format=plain_numbers())
        if name == "brightness_temp":
            bar.set_ticks(BRIGHTNESS_TICKS)
        elif name == "density":
            bar.set_ticks([tick for tick in (0.3, 0.7, 1, 1.5, 3) if norm(tick) == np.clip(norm(tick), 0, 1)])
        bar.minorticks_off()
        axis.set_title(title, loc="left", pad=3)
        axis.set_ylabel("$y$ [Mpc]")
        mark_redshifts(axis, redshift, 0, len(redshift))
    shown[-1].set_xlabel("redshift")
    return figure
