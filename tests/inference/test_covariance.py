"""The covariance command against numpy."""

import h5py
import numpy as np
import pytest
from databases import LIGHTCONES, datasets
from harness import dawn21, refusal


def realisations(rows, bins):
    """Correlated, far from zero, and spanning six decades."""
    noise = np.random.default_rng(bins).normal(size=(rows, bins))
    return (1e3 + noise + 0.6 * np.roll(noise, 1, axis=1)) * np.logspace(-3, 3, bins)


def save(path, data, **others):
    with h5py.File(path, "w") as file:
        file.update({"data": data} | others)
    return path


class Expected:
    def __init__(self, data):
        self.data, self.mean, self.sigma = data, data.mean(0), data.std(0, ddof=1)
        self.scaled = (data - self.mean) / self.sigma
        self.correlation = self.scaled.T @ self.scaled / (len(data) - 1)

    def check(self, file):
        def assert_close(actual, expected):
            assert np.abs(actual - expected).max() < 1e-6

        scales, probe = np.outer(self.sigma, self.sigma), self.scaled[:3].T
        assert_close((file["mean"][:] - self.mean) / self.sigma, 0)
        assert_close(file["variance"][:] / self.sigma**2, 1)
        assert_close(file["covariance"][:] / scales, self.correlation)
        assert_close(file["correlation"][:], self.correlation)
        assert_close((file["precision"][:] * scales) @ (self.correlation @ probe), probe)
        factor = file["cholesky"][:] / self.sigma[:, None]
        assert_close(factor @ (factor.T @ probe), self.correlation @ probe)
        assert not np.triu(factor, 1).any()


@pytest.fixture(scope="module", params=[(700, 44), (3400, 3000)], ids=["44 bins", "3000 bins"])
def ensemble(request, tmp_path_factory):
    data = realisations(*request.param)
    return save(tmp_path_factory.mktemp("ensemble") / "ensemble.h5", data), Expected(data)


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_the_statistics_and_the_seeds(ensemble, tmp_path, ranks):
    path, expected = ensemble
    dawn21("covariance", path, "-o", tmp_path / "fiducial.h5", ranks=ranks)
    with h5py.File(tmp_path / "fiducial.h5") as file:
        expected.check(file)
        chi_square, model, data = file["chi_square"][:], file.attrs["model_row"], file.attrs["data_row"]
        some = [int(model), int(data), -1]
        deviations = expected.data[some] - expected.mean
        np.testing.assert_allclose(
            chi_square[some], (deviations @ file["precision"][:] * deviations).sum(1), 1e-6
        )
        np.testing.assert_equal(file["observation"][:], expected.data[data])
    rows, bins = expected.data.shape
    assert chi_square.sum() == pytest.approx((rows - 1) * bins)
    assert model == chi_square.argmin() and data != model
    assert chi_square[data] <= bins and np.mean(expected.scaled[data] ** 2) <= 1
    (tmp_path / "fiducial.h5").unlink()  # 300 MB


def changed(column, values):
    data = realisations(60, 5)
    data[:, column] = values(data)
    return data


@pytest.mark.parametrize(
    "data, others, cause, ranks",
    [
        (realisations(44, 44), {}, "too few realisations, 44, for the covariance of 44 bins", 1),
        (changed(2, lambda data: 0.1), {}, "column 2, counting from 0, is constant", 1),
        (changed(3, lambda data: data[:, 1] + data[:, 2]), {}, "column 3, counting from 0, follows", 2),
        (
            changed(4, lambda data: np.where(np.arange(60) == 17, np.nan, data[:, 4])),
            {},
            "/data[17, 4] is nan",
            3,
        ),
        (realisations(60, 5), {"theta": realisations(60, 2)}, "different parameters", 1),
        (np.arange(9.0), {}, "not [realisations, bins]", 1),
    ],
)
def test_a_bad_ensemble_is_refused(tmp_path, data, others, cause, ranks):
    path = save(tmp_path / "ensemble.h5", data, **others)
    assert cause in refusal("covariance", path, "-o", tmp_path / "fiducial.h5", ranks=ranks)
    assert list(tmp_path.iterdir()) == [path]


def test_unfinished_rows_are_left_out_until_they_are_done(tmp_path):
    data, done, output = realisations(90, 5), np.arange(90) % 3, tmp_path / "fiducial.h5"
    path = save(tmp_path / "ensemble.h5", np.where(done[:, None], data, np.nan), done=done)
    first = dawn21("covariance", path, "-o", output).stdout
    with h5py.File(output) as file:
        Expected(data[done > 0]).check(file)
    assert dawn21("covariance", path, "-o", output).stdout == first
    assert "other realisations" in refusal("covariance", save(path, data), "-o", output)


def test_every_stage_of_a_campaign(tmp_path):
    path, output = tmp_path / "ensemble.h5", tmp_path / "fiducial.h5"
    dawn21("campaign", "-o", path, settings=LIGHTCONES | {"campaign.theta": "fixed", "campaign.samples": 70})
    printed = dawn21("covariance", path, "-o", output, ranks=2).stdout
    rows = datasets(path)
    with h5py.File(output) as file:
        Expected(rows["data"]).check(file)
        for stage in (name for name in rows if name.startswith("spectra/")):
            np.testing.assert_allclose(file[stage]["variance"], rows[stage].var(0, ddof=1), 1e-9)
        signal = rows["spectra/signal_wedge"] - rows["spectra/signal_wedge"].mean(0)
        nearest = (signal @ file["precision"][:] * signal).sum(1).argmin()
        assert file.attrs["model_seed"] == rows["cosmic_seed"][nearest]
        assert file.attrs["data_seed"] == rows["cosmic_seed"][file.attrs["data_row"]]
        assert f"model seed: {file.attrs['model_seed']}, row {nearest}" in printed
