"""The paper's study in one command, on the smallest scale."""

import csv
import re
import shutil
import subprocess
import sys

import databases
import figures
import h5py
import matplotlib
import numpy as np
import pytest
from databases import datasets
from harness import ENVIRONMENT, PROGRAM, ROOT, dawn21, refusal

STUDY = databases.STUDY | {"study.fine_mocks": 3}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = tmp_path_factory.mktemp("study")
    (home / "job.ini").write_text("".join(f"{key} = {value}\n" for key, value in STUDY.items()))
    environment = ENVIRONMENT | {"DAWN21": str(PROGRAM), "PYTHON": sys.executable, "WORKERS": "2"}
    subprocess.run([ROOT / "scripts" / "study", "job.ini", "a $b"], cwd=home, env=environment, check=True)
    return home / "a $b"


def table(folder, name):
    with (folder / "report" / f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


def test_the_page_has_nine_sections_and_all_that_it_links(folder):
    page = (folder / "report" / "index.html").read_text()
    assert re.findall(r"<h2>(\d)", page) == list("123456789") and "{" not in page.partition("</style>")[2]
    linked = set(re.findall(r'(?:src|href)="([^"]+)"', page))
    assert linked | {"index.html"} == {path.name for path in (folder / "report").iterdir()}


def test_its_numbers_are_those_of_the_results(folder):
    ensemble = datasets(folder / "ensemble.h5")
    matrix = [[float(value) for value in row.values()] for row in table(folder, "correlation.observed")]
    np.testing.assert_allclose(matrix, np.corrcoef(ensemble["data"].T), atol=1e-5)
    marginals = table(folder, "marginals")
    assert len({row["likelihood"] for row in marginals}) == 8
    (row,) = (
        row for row in marginals if (row["likelihood"], row["parameter"]) == ("classic fixed-var", "l_x")
    )
    samples = np.genfromtxt(folder / "classic.fixed-var.csv", delimiter=",", names=True)["l_x"]
    assert float(row["truth"]) == 40 and float(row["0.5"]) == pytest.approx(np.median(samples), rel=1e-6)
    rows = {row["likelihood"]: int(row["training_rows"]) for row in table(folder, "summary")[2:]}
    assert rows["mixture"] == 57 * STUDY["campaign.samples"] // 78
    assert rows["mixture-50"] == pytest.approx(rows["mixture"] / 2, abs=1)
    assert sum(int(row["l_x"]) for row in table(folder, "ranks.maf")) == STUDY["sbc.cases"]


def test_the_summary_counts_every_simulation_and_pairs_the_losses(folder):
    rows = {row["likelihood"]: row for row in table(folder, "summary")}
    runs = len(datasets(folder / "classic.fixed-cov.csv.runs.h5")["runs"])
    assert [int(row["simulations"]) for row in rows.values()] == [runs] * 2 + [568] * 6 + [284, 58]
    losses = np.genfromtxt(folder / "test_losses.csv", delimiter=",", names=True, deletechars="")
    covariance = np.cov(losses["maf"], losses["mixture"]) / len(losses)
    error = (covariance.trace() - 2 * covariance[0, 1]) ** 0.5
    found = [float(rows["maf"][key]) for key in ("test_loss", "above_mixture_error")]
    assert found == pytest.approx([losses["maf"].mean(), error], rel=1e-5)
    for name in list(rows)[2:]:
        said = dawn21("info", folder / f"sbc.{name}.h5").stdout
        assert f"calibration: {rows[name]['verdict']}" in said.replace("FAILED", "failed")
        assert rows[name]["faults"] in said
        for row in table(folder, f"calibration.{name}"):
            passes = float(row["p_value"]) >= float(row["threshold"])
            assert passes == (row["verdict"] == "too few cases to tell")


@pytest.fixture
def redraw(folder, tmp_path, monkeypatch):
    """Writes the report of tmp_path, which links to the study's files. Returns its figures, unsaved."""
    for path in set(folder.iterdir()) - {folder / "report"}:
        (tmp_path / path.name).symlink_to(path)
    monkeypatch.syspath_prepend(ROOT / "scripts")
    import report

    def run():
        drawn = {}
        monkeypatch.setattr(report.Page, "figure", lambda _, name, figure: drawn.update({name: figure}))
        report.write_report(tmp_path)
        return drawn

    with matplotlib.rc_context(), report.drawing("report"):
        yield run


def test_the_figures_are_legible_and_small(folder, redraw):
    drawn = redraw()
    for name in "spectra", "correlations", "extremes", "marginals", "learning_curve", "fine":
        assert figures.faults(drawn[name]) == [], name
    assert figures.faults(drawn["corner.varying"], whole_curves=False) == []
    assert all(path.stat().st_size < 200_000 for path in (folder / "report").glob("*.png"))


def test_a_report_shows_what_there_is_and_the_joint_test_can_fail_alone(tmp_path, redraw):
    for pattern in "classic*", "*fine*", "test_losses.csv", "*.settings.h5", "sbc.m*.csv", "posterior.[fm]*":
        for path in tmp_path.glob(pattern):
            path.unlink()
    (tmp_path / "sbc.maf.csv").write_text(
        "parameter,cases,p_value,in_68,in_95,bias,width,verdict\n"
        "f_esc10,500,0.006,0.66,0.96,0,1,calibrated\nl_x,500,0.5,0.69,0.94,0,1,calibrated\n"
        "joint (TARP),500,0.008,0.6,0.9,nan,nan,too narrow\n"
    )
    assert not {"fine", "learning_curve", "corner.classic", "ranks.mixture"} & set(redraw())
    rows = {row["likelihood"]: row for row in table(tmp_path, "summary")}
    keys = "verdict", "faults", "lowest_p_value", "threshold", "in_68_low", "in_95_high"
    expected = ["failed", "joint (TARP) is too narrow", "0.006", "0.005", "0.66", "0.96"]
    assert [rows["maf"][key] for key in keys] == expected and rows["mixture"]["verdict"] == ""


def test_fewer_simulations_means_fewer_to_validate_on_too(folder):
    def counts(name):
        return np.bincount(datasets(folder / f"model.{name}.h5")["rows/role"], minlength=4)[
            1:4
        ]  # 0 is unfinished

    training, validation, test = counts("mixture")
    assert (training, validation, test) == (456, 112, 56)
    assert list(counts("mixture-50")) == [training // 2, validation // 2, test]
    rows = [datasets(folder / f"sbc.{name}.h5")["row"] for name in ("mixture", "mixture-10")]
    np.testing.assert_array_equal(*rows)


def test_the_test_losses_are_minus_the_log_likelihood(folder):
    """The fixed likelihoods differ from a Gaussian of the fiducial covariance only in their mean."""
    losses = np.genfromtxt(folder / "test_losses.csv", delimiter=",", names=True, deletechars="")
    assert len(losses) == 56 and losses.dtype.names[-2:] == ("mixture-50", "mixture-10")
    np.testing.assert_array_equal(losses["row"][:12], datasets(folder / "sbc.maf.h5")["row"])
    covariance = datasets(folder / "fiducial.h5")["covariance"]
    at_the_mean = np.linalg.slogdet(2 * np.pi * covariance)[1] / 2
    assert 0 < losses["fixed-cov"].min() - at_the_mean < len(covariance)


def test_the_fine_mocks_have_the_same_bins_on_half_the_cell(folder):
    coarse, fine = (datasets(folder / name) for name in ("database.h5", "fine.h5"))
    with h5py.File(folder / "fine.h5") as file:
        assert file.attrs["box.cells"] == 2 * STUDY["box.cells"]
    np.testing.assert_allclose(fine["bins/z"], coarse["bins/z"], rtol=2e-3)
    np.testing.assert_allclose(fine["bins/noise"], coarse["bins/noise"], rtol=0.02)
    np.testing.assert_array_equal(datasets(folder / "sbc.mixture-fine.h5")["theta"], fine["theta"])
    assert not set(fine["cosmic_seed"]) & set(coarse["cosmic_seed"])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"study.percents": "50 half"}, "study.percents: 'half' is not a whole number"),
        ({"study.percents": "50, 50"}, "twice"),
        ({"telescope.k_max": 3}, "study.fine_mocks: cells half as wide fill"),
    ],
)
def test_a_study_that_could_not_end_is_refused_at_once(tmp_path, settings, cause):
    assert cause in refusal("study", "-o", tmp_path / "out", settings=STUDY | settings)
    assert not any(tmp_path.iterdir())


