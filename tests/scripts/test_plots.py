import re
import subprocess
import sys

import h5py
import matplotlib
import numpy as np
import pytest
from cones import QUICK, write_cone
from figures import faults
from harness import ROOT, dawn21
from matplotlib.figure import Figure
from matplotlib.image import imread

from dawn21 import InputError, plots
from dawn21.labels import axis_label
from dawn21.plots._ranks import binomial_band
from dawn21.plots.smoothing import density, without_shallow_holes


def plot(script, *words, folder, status=0):
    command = [sys.executable, "-B", ROOT / "scripts" / script, *words, "-o", "plot.png"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    rng = np.random.default_rng(1)
    write_cone(folder / "cone.h5", 24, 120, z_near=7, z_far=10)
    for name in "power.csv", "cube.h5":
        dawn21("observe", "cone.h5", "-o", name, cwd=folder, settings=QUICK)
    fields = {"box.cells": 8, "box.length": 160, "simulate.fields": "all"}
    dawn21("simulate", "-o", folder / "fields.h5", settings=fields)
    with h5py.File(folder / "made_up.h5", "w") as file:
        file["history/training_loss"] = file["history/validation_loss"] = 3 + 1 / np.arange(1, 40)
        file["ranks"], file["done"] = rng.integers(0, 101, (300, 2)), np.ones(300)
        file["ranks"].attrs["names"] = ["l_x", r"$\mine$"]
    np.savetxt(
        folder / "draws.csv", rng.normal(size=(900, 2)), delimiter=",", header=r"l_x,$\mine$", comments=""
    )
    return folder


@pytest.mark.parametrize(
    "words",
    [
        "plot_lightcone.py cone.h5 cube.h5",
        "plot_fields.py fields.h5",
        "plot_spectra.py power.csv",
        "plot_loss.py made_up.h5",
        "plot_corner.py draws.csv --prior draws.csv --truth draws.csv",
        "plot_ranks.py made_up.h5",
    ],
)
def test_each_script_draws_its_data(results, words):
    (results / "plot.png").unlink(missing_ok=True)
    plot(*words.split(), "-o", "plot.pdf", folder=results)
    pdf = (results / "plot.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/FontFile2" in pdf and b"/Type3" not in pdf  # TrueType, embedded
    coloured = np.ptp(imread(results / "plot.png")[:, :, :3], axis=2) > 0.1  # axes and text are grey
    assert coloured.sum() > 200


@pytest.mark.parametrize("font_size", [8, 10])
def test_the_figures_are_legible_on_a_page(results, font_size):
    rng = np.random.default_rng(1)
    middles = {"f_esc10": -1.25, "l_x": 40, "e0": 0.001}
    draws = [{name: rng.normal(at, 0.1, 300) for name, at in middles.items()} for _ in range(3)]
    with matplotlib.rc_context({"font.size": font_size}):
        for figure in (
            plots.lightcone(results / "cone.h5", results / "cube.h5"),
            plots.spectra(results / "power.csv"),
            plots.fields(results / "fields.h5"),
            plots.ranks(results / "made_up.h5"),
        ):
            assert faults(figure) == []
        for figure in plots.corner(draws, truth=middles), plots.loss(results / "made_up.h5"):
            assert faults(figure, whole_curves=False) == []


def test_each_kind_of_fault_is_found():
    figure = Figure(figsize=(14, 2))
    left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0})
    left.plot([0, 1], [0, 2])
    left.set(xlim=(0, 1), ylim=(0, 1), xlabel="\n\nredshift")
    assert {"1.0 meets 0.0", "\n\nredshift is cut off", "0.2 is too small"} < set(faults(figure))
    assert faults(figure)[-1] == "a curve runs off its axis"


def test_a_file_of_the_wrong_kind_gets_one_message(results):
    assert (
        plot("plot_ranks.py", "cone.h5", folder=results, status=2)
        == "plot_ranks.py: cone.h5: has no dataset /ranks\n"
    )


def test_the_band_holds_95_percent_of_a_binomial():
    assert list(binomial_band(100, 0.5)) == [40, 60]
    assert list(binomial_band(7000, 0.05)) == [315, 386]


