#!/usr/bin/env python3
"""The training and validation loss of one or more models, epoch by epoch."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from plotting import open_hdf5, panels, run, short_names


def draw(args: argparse.Namespace) -> Figure:
    figure, (axis,) = panels(1, 1, (6.5, 3.5))
    early = []
    for path, name in zip(args.models, short_names(args.models), strict=True):
        with open_hdf5(path, "/history/training_loss", "/history/validation_loss") as file:
            training, validation = file["history/training_loss"][:], file["history/validation_loss"][:]
        epochs, best = np.arange(1, len(training) + 1), np.nanargmin(validation)
        (line,) = axis.plot(epochs, validation, label=f"{name}: {validation[best]:.2f} at epoch {best + 1}")
        axis.plot(epochs, training, "--", color=line.get_color(), linewidth=1)
        axis.plot(best + 1, validation[best], "o", color=line.get_color())
        early.append(np.nanmax(validation[best // 10 : best + 1]))
    low = axis.dataLim.ymin
    if max(early) > low:  # the first epochs would flatten the rest
        axis.set_ylim(low - 0.05 * (max(early) - low), max(early) + 0.3 * (max(early) - low))
    axis.set(
        xlabel="epoch", ylabel=r"$-\ln$ likelihood per row", title="Validation (solid) and training (dashed)"
    )
    axis.legend()
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path, nargs="+", help="from dawn21 train")
    run(parser, draw)
