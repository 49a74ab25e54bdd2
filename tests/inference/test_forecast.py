"""Forecasts: the errors of a survey, and the Fisher matrix."""

import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest
from cones import distance, hubble_length
from databases import LIGHTCONES, datasets
from figures import faults
from harness import ROOT, dawn21, refusal

from dawn21 import plots

JOB = LIGHTCONES | {"forecast.realisations": 2, "prior.parameters": "f_esc10 l_x sigma_8"}
JOB |= {"box.cells": 24, "box.length": 96}


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forecast") / "first"
    dawn21("forecast", "-o", folder, settings=JOB)
    return folder


@pytest.fixture
def again(first, tmp_path):
    def forecast(**telescope):
        settings = {f"telescope.{key}": value for key, value in ({"integration": 600} | telescope).items()}
        dawn21("forecast", first, "-o", tmp_path / "again", "--overwrite", settings=settings)
        return table(tmp_path / "again" / "sensitivity.csv")

    return forecast


def test_the_bins_are_those_of_observe_continued_to_the_ends_of_the_box(first):
    bins = table(first / "sensitivity.csv")
    places = 4 * np.log(np.unique(bins["k_low"]) / 0.2) / np.log(3)
    assert places == pytest.approx(np.arange(-4, 2), abs=1e-6)  # from 2 pi / 96 Mpc to 1.8 / 4 Mpc
    assert np.all((bins["k_low"] <= bins["k"]) & (bins["k"] < bins["k_high"]))
    assert bins["area"] == pytest.approx(np.degrees(0.211061 * (1 + bins["z"]) / 35) ** 2, rel=1e-4)


def test_the_error_of_one_baseline_is_that_of_parsons_et_al(again, tmp_path):
    """A baseline along the Earth's axis stays in one uv cell."""
    (tmp_path / "pair.csv").write_text(f"lon,lat,height\n0,0,0\n0,{70 / 110574.3},0\n")
    bins = again(layout=tmp_path / "pair.csv", declination=0, break_mhz=1e6, wedge=0, z_max=8, hours=1e5)
    z, k_along = bins["z"][0], 2 * np.pi / 300
    mhz = 1420.405752 / (1 + z)
    angle = 299.792458 / mhz / 35
    t_sys = 1e3 * (100 + 60 * (300 / mhz) ** 2.55)
    beam = 2 * 2 * np.pi * (0.45 * angle) ** 2  # Omega_p^2 / Omega_pp
    power = distance(z) ** 2 * hubble_length(z) * (1 + z) / (1e6 * mhz) * beam * t_sys**2 / (2 * 3.6e8)
    k = np.hypot(2 * np.pi * 2 / (angle * distance(z)), k_along * np.arange(1, 40))
    for row in bins[bins["z"] == z]:
        kept = k[(row["k_low"] <= k) & (k < row["k_high"])]
        noise = kept**3 * power / (2 * np.pi**2)
        assert row["modes"] == 4 * len(kept)
        assert row["error"] == pytest.approx((2 * np.sum((noise + row["signal"]) ** -2.0)) ** -0.5, rel=0.02)


def test_errors_fall_with_the_area_and_the_noise_with_the_time(again):
    usual, wide = again(area=10), again(area=40)
    assert wide["error"] == pytest.approx(usual["error"] / 2) and wide["area"] == pytest.approx(40)
    plain, deep = again(weighting="uniform"), again(weighting="uniform", hours=4000)
    assert deep["error_noise"] == pytest.approx(plain["error_noise"] / 4)
    assert deep["error_cosmic"] == pytest.approx(plain["error_cosmic"])
    assert np.all(again()["error"] <= plain["error"] * (1 + 1e-8))


def test_a_smaller_wedge_never_hurts(again):
    wide, narrow = (
        {(row["chunk"], row["k_bin"]): row["error"] for row in again(foregrounds=name)}
        for name in ("moderate", "horizon")
    )
    assert all(narrow[place] <= error * (1 + 1e-8) for place, error in wide.items())


def test_the_signal_is_that_of_the_lightcone_outside_the_wedge(tmp_path):
    """In neutral gas, where the spherical mean is half of it. The rows lack a taper, which adds a tenth."""
    job = {"box.cells": 40, "telescope.k_min": 0.18, "telescope.k_max": 0.24, "telescope.integration": 600}
    job |= {"telescope.bins": 1, "telescope.skip_chunks": 6, "telescope.z_max": 20, "telescope.hours": 1e8}
    job |= {"prior.parameters": "l_x", "campaign.theta": "fixed", "campaign.samples": 4}
    job |= {"forecast.realisations": 4, "prior.source": "flat"}
    dawn21("forecast", "-o", tmp_path, settings=job)
    dawn21("campaign", "-o", tmp_path / "rows.h5", settings=job)
    ratio = table(tmp_path / "sensitivity.csv")["signal"] / datasets(tmp_path / "rows.h5")["data"].mean(
        axis=0
    )
    assert np.all((ratio > 0.7) & (ratio < 1.1))


