"""The campaign and its database, with the SLCP simulator as a nearly free task."""

import re
import zlib

import h5py
import numpy as np
import pytest
from databases import SLCP, datasets, rows_done
from harness import dawn21, refusal
from scipy import stats


def campaign(path, ranks=1, **changes):
    dawn21(
        "campaign", "-o", path, settings=SLCP | {f"campaign.{k}": v for k, v in changes.items()}, ranks=ranks
    )
    return path


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return campaign(tmp_path_factory.mktemp("slcp") / "unbroken.h5")


@pytest.fixture
def copy(unbroken, tmp_path):
    (tmp_path / "copy.h5").write_bytes(unbroken.read_bytes())
    return tmp_path / "copy.h5"


def test_rows_follow_the_prior_and_the_simulator(unbroken):
    rows = datasets(unbroken)
    theta, u, v = rows["theta"].T, rows["data"][:, 0::2].T, rows["data"][:, 1::2].T
    assert stats.kstest(theta.ravel(), stats.uniform(-3, 6).cdf).pvalue > 1e-3
    sigma_u, sigma_v = np.sqrt(theta[2] ** 4 + 1e-6), np.sqrt(theta[3] ** 4 + 1e-6)
    r = np.tanh(theta[4]) * theta[2] ** 2 * theta[3] ** 2 / (sigma_u * sigma_v)
    a, b = (u - theta[0]) / sigma_u, (v - theta[1]) / sigma_v
    squares = ((a**2 - 2 * r * a * b + b**2) / (1 - r**2)).sum(axis=0)
    assert stats.kstest(squares, stats.chi2(8).cdf).pvalue > 1e-3
    assert len({*rows["cosmic_seed"], *rows["noise_seed"]}) == 2 * len(squares)


def test_a_marker_is_the_documented_checksum(unbroken):
    with h5py.File(unbroken) as file:
        row = np.uint64(17)
        entries = [file[name][17].tobytes() for name in file["done"].attrs["columns"]]
        assert int(file["done"][17]) & 0xFFFFFFFF == zlib.crc32(b"".join([row.tobytes(), *entries]))


@pytest.mark.parametrize("ranks", [2, 3, 32])
def test_the_file_is_the_same_on_any_number_of_ranks(unbroken, tmp_path, ranks):
    assert campaign(tmp_path / "db.h5", ranks).read_bytes() == unbroken.read_bytes()


def test_the_master_writes_the_same_rows(unbroken, tmp_path):
    np.testing.assert_equal(datasets(campaign(tmp_path / "db.h5", 3, writers="master")), datasets(unbroken))


@pytest.mark.parametrize("name", ["a: b 'c' $d.h5", "long" * 60 + ".h5"])
def test_awkward_paths_work_in_parallel(unbroken, tmp_path, name):
    assert campaign(tmp_path / name, 3).read_bytes() == unbroken.read_bytes()


def test_more_ranks_than_rows_and_then_more_rows(unbroken, tmp_path):
    path = campaign(tmp_path / "db.h5", 5, samples=2)
    assert rows_done(path) == 2
    assert campaign(path, 2).read_bytes() == unbroken.read_bytes()
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    "key, value", [("campaign.seed", 2), ("campaign.samples", 10), ("campaign.theta", "fixed")]
)
def test_a_changed_setting_is_named_and_nothing_is_lost(unbroken, copy, key, value):
    assert key in refusal("campaign", "-o", copy, settings=SLCP | {key: value})
    assert copy.read_bytes() == unbroken.read_bytes()
    dawn21("campaign", "-o", copy, "--overwrite", settings=SLCP | {key: value})
    with h5py.File(copy) as file:
        assert file.attrs[key] == value


def test_a_damaged_row_is_reported_and_made_again(unbroken, copy):
    with h5py.File(copy, "r+") as file:
        file["data"][1234, 5] += 1e-9
    assert "row 1234 damaged" in dawn21("info", copy).stdout
    assert "1 damaged row(s), from row 1234" in dawn21("campaign", "-o", copy, settings=SLCP, ranks=3).stderr
    np.testing.assert_equal(datasets(copy), datasets(unbroken))


def test_a_dry_run_predicts_the_size_and_writes_nothing(unbroken, tmp_path):
    report = dawn21("campaign", "-o", tmp_path / "db.h5", "--dry-run", settings=SLCP).stdout
    megabytes = float(re.search(r"disk space: (\S+) MB", report)[1])
    assert megabytes == pytest.approx(unbroken.stat().st_size / 2**20, abs=0.1)
    assert not list(tmp_path.iterdir())


def test_info_gives_progress_and_settings(copy):
    with h5py.File(copy, "r+") as file:
        file["done"][100:] = 0
    report = dawn21("info", copy).stdout
    assert "rows: 100 of 5000 done" in report and "campaign.simulator = slcp" in report


def test_merging_keeps_each_finished_simulation_once(unbroken, copy, tmp_path):
    other = campaign(tmp_path / "other.h5", seed=2, samples=300)
    with h5py.File(other, "r+") as file:
        file["done"][10:20] = 0
    warnings = dawn21("merge", unbroken, other, copy, "-o", tmp_path / "all.h5", ranks=2).stderr
    assert "10 row(s) are not finished" in warnings and "5000 duplicate" in warnings
    merged, first, second = datasets(tmp_path / "all.h5"), datasets(unbroken), datasets(other)
    for name in ("theta", "data", "cosmic_seed"):
        np.testing.assert_equal(
            merged[name], np.concatenate([first[name], second[name][second["done"] != 0]])
        )
    assert "rows: 5290 of 5290 done" in dawn21("info", tmp_path / "all.h5").stdout
    assert "merge" in refusal(
        "campaign", "-o", tmp_path / "all.h5", settings=SLCP | {"campaign.samples": 6000}
    )


def test_merging_refuses_other_settings(unbroken, tmp_path):
    ensemble = campaign(tmp_path / "ensemble.h5", theta="fixed", samples=10)
    assert "campaign.theta" in refusal("merge", unbroken, ensemble, "-o", tmp_path / "all.h5")
