"""train.data, several fields, and observations whose noise was subtracted."""

import shutil

import h5py
import numpy as np
import pytest
from databases import LIGHTCONES, datasets
from harness import dawn21, refusal

JOB = LIGHTCONES | {
    "campaign.samples": 150,
    "prior.parameters": "f_esc10 l_x",
    "telescope.cylindrical_bins": 12,
}
JOB |= {"prior.ranges": "f_esc10 -1.3 -0.7, l_x 39 41", "train.estimator": "varying-var", "sbc.cases": 2}
JOB |= {"train.layers": 1, "train.width": 8, "train.max_epochs": 60, "train.batch": 20}
JOB |= {"infer.samples": 1000, "infer.accept_unfamiliar": "yes", "infer.accept_extrapolation": "yes"}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("summaries") / "plain"
    dawn21("run", "infer", "-o", folder, settings=JOB)
    return folder


def run(plain, folder, changes, **options):
    """Another run on the same database."""
    folder.mkdir()
    shutil.copy(plain / "database.h5", folder)
    return dawn21("run", "-o", folder, settings=JOB | changes, **options).stdout


def names_of(model):
    with h5py.File(model) as file:
        return list(np.array(file["transform/data"].attrs["names"], str))


def read(path):
    return np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)


def write(path, names, rows):
    np.savetxt(path, rows, delimiter=",", header=",".join(names), comments="")
    return path


def infer(model, *observations, **settings):
    posterior = observations[0].with_name("other.csv")
    dawn21("infer", model, *observations, "-o", posterior, "--overwrite", settings=JOB | settings)
    return read(posterior)


def test_summaries_are_combined_cut_and_given_their_noise(plain, tmp_path):
    choice = {
        "train.data": "Tau, global_signal luminosity_function power",
        "train.z_min": 7,
        "train.z_max": 9,
    }
    choice |= {"train.k_max": 0.5, "train.global_signal_error": 0.01, "train.luminosity_error": 0.001}
    run(plain, tmp_path / "all", choice | {"train.faintest": -19, "train.tau_error": 0.5})
    rows, model = datasets(plain / "database.h5"), datasets(tmp_path / "all" / "model.h5")
    kept = (rows["bins/z"] > 7) & (rows["bins/z"] < 9) & (rows["bins/k"] < 0.5)
    channels = 150, 160, 170
    names = names_of(tmp_path / "all" / "model.h5")
    assert names[: kept.sum()] == list(np.array(names_of(plain / "model.h5"))[kept])
    assert names[kept.sum() :] == [
        *(f"global_signal_{mhz}MHz" for mhz in channels),
        "tau",
        *(f"log_phi_z{z}_m{m}" for z in (7, 8, 9) for m in (20, 19)),
    ]
    z = rows["history/redshift"][::-1]
    signal = [np.interp(1420.405752 / np.array(channels) - 1, z, row[::-1]) for row in rows["global_signal"]]
    phi = np.log10(rows["luminosity_function"][:, 1:4, [6, 8]]).reshape(-1, 6)
    expected = np.column_stack([rows["data"][:, kept], signal, rows["optical_depth"], phi])
    expected, is_tau = expected[model["rows/role"] == model["rows/role"][0]], np.array(names) == "tau"
    with h5py.File(tmp_path / "all" / "model.h5") as file:
        low, high = file["range/low"][2:], file["range/high"][2:]
    assert np.all(low[~is_tau] < expected.min(axis=0)[~is_tau] + 0.05)
    assert np.all(high[~is_tau] > expected.max(axis=0)[~is_tau] - 0.05)
    assert (high - low)[~is_tau] == pytest.approx(np.ptp(expected, axis=0)[~is_tau], rel=0.5, abs=0.06)
    assert 1.5 < (high - low)[is_tau] < 4

    mock = read(tmp_path / "all" / "observation.csv")
    assert np.array_equal(mock[0, : kept.sum()], read(plain / "observation.csv")[0, kept])
    parts = [
        write(tmp_path / f"{i}.csv", np.array(names)[part], mock[:, part])
        for i, part in enumerate([is_tau, ~is_tau])
    ]
    assert np.array_equal(
        infer(tmp_path / "all" / "model.h5", *parts), read(tmp_path / "all" / "posterior.csv")
    )


