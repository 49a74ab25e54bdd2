import subprocess
import sys

import h5py
import numpy as np
import pytest
from cones import QUICK, write_cone
from harness import ROOT, dawn21
from matplotlib.image import imread

sys.path.insert(0, str(ROOT / "scripts"))
import plot_corner  # noqa: E402
import plot_ranks  # noqa: E402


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
        "plot_spectra.py power.csv",
        "plot_loss.py made_up.h5",
        "plot_corner.py draws.csv --prior draws.csv --truth draws.csv",
        "plot_ranks.py made_up.h5",
    ],
)
def test_each_script_draws_its_data(results, words):
    (results / "plot.png").unlink(missing_ok=True)
    plot(*words.split(), folder=results)
    coloured = np.ptp(imread(results / "plot.png")[:, :, :3], axis=2) > 0.1  # axes and text are grey
    assert coloured.sum() > 200


def test_a_file_of_the_wrong_kind_gets_one_message(results):
    assert (
        plot("plot_ranks.py", "cone.h5", folder=results, status=2)
        == "plot_ranks.py: cone.h5: has no dataset /ranks\n"
    )


def test_the_band_holds_95_percent_of_a_binomial():
    assert list(plot_ranks.binomial_band(100, 0.5)) == [40, 60]
    assert list(plot_ranks.binomial_band(7000, 0.05)) == [315, 386]


def test_the_smoothed_density_keeps_its_axes_apart():
    rng = np.random.default_rng(1)
    across, up = rng.normal(3, 1, 20000), rng.exponential(1, 20000)
    (x, y), height = plot_corner.density(across, up)
    assert np.average(x, weights=height.sum(axis=1)) == pytest.approx(3, abs=0.05)
    assert np.average(y, weights=height.sum(axis=0)) == pytest.approx(1, abs=0.1)