def test_the_mock_shares_no_seed_with_the_database(folder):
    seeds = [set(datasets(folder / name)["cosmic_seed"]) for name in ("ensemble.h5", "database.h5")]
    assert not seeds[0] & seeds[1]


def test_another_run_simulates_and_trains_nothing(folder):
    dear = [
        path
        for path in folder.glob("*.h5")
        if path.name not in ("cube.h5", "model.h5") and "settings" not in path.name
    ]  # not the best's copy, nor a posterior's record
    before = [path.stat().st_mtime_ns for path in dear]
    dawn21("study", "-o", folder, settings=STUDY)
    assert [path.stat().st_mtime_ns for path in dear] == before
    assert "telescope.hours" in refusal("study", "-o", folder, settings=STUDY | {"telescope.hours": 5})
    for key in "telescope.hours", "train.batch", "campaign.samples":
        assert key in refusal("study", "-o", folder, "--dry-run", settings=STUDY | {key: 5})
    assert dawn21("study", "-o", folder, "--dry-run", settings=STUDY).stdout.count("peak memory:") == 1


def test_new_models_leave_no_result_of_the_old(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "study")
    (copy / "posterior.notes.txt").write_text("the user's own")

    def results():
        return [path.name for kind in ("posterior", "sbc") for path in copy.glob(f"{kind}.*")]

    dawn21("run", "train", "-o", copy, "--overwrite", settings=STUDY | {"train.width": 4})
    assert len(results()) == 1 + 4 * 6 + 2 * 3  # that replaced only model.h5
    dawn21("study", "train", "-o", copy, "--overwrite", settings=STUDY | {"train.width": 8})
    assert results() == ["posterior.notes.txt"] and (copy / "classic.fixed-cov.csv").exists()
    broken = STUDY | {"train.learning_rate": 1000, "train.max_epochs": 1}
    dawn21("study", "train", "-o", copy, "--overwrite", settings=broken, status=1)
    assert not (copy / "model.h5").exists() and not (copy / "model.maf.h5").exists()


def test_a_dry_run_prices_the_calibration_too():
    def hours(cases):
        job = STUDY | {"campaign.samples": 78000, "sbc.cases": cases, "train.width": 500}
        return float(dawn21("study", "--dry-run", settings=job).stdout.split()[-1])

    assert hours(7000) > 1.05 * hours(0)


def test_what_is_no_study_is_refused(tmp_path):
    assert "campaign.rounds" in refusal("study", "-o", tmp_path / "out", settings={"campaign.rounds": 2})
    assert not any(tmp_path.iterdir())