def test_cylindrical_spectra_are_compressed_and_read_from_observe(plain, tmp_path):
    run(plain, tmp_path / "run", {"train.data": "cylindrical"})
    run(plain, tmp_path / "both", {"train.data": "cylindrical tau", "sbc.cases": 0})
    assert np.count_nonzero(datasets(tmp_path / "both" / "model.h5")["transform/summaries"][:, -1]) == 1
    model = tmp_path / "run" / "model.h5"
    assert len(datasets(model)["transform/summaries"]) == 12 < len(names_of(model))
    dawn21("simulate", "-o", tmp_path / "cone.h5", settings=JOB)
    dawn21("observe", tmp_path / "cone.h5", "-o", tmp_path / "power.csv", settings=JOB)
    table = tmp_path / "power.cylindrical.csv"
    row = write(
        tmp_path / "row.csv", names_of(model), [np.genfromtxt(table, delimiter=",", names=True)["observed"]]
    )
    assert np.array_equal(infer(model, table), infer(model, row))


def test_a_model_of_some_bins_takes_them_from_a_fiducial_file(plain, tmp_path):
    model, ensemble, fiducial = (tmp_path / f"{name}.h5" for name in ("model", "ensemble", "fiducial"))
    dawn21("train", plain / "database.h5", "-o", model, settings=JOB | {"train.z_min": 7})
    dawn21("campaign", "-o", ensemble, settings=JOB | {"campaign.theta": "fixed", "campaign.samples": 40})
    dawn21("covariance", ensemble, "-o", fiducial)
    all_bins = names_of(plain / "model.h5")
    table = write(tmp_path / "mock.csv", all_bins, [datasets(fiducial)["observation"]])
    assert len(names_of(model)) < len(all_bins)
    assert np.array_equal(infer(model, fiducial), infer(model, table))


def test_run_mocks_the_fields_of_an_area_and_they_narrow_the_posterior(plain, tmp_path):
    report = run(plain, tmp_path / "wide", {"telescope.area": 1.75}, ranks=2)
    assert "area: 1.73 square degrees at z = 5.9, in 9 field(s) of 64 Mpc" in report
    mock, posterior = (read(tmp_path / "wide" / f"{name}.csv") for name in ("observation", "posterior"))
    assert np.array_equal(mock[0, 1:], read(plain / "observation.csv")[0]) and len(np.unique(mock[:, 1])) == 9
    assert np.prod(posterior.std(axis=0) / read(plain / "posterior.csv").std(axis=0)) < 0.5
    files = [
        write(tmp_path / f"{i}.csv", names_of(plain / "model.h5"), [row[1:]]) for i, row in enumerate(mock)
    ]
    assert np.array_equal(infer(tmp_path / "wide" / "model.h5", *files), posterior)
    words = "infer", plain / "model.h5", files[0], files[0], "-o", tmp_path / "twice.csv"
    assert "not independent" in refusal(*words)


def test_the_posterior_of_two_fields_is_the_product_of_their_likelihoods(plain, tmp_path):
    """The second field's log likelihood is the difference, which the evidences give too."""
    names, data = names_of(plain / "model.h5"), datasets(plain / "database.h5")["data"]
    files = [
        write(tmp_path / "0.csv", names, read(plain / "observation.csv")),
        write(tmp_path / "1.csv", names, data[:1]),
    ]
    point = {"prior.ranges": "f_esc10 -1 -0.99999, l_x 40 40.00001", "infer.samples": 5000}

    def log_evidence(*fields):
        infer(plain / "model.h5", *fields, **point)
        with h5py.File(tmp_path / "other.settings.h5") as file:
            return file.attrs["log_evidence"]

    assert log_evidence(*files) == pytest.approx(log_evidence(files[0]) + log_evidence(files[1]), abs=0.05)


def test_subtracting_the_noise_changes_the_mock_and_not_the_posterior(plain, tmp_path):
    run(plain, tmp_path / "run", {"infer.noise_subtracted": "yes", "sbc.cases": 0})
    expected = read(plain / "observation.csv") - datasets(plain / "database.h5")["bins/noise"]
    assert read(tmp_path / "run" / "observation.csv") == pytest.approx(expected, abs=1e-3)
    found, usual = read(tmp_path / "run" / "posterior.csv"), read(plain / "posterior.csv")
    assert np.all(abs(found.mean(axis=0) - usual.mean(axis=0)) < 0.2 * usual.std(axis=0))


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"train.data": "bispectrum"}, "'bispectrum' is not one of power, cylindrical"),
        ({"train.data": "cylindrical", "telescope.cylindrical_bins": 0}, "telescope.cylindrical_bins"),
        ({"train.data": "global_signal", "campaign.histories": "no"}, "campaign.histories"),
        ({"train.z_min": 50}, "leave nothing of power"),
        ({"train.data": "power tau", "telescope.area": 10}, "must hold only spectra"),
        ({"telescope.area": 1000}, "the limit is 1000"),
    ],
)
def test_a_run_is_refused_before_it_simulates(tmp_path, changes, cause):
    assert cause in refusal("run", "-o", tmp_path / "run", settings=JOB | changes)
    assert not (tmp_path / "run" / "database.h5").exists()
