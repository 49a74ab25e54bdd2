"""The sbc command. test_calibration.c holds the checks of the ranks themselves."""

import csv
import signal

import h5py
import numpy as np
import pytest
from databases import datasets, rows_done, started, wait_until
from harness import dawn21, refusal
from linear import BINS, SIGMA, SLOPES, load_csv, save_csv, save_table, simulate, trained_model

CASES = 150


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained_model(tmp_path_factory.mktemp("linear"))


@pytest.fixture(scope="module")
def table(model):
    return save_table(model.with_name("fresh.h5"), *simulate(20000, 2))


@pytest.fixture(scope="module")
def unbroken(model, table):
    path = model.with_name("sbc.h5")
    return path, dawn21("sbc", model, table, "-o", path, "--quiet", settings={"sbc.cases": CASES})


def verdicts(done):
    return [line.rpartition("  ")[2] for line in done.stdout.splitlines()[2:-1]]


def test_a_good_model_is_calibrated(unbroken):
    path, done = unbroken
    assert verdicts(done) == 3 * ["calibrated"] and done.stderr == ""
    ranks = datasets(path)["ranks"]
    assert ranks.shape == (CASES, 2) and (ranks.min(), ranks.max()) == (0, 100)


def test_the_report_as_a_table_replaces_only_an_earlier_one(model, table, unbroken, tmp_path):
    report = tmp_path / "report.csv"
    words, keys = ("sbc", model, table, "-o", unbroken[0]), {"sbc.cases": CASES, "sbc.table": report}
    report.write_text("my notes\n")
    assert "not an earlier report" in refusal(*words, settings=keys)
    assert report.read_text() == "my notes\n"
    report.write_text("parameter,cases,p_value,in_68,in_95,bias,width,verdict\nold\n")
    dawn21(*words, settings=keys)
    rows = list(csv.DictReader(report.read_text().splitlines()))
    assert [row["parameter"] for row in rows] == ["a", "b c", "joint (TARP)"]
    assert [row["verdict"] for row in rows] == verdicts(unbroken[1])
    stored = datasets(unbroken[0])
    for row, ranks in zip(rows, [*stored["ranks"].T, stored["tarp"]], strict=True):
        assert int(row["cases"]) == CASES
        assert float(row["in_68"]) == pytest.approx(np.mean(np.abs(ranks - 50) <= 34), abs=0.01)


@pytest.mark.parametrize("method", ["posterior", "ratio"])
def test_models_of_the_other_methods(tmp_path, method):
    """A posterior model is drawn from directly, so each case takes just its 100 evaluations."""
    model, marked = tmp_path / "model.h5", save_table(tmp_path / "marked.h5", *simulate(8000, 6))
    with h5py.File(marked, "a") as file:
        file["from_prior"] = (np.arange(8000) >= 500).astype("u1")
    keys = {"train.method": method, "train.layers": 2, "train.width": 32, "train.weight_penalty": 3}
    dawn21("train", marked, "-o", model, settings=keys)
    done = dawn21("sbc", model, marked, "-o", tmp_path / "sbc.h5", settings={"sbc.cases": CASES})
    assert verdicts(done) == 3 * ["calibrated"] and "rounds for one observation" in done.stderr
    stored = datasets(tmp_path / "sbc.h5")
    assert stored["row"].min() >= 500 and np.isnan(stored["log_evidence"]).all()
    assert (stored["evaluations"] == 100).all() == (method == "posterior")

    observation, cut = save_csv(tmp_path / "x.csv", BINS, np.zeros(4)), {"prior.ranges": "theta_1 0 0.5"}
    done = dawn21("infer", model, observation, "-o", tmp_path / "posterior.csv", settings=cut)
    assert "log evidence: unknown" in done.stdout
    half_normal_mean = SIGMA * np.sqrt(2 / np.pi * np.linalg.inv(SLOPES @ SLOPES.T)[0, 0])
    assert load_csv(tmp_path / "posterior.csv")[:, 0].mean() == pytest.approx(half_normal_mean, rel=0.2)


@pytest.mark.parametrize("noise, verdict", [(2 * SIGMA, "too narrow"), (SIGMA / 2, "too wide")])
def test_other_noise_is_diagnosed(model, tmp_path, noise, verdict):
    table = save_table(tmp_path / "table.h5", *simulate(CASES, 3, noise))
    done = dawn21("sbc", model, table, "-o", tmp_path / "sbc.h5")
    assert verdicts(done) == 3 * [verdict]
    summary = done.stdout.splitlines()[-1]
    assert summary.startswith(f"calibration: FAILED: a is {verdict}")
    assert summary in dawn21("info", tmp_path / "sbc.h5").stdout.splitlines()


