"""Data from another experiment than the likelihood's do not pass in silence."""

import pytest
from databases import LIGHTCONES
from harness import dawn21, refusal

JOB = LIGHTCONES | {"campaign.samples": 200, "train.layers": 2, "train.max_epochs": 5, "sbc.cases": 2}
INFER = "infer", "model.h5", "power.csv", "-o", "posterior.csv", "--overwrite", "--dry-run"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiment")
    dawn21("run", "train", "-o", folder, settings=JOB)
    dawn21("simulate", "-o", folder / "cone.h5", settings=JOB)
    return folder


def observe(folder, changes, source="cone.h5", result="power.csv"):
    dawn21("observe", source, "-o", result, "--overwrite", settings=JOB | changes, cwd=folder)


def test_the_same_telescope_passes_quietly(folder):
    observe(folder, {"campaign.seed": 9})
    assert dawn21(*INFER, cwd=folder).stderr == dawn21(*INFER, settings=JOB, cwd=folder).stderr == ""


def test_an_observation_may_come_through_a_pipe(folder):
    observe(folder, {})
    table = (folder / "power.csv").read_text()
    assert (
        "peak memory"
        in dawn21("infer", "model.h5", "/dev/stdin", "--dry-run", input=table, cwd=folder).stdout
    )


@pytest.mark.parametrize("key, value, column", [("k_max", 0.63, "k_low"), ("chunk_mpc", 280, "z is")])
def test_other_bins_are_refused(folder, key, value, column):
    observe(folder, {f"telescope.{key}": value})
    assert column in refusal(*INFER, cwd=folder)


def test_other_noise_and_idle_settings_get_a_warning(folder):
    observe(folder, {"telescope.hours": 700})
    warnings = dawn21(*INFER, settings={"telescope.hours": 700}, cwd=folder).stderr
    assert "noise_wedge is" in warnings and "cannot change a trained model" in warnings
    observe(folder, {"telescope.hours": 700}, "database.h5", "shallow.h5")
    warnings = dawn21("sbc", "model.h5", "shallow.h5", "--dry-run", cwd=folder).stderr
    assert "another experiment" in warnings and "telescope.hours" in warnings


def test_a_model_of_rounds_warns_of_another_observation(tmp_path):
    job = {
        "campaign.simulator": "two-moons",
        "campaign.samples": 400,
        "campaign.rounds": 2,
        "train.max_epochs": 5,
    }
    dawn21("run", "train", "-o", tmp_path, settings=job)
    (tmp_path / "other.csv").write_text("0.1,0.2\n")
    for name, warns in ("observation.csv", False), ("other.csv", True):
        warnings = dawn21("infer", "model.h5", name, "--dry-run", cwd=tmp_path).stderr
        assert ("aimed at another observation" in warnings) == warns