def test_the_smoothed_density_keeps_its_axes_apart():
    rng = np.random.default_rng(1)
    across, up = rng.normal(3, 1, 20000), rng.exponential(1, 20000)
    (x, y), height = density(across, up)
    assert np.average(x, weights=height.sum(axis=1)) == pytest.approx(3, abs=0.05)
    assert np.average(y, weights=height.sum(axis=0)) == pytest.approx(1, abs=0.1)


def test_contours_are_as_thin_as_a_degeneracy_and_keep_modes_apart():
    rng = np.random.default_rng(2)
    across, offset = rng.normal(size=2000), rng.normal(0, 0.15, 2000)
    (x, y), height = density(across, across + offset)
    assert np.average((y - x[:, None]) ** 2, weights=height) ** 0.5 == pytest.approx(0.15, rel=0.25)
    (x,), height = density(rng.choice([-1, 1], 2000) + offset)
    assert np.average((abs(x) - 1) ** 2, weights=height) ** 0.5 == pytest.approx(0.15, rel=0.25)


def test_a_long_chain_is_drawn_from_all_its_walkers():
    walkers = np.tile(np.arange(4.0), 100_000) + np.random.default_rng(4).normal(0, 0.05, 400_000)
    (x,), height = density(walkers)
    shares = np.bincount(np.rint(x).astype(int), height) / height.sum()
    np.testing.assert_allclose(shares, 0.25, atol=0.02)


def test_copies_of_a_sample_do_not_break_a_contour_into_islands():
    samples = np.random.default_rng(3).uniform(size=(2, 400))
    np.testing.assert_allclose(
        density(*np.repeat(samples, 5, axis=1))[1], 5 * density(*samples)[1], atol=1e-9
    )


def test_a_contour_ignores_a_dip_and_keeps_a_ring():
    height = np.pad(np.ones((9, 9)), 1)
    height[3, 3], height[7, 7] = 0.7, 0.1
    assert np.argwhere(without_shallow_holes(height, 0.8)[1:-1, 1:-1] < 0.8).tolist() == [[6, 6]]


def test_a_plot_uses_the_axes_and_labels_that_it_is_given():
    samples = dict(zip(["l_x", "mine"], np.random.default_rng(1).uniform(size=(2, 500)), strict=True))
    figure = Figure()
    axes = figure.subplots(2, 2)
    assert figure is plots.corner(samples, labels=["one"], parameter_labels={"mine": "$m$"}, axes=axes)
    assert "erg" in axes[1, 0].get_xlabel() and axes[1, 0].get_ylabel() == "$m$"
    assert axes[0, 0].get_legend().get_texts()[0].get_text() == "one"
    assert all(0 < tick < 1 for tick in axes[1, 0].get_xticks())
    with pytest.raises(InputError, match="4 panel"):
        plots.corner(samples, axes=axes[0])


def test_a_likelihood_has_one_colour_and_line_in_every_figure(results):
    def line_of_maf(labels, lines):
        looks = [(line.get_color(), line._unscaled_dash_pattern) for line in lines]
        assert (
            len({colour for colour, _ in looks}) == len({str(dashes) for _, dashes in looks}) == len(labels)
        )
        return looks[-1]

    def in_losses(*labels):
        return line_of_maf(
            labels, plots.loss([results / "made_up.h5"] * len(labels), labels=labels).axes[0].lines[::3]
        )

    def in_corner(*labels):
        return line_of_maf(
            labels, plots.corner([results / "draws.csv"] * len(labels), labels=labels).axes[0].lines
        )

    assert in_losses("maf") == in_losses("mine", "yours", "model.maf") == in_corner("mixture", "mine", "maf")


def test_every_parameter_with_a_unit_shows_it():
    page = (ROOT / "docs" / "settings.md").read_text().partition("### [astro]")[2].partition("###")[0]
    units = dict(re.findall(r"\| `(\w+)` \|[^|]+\|[^|]*?(Msun|keV|erg|Mpc)", page))
    assert len(units) >= 4
    for name, unit in units.items():
        assert unit.replace("Msun", r"M_\odot") in axis_label(name)
