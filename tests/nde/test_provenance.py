"""What ties a model to its table: the bins, the experiment, and the rows that it has seen."""

import h5py
import numpy as np
import pytest
from harness import dawn21, refusal
from toy import TEST, keys, read, save, simulate, table, train


@pytest.mark.parametrize("estimator", ["mixture", "maf,varying-var"])
def test_a_model_keeps_the_bins_of_its_table(tmp_path, estimator):
    source = table(tmp_path)
    with h5py.File(source, "a") as file:
        file["bins/k"] = [0.1, 0.2, 0.4, 0.8]
    train(source, tmp_path / "m.h5", estimator=estimator, max_epochs=1)
    assert read(tmp_path / "m.h5", "bins/k").tolist() == [0.1, 0.2, 0.4, 0.8]


def test_a_fiducial_file_of_another_experiment_is_refused(tmp_path):
    database, ensemble, fiducial = (tmp_path / f"{name}.h5" for name in ("database", "ensemble", "fiducial"))
    job = {"campaign.simulator": "slcp", "campaign.samples": 200}
    dawn21("campaign", "-o", database, settings=job)
    dawn21("campaign", "-o", ensemble, settings=job | {"campaign.theta": "fixed"})
    dawn21("covariance", ensemble, "-o", fiducial)
    changes = {"estimator": "fixed-cov", "fiducial": fiducial, "max_epochs": 1}
    train(database, tmp_path / "m.h5", **changes)
    with h5py.File(fiducial, "a") as file:
        file.attrs["telescope.hours"] = 10.0
    message = refusal("train", database, "-o", tmp_path / "other.h5", settings=keys(**changes))
    assert "fiducial.h5" in message and "telescope.hours" in message


def ranked_rows(folder, source):
    dawn21("sbc", folder / "m.h5", source, "-o", folder / "sbc.h5", "--overwrite")
    return read(folder / "sbc.h5", "row")


def test_training_rows_with_new_noise_are_not_held_out(tmp_path):
    theta, data, _ = simulate(234)
    train(save(tmp_path / "table.h5", theta, data), tmp_path / "m.h5", max_epochs=2)
    again = save(tmp_path / "again.h5", theta[::-1], data[::-1] + 0.01)
    tested = read(tmp_path / "m.h5", "rows/role") == TEST
    assert np.array_equal(ranked_rows(tmp_path, again), np.flatnonzero(tested[::-1]))


def test_rows_that_share_their_parameters_are_still_held_out(tmp_path):
    theta, data, _ = simulate(234)
    source = save(tmp_path / "table.h5", theta.round(), data)
    train(source, tmp_path / "m.h5", max_epochs=2)
    tested = read(tmp_path / "m.h5", "rows/role") == TEST
    assert np.array_equal(ranked_rows(tmp_path, source), np.flatnonzero(tested))


def test_a_candidate_never_replaces_the_table(tmp_path):
    source = table(tmp_path).rename(tmp_path / "m.maf.h5")
    before, settings = source.read_bytes(), keys(estimator="maf,varying-var")
    assert "both an input" in refusal(
        "train", source, "-o", tmp_path / "m.h5", "--overwrite", settings=settings
    )
    assert source.read_bytes() == before