def test_few_cases_are_not_called_calibrated(model, table, tmp_path):
    done = dawn21("sbc", model, table, "-o", tmp_path / "sbc.h5", settings={"sbc.cases": 14})
    assert "calibrated" not in done.stdout
    assert "too few cases to tell. 14 cases can show a bias of 1." in done.stdout.splitlines()[-1]


def test_three_ranks_extend_a_file_to_the_same_result(model, table, unbroken, tmp_path):
    path = tmp_path / "sbc.h5"
    dawn21("sbc", model, table, "-o", path, settings={"sbc.cases": 20})
    done = dawn21("sbc", model, table, "-o", path, settings={"sbc.cases": CASES}, ranks=3)
    np.testing.assert_equal(datasets(path), datasets(unbroken[0]))
    assert done.stdout == unbroken[1].stdout


def test_a_stop_signal_keeps_the_finished_cases(model, table, unbroken, tmp_path):
    path = tmp_path / "sbc.h5"
    for least in 1, CASES:
        goal = max(rows_done(path) + 1, least)
        with started(tmp_path, "sbc", model, table, "-o", path, settings={}) as job:
            wait_until(lambda goal=goal: rows_done(path) >= goal)
            job.send_signal(signal.SIGTERM)
            assert job.wait(60) == 75
    np.testing.assert_equal(datasets(path)["ranks"][:CASES], datasets(unbroken[0])["ranks"])


def test_other_inputs_do_not_resume(model, table, unbroken, tmp_path):
    path, other = unbroken[0], save_table(tmp_path / "other.h5", *simulate(CASES, 4))
    assert "other held-out rows" in refusal("sbc", model, other, "-o", path)
    assert "campaign.seed" in refusal("sbc", model, table, "-o", path, settings={"campaign.seed": 2})
    assert "another model or prior" in refusal(
        "sbc", model, table, "-o", path, settings={"prior.ranges": "a 0 0.5"}
    )


def test_only_the_test_rows_of_the_training_table_are_ranked(model, tmp_path):
    tables = model.with_name("theta.csv"), model.with_name("data.csv")
    dawn21("sbc", model, *tables, "-o", tmp_path / "sbc.h5", settings={"sbc.cases": 12})
    with h5py.File(model) as file:
        test_rows = np.flatnonzero(file["rows/role"][:] == 3)
    np.testing.assert_equal(datasets(tmp_path / "sbc.h5")["row"], test_rows[:12])


def test_rows_that_are_not_from_the_prior(model, tmp_path):
    slcp, ensemble = {"campaign.simulator": "slcp", "campaign.samples": 20}, tmp_path / "ensemble.h5"
    dawn21("campaign", "-o", ensemble, settings=slcp | {"campaign.theta": "fixed"})
    assert "drawn from the prior" in refusal(
        "sbc", "exact", ensemble, "-o", tmp_path / "sbc.h5", settings=slcp
    )

    theta, data = simulate(500, 5)
    central = np.abs(theta[:, 0]) < 0.3
    table = save_table(tmp_path / "central.h5", theta[central], data[central])
    assert "values of a are not draws from the prior" in dawn21("sbc", model, table, "--dry-run").stderr


def test_cases_that_the_sampler_gives_up_on_are_reported_and_tried_again(model, table, unbroken, tmp_path):
    path, cases = tmp_path / "sbc.h5", {"sbc.cases": 5}
    done = dawn21("sbc", model, table, "-o", path, settings=cases | {"sbc.max_evaluations": 600}, status=1)
    assert "5 row(s) failed" in done.stderr and "max_evaluations" in done.stderr
    dawn21("sbc", model, table, "-o", path, settings=cases)
    np.testing.assert_equal(datasets(path)["ranks"], datasets(unbroken[0])["ranks"][:5])


def test_a_share_of_the_cases_may_fail(model, table, unbroken, tmp_path):
    needed = datasets(unbroken[0])["evaluations"][:40]
    keys = {"sbc.cases": 40, "sbc.max_evaluations": int(np.quantile(needed, 0.8))}
    words = "sbc", model, table, "-o", tmp_path / "sbc.h5"
    dawn21(*words, settings=keys, status=1)
    assert "left out" in dawn21(*words, settings=keys | {"sbc.failures": 0.5}).stdout
