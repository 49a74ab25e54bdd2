"""The sbc command. test_calibration.c holds the checks of the ranks themselves."""

import signal

import h5py
import numpy as np
import pytest
from databases import datasets, rows_done, started, wait_until
from harness import dawn21, refusal
from linear import SIGMA, save_table, simulate, trained_model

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
    return [line.rpartition("  ")[2] for line in done.stdout.splitlines()[2:]]


def test_a_good_model_is_calibrated(unbroken):
    path, done = unbroken
    assert verdicts(done) == 3 * ["calibrated"] and done.stderr == ""
    ranks = datasets(path)["ranks"]
    assert ranks.shape == (CASES, 2) and (ranks.min(), ranks.max()) == (0, 100)


@pytest.mark.parametrize("noise, verdict", [(2 * SIGMA, "too narrow"), (SIGMA / 2, "too wide")])
def test_other_noise_is_diagnosed(model, tmp_path, noise, verdict):
    table = save_table(tmp_path / "table.h5", *simulate(CASES, 3, noise))
    assert verdicts(dawn21("sbc", model, table, "-o", tmp_path / "sbc.h5")) == 3 * [verdict]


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