def test_the_widths_follow_from_the_slopes_the_errors_and_the_prior(first):
    stored, widths = datasets(first / "forecast.h5"), table(first / "fisher.csv")
    scaled = stored["fisher/slopes"] / stored["sensitivity/error"]
    information = scaled @ scaled.T
    with h5py.File(first / "forecast.h5") as file:
        total = np.linalg.norm(stored["sensitivity/signal"] / stored["sensitivity/error"])
        assert file.attrs["signal_to_noise"] == pytest.approx(total)
    assert list(widths["parameter"]) == ["f_esc10", "l_x", "sigma_8"]
    assert widths["sigma_of_prior"][:2] == pytest.approx(np.array([3, 4]) / 12**0.5, rel=0.01)
    with_prior = information + np.diag(widths["sigma_of_prior"] ** -2.0)
    assert widths["sigma_without_prior"] == pytest.approx(np.diag(np.linalg.inv(information)) ** 0.5)
    assert widths["sigma"] == pytest.approx(np.diag(np.linalg.inv(with_prior)) ** 0.5, rel=1e-3)


def test_a_slope_is_the_change_between_two_forecasts(first, tmp_path):
    job = JOB | {"prior.parameters": "f_esc10", "telescope.weighting": "uniform"}
    for name, l_x in ("low", 39.96), ("high", 40.04):
        dawn21("forecast", "-o", tmp_path / name, settings=job | {"astro.l_x": l_x})
    dawn21("forecast", first, "-o", tmp_path / "middle", settings=JOB | {"telescope.weighting": "uniform"})
    low, middle, high = (datasets(tmp_path / name / "forecast.h5") for name in ("low", "middle", "high"))
    change = (high["sensitivity/signal"] - low["sensitivity/signal"]) / 0.08
    assert middle["fisher/slopes"][1] == pytest.approx(change, abs=1e-5 * abs(change).max())


def test_one_bin_leaves_several_parameters_to_the_prior(again, tmp_path):
    again(k_min=0.2, k_max=0.3, bins=1, z_max=6.5)
    widths = table(tmp_path / "again" / "fisher.csv")
    assert np.all(np.isinf(widths["sigma_without_prior"])) and np.all(
        widths["sigma"] <= widths["sigma_of_prior"]
    )


def test_another_telescope_keeps_the_simulations_and_other_physics_does_not(first, tmp_path):
    folder = shutil.copytree(first, tmp_path / "copy")
    made, hera = (folder / "simulations.h5").stat().st_mtime_ns, JOB | {"telescope.layout": "hera"}
    dawn21("forecast", "-o", folder, settings=JOB)
    assert "telescope.layout = ska-aa4, not hera" in refusal("forecast", "-o", folder, settings=hera)
    assert "hera" in dawn21("forecast", "-o", folder, "--overwrite", settings=hera).stdout
    assert datasets(folder / "simulations.h5")["done"].all()
    assert (folder / "simulations.h5").stat().st_mtime_ns == made
    words = "forecast", first, "-o", tmp_path / "other"
    assert "astro.l_x = 40, not 41" in refusal(*words, overrides={"astro.l_x": 41})
    assert "holds only 0.0654 to 0.785" in refusal(*words, overrides={"telescope.k_min": 0.01})


def test_ranks_that_share_the_simulations_give_the_same_forecast(first, tmp_path):
    dawn21("forecast", "-o", tmp_path, settings=JOB, ranks=3)
    assert (tmp_path / "fisher.csv").read_text() == (first / "fisher.csv").read_text()


@pytest.mark.parametrize("script", ["plot_sensitivity.py", "plot_fisher.py"])
def test_the_figures(first, again, tmp_path, script):
    again(layout="hera")
    pictures = tmp_path / "figure.png", tmp_path / "figure.pdf"
    words = first, tmp_path / "again", "-o", pictures[0], "-o", pictures[1]
    subprocess.run([sys.executable, ROOT / "scripts" / script, *words], check=True)
    assert all(picture.stat().st_size > 10_000 for picture in pictures)
    sensitivity = script == "plot_sensitivity.py"
    figure = (plots.sensitivity if sensitivity else plots.fisher)(words[:2], labels=["SKA-Low", "HERA"])
    assert faults(figure, whole_curves=sensitivity) == []
