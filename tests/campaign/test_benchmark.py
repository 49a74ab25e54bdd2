"""The benchmark, and its second simulator."""

import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from databases import datasets, started, wait_until
from harness import ROOT, dawn21, refusal
from matplotlib.image import imread

MOONS = {"campaign.simulator": "two-moons"}
QUICK = {"train.estimator": "varying-var", "train.layers": 2, "train.width": 16, "train.max_steps": 300}
JOB = QUICK | {"campaign.simulator": "slcp", "campaign.rounds": 2, "infer.samples": 100}
JOB |= {"infer.live_points": 50, "benchmark.budgets": "100, 1000", "benchmark.runs": 3}


def table(path):
    return np.loadtxt(path, delimiter=",", skiprows=1)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("benchmark") / "scores"
    (folder.parent / "printed").write_text(dawn21("benchmark", "-o", folder, settings=JOB, ranks=3).stdout)
    return folder


def test_the_table_summarises_independent_runs(finished):
    scores, summary = table(finished / "scores.csv"), table(finished / "summary.csv")
    for budget, *quantiles in summary:
        own = scores[scores[:, 0] == budget, 2]
        assert quantiles == pytest.approx(np.quantile(own, [0.5, 0.025, 0.975]))
    assert summary[:, 0].tolist() == [100, 1000]
    assert len({(run / "truth.csv").read_text() for run in finished.glob("100_run_*")}) == 3
    assert len(datasets(finished / "1000_run_2" / "database.h5")["theta"]) == 1000
    rows = [line.split() for line in (finished.parent / "printed").read_text().splitlines()[2:4]]
    assert rows[1][:2] == ["1000", f"{summary[1, 1]:.3f}"]
    assert "0.966" in rows[1] and "0.966" not in rows[0]


def test_a_score_is_that_of_c2st_against_the_exact_posterior(finished, tmp_path):
    run = finished / "100_run_1"
    exact = tmp_path / "exact.csv"
    dawn21("infer", "exact", run / "observation.csv", "-o", exact, settings=JOB)
    assert float(dawn21("c2st", exact, run / "reference.csv").stdout.split()[-1]) < 0.62
    score = float(dawn21("c2st", exact, run / "posterior.csv").stdout.split()[-1])
    assert 0.7 < score == pytest.approx(table(finished / "scores.csv")[0, 2], abs=0.1)


def test_it_resumes_to_the_same_scores_on_one_rank(finished, tmp_path):
    with started(tmp_path, "benchmark", "-o", tmp_path, settings=JOB) as job:
        wait_until((tmp_path / "100_run_2" / "database.h5").exists)
        job.send_signal(signal.SIGTERM)
        assert job.wait() == 75
    written = (tmp_path / "100_run_1" / "score.h5").stat().st_mtime_ns
    dawn21("benchmark", "-o", tmp_path, settings=JOB | {"benchmark.budgets": 100})
    assert np.array_equal(table(tmp_path / "scores.csv"), table(finished / "scores.csv")[:3])
    assert (tmp_path / "100_run_1" / "score.h5").stat().st_mtime_ns == written


def test_other_settings_are_refused_until_overwrite(finished, tmp_path):
    folder = shutil.copytree(finished, tmp_path / "scores")
    job = JOB | MOONS | {"benchmark.budgets": 100, "benchmark.runs": 1}
    assert "campaign.simulator" in refusal("benchmark", "-o", folder, settings=job)
    dawn21("benchmark", "-o", folder, "--overwrite", settings=job)
    assert table(folder / "100_run_1" / "posterior.csv").shape == (100, 2)
    assert not (folder / "published.csv").exists()


@pytest.mark.parametrize(
    "key, value",
    [
        ("benchmark.budgets", "many"),
        ("benchmark.budgets", "1000 40"),
        ("campaign.simulator", "lightcone"),
        ("campaign.aiming", "ensemble=0"),
    ],
)
def test_bad_settings_are_refused_before_any_run(tmp_path, key, value):
    assert key in refusal("benchmark", "-o", tmp_path / "scores", settings=JOB | {key: value})
    assert not list(tmp_path.iterdir())


def test_the_plot_shows_the_scores(finished, tmp_path):
    script, picture = ROOT / "scripts" / "plot_benchmark.py", tmp_path / "plot.png"
    subprocess.run([sys.executable, "-B", script, finished, "-o", picture], check=True)
    assert (np.ptp(imread(picture)[:, :, :3], axis=2) > 0.1).sum() > 200  # all else is grey


def test_the_exact_posterior_of_two_moons_is_that_of_its_simulator(tmp_path):
    """The data move with the parameters, so each simulation's noise, taken off the observation, solves for a
    draw from the posterior. That draw needs no likelihood."""
    observation = np.array([-0.2, 0.1])
    np.savetxt(tmp_path / "x.csv", [observation], delimiter=",")
    dawn21("campaign", "-o", tmp_path / "rows.h5", settings=MOONS | {"campaign.samples": 4000})
    printed = dawn21("infer", "exact", tmp_path / "x.csv", "-o", tmp_path / "p.csv", settings=MOONS).stdout

    def shift(theta):
        return np.column_stack([-abs(theta.sum(axis=1)), np.diff(theta)]) / np.sqrt(2)

    rows = datasets(tmp_path / "rows.h5")
    noise = rows["data"] - shift(rows["theta"])
    radius = np.hypot(noise[:, 0] - 0.25, noise[:, 1])
    assert (radius.mean(), radius.std()) == pytest.approx((0.1, 0.01), abs=5e-4)
    levels = np.linspace(0.05, 0.95, 10)
    solved, sampled = observation - noise, shift(table(tmp_path / "p.csv"))
    assert np.quantile(sampled, levels, axis=0) == pytest.approx(
        np.quantile(solved, levels, axis=0), abs=0.01
    )
    evidence = float(printed.split("log evidence:")[1].split()[0])
    assert evidence == pytest.approx(np.log(2 / 4), abs=0.05)  # two moons, in a prior of area 4
