"""Held parameters, the evidence's spread, and what stops a posterior that cannot be trusted."""

import shutil

import h5py
import numpy as np
import pytest
from harness import dawn21, refusal
from linear import BINS, SIGMA, SLOPES, evidence, load_csv, save_csv, save_table, simulate
from scipy import stats

SMALL = {"train.estimator": "fixed-var", "train.layers": 1, "train.width": 16, "train.max_epochs": 40}
# A prior along the diagonal of its box, whose corners therefore hold no row.
CENTRES, WIDTH = np.linspace(-0.6, 0.6, 7)[:, None] * [1, 1], 0.12


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("diagonal"), np.random.default_rng(1)
    theta = (rng.choice(CENTRES, 6000) + WIDTH * rng.normal(size=(6000, 2))).clip(-1, 1)
    table = save_table(folder / "table.h5", theta, theta @ SLOPES + SIGMA * rng.normal(size=(6000, 4)))
    with h5py.File(table, "a") as file:
        names = np.array(["e0", "other"], "S")
        prior = file.create_group("prior")
        prior.update(low=[-1.0, -1], high=[1.0, 1], width=[WIDTH] * 2, centres=CENTRES, weights=np.ones(7))
        prior.attrs.update(names=names, bandwidth=0.3)
        file["theta"].attrs["names"] = names
    dawn21("train", table, "-o", folder / "model.h5", settings=SMALL | {"train.ensemble": 3})
    return folder / "model.h5"


def infer_words(model, folder, truth):
    observation = save_csv(folder / "observed.csv", BINS, truth @ SLOPES)
    return "infer", model, observation, "-o", folder / "posterior.csv", "--overwrite"


@pytest.mark.parametrize("keys", [{"astro.e0": 0.3}, {"infer.hold": "e0 0.3"}])
def test_a_held_parameter_gives_the_conditional_posterior_and_evidence(model, tmp_path, keys):
    truth, other = np.array([0.25, 0.1]), np.linspace(-1, 1, 2001)
    done = dawn21(*infer_words(model, tmp_path, truth), overrides=keys)
    theta = np.column_stack([np.full_like(other, 0.3), other])
    prior = stats.norm.pdf(theta[:, None], CENTRES, WIDTH).prod(2).sum(1)
    density = prior / prior.sum() * stats.norm.pdf((theta - truth) @ SLOPES, 0, SIGMA).prod(1)
    assert (tmp_path / "posterior.csv").read_text().startswith("other\n")
    samples, mean = load_csv(tmp_path / "posterior.csv"), np.average(other, weights=density)
    assert samples.mean() == pytest.approx(mean, abs=0.01)
    assert samples.var() == pytest.approx(np.average((other - mean) ** 2, weights=density), rel=0.15)
    assert evidence(done.stdout)[0] == pytest.approx(np.log(density.sum()), abs=0.15)


@pytest.mark.parametrize(
    "keys, cause",
    [
        ({"astro.e0": 1.5}, "out of range"),
        ({"astro.t_star": 0.1}, "no such parameter"),
        ({"infer.hold": "third 0"}, "not one of the parameters"),
        ({"infer.hold": "e0"}, "needs a value"),
        ({"infer.hold": "e0 0.2", "astro.e0": 0.3}, "held twice"),
        ({"infer.hold": "e0 0, other 0"}, "none is left"),
    ],
)
def test_what_cannot_be_held_is_refused(model, tmp_path, keys, cause):
    assert cause in refusal(*infer_words(model, tmp_path, np.zeros(2)), overrides=keys)


def test_a_held_value_that_fits_badly_does_not_make_the_observation_unfamiliar(model, tmp_path):
    keys = {"astro.e0": 0.4, "infer.accept_extrapolation": "yes"}
    done = dawn21(*infer_words(model, tmp_path, np.full(2, -0.3)), overrides=keys)
    assert evidence(done.stdout)[0] < -20 and "unlike" not in done.stderr


def test_another_prior_is_refused_only_where_no_row_lay(model, tmp_path):
    flat = {"prior.source": "flat"}
    assert dawn21(*infer_words(model, tmp_path, np.array([0.2, 0.1])), overrides=flat).stderr == ""
    words = infer_words(model, tmp_path, np.array([0.3, -0.25]))
    assert "training set has no simulation" in refusal(*words, overrides=flat)
    dawn21(*words, overrides=flat | {"infer.accept_extrapolation": "yes"})
    with h5py.File(tmp_path / "posterior.settings.h5") as file:
        assert "infer.accept_extrapolation" in str(file.attrs["accepted_risks"])


def test_a_table_with_no_prior_knows_where_its_rows_lie(tmp_path):
    """They fill a ring, so the flat prior over their range has a hole in the middle."""
    rng = np.random.default_rng(2)
    angle = rng.uniform(0, 2 * np.pi, 1500)
    theta = rng.uniform(0.9, 1, (1500, 1)) * np.column_stack([np.cos(angle), np.sin(angle)])
    table = save_table(tmp_path / "ring.h5", theta, theta @ SLOPES + SIGMA * rng.normal(size=(1500, 4)))
    dawn21("train", table, "-o", tmp_path / "model.h5", settings=SMALL)
    dawn21(*infer_words(tmp_path / "model.h5", tmp_path, theta[0]))
    assert "from the nearest simulation" in refusal(
        *infer_words(tmp_path / "model.h5", tmp_path, np.zeros(2))
    )


def test_the_spread_of_the_evidence_is_that_of_the_members_alone(model, tmp_path):
    """One member is disturbed, so that the spread stands well above the sampler's error."""
    ensemble, single = shutil.copy(model, tmp_path / "ensemble.h5"), tmp_path / "single.h5"
    with h5py.File(ensemble, "a") as file:
        file["weights"][1] *= 1.1
    truth, alone = np.array([0.5, 0.4]), []
    precise = {"infer.samples": 40000}  # which leaves each evidence an error far below the tolerance
    for member in range(3):
        with h5py.File(shutil.copy(ensemble, single), "a") as file:
            for name in "weights", "member_validation_loss":
                file[name] = file.pop(name)[member : member + 1]
        printed = dawn21(*infer_words(single, tmp_path, truth), settings=precise).stdout
        assert "leaves out" in printed and "spread" not in printed
        alone.append(evidence(printed)[0])
    printed = dawn21(*infer_words(ensemble, tmp_path, truth), settings=precise).stdout
    spread = float(printed.partition("spread of the evidence: +-")[2].partition(",")[0])
    assert spread > 0.1 and spread == pytest.approx(np.std(alone, ddof=1), abs=0.03)


def test_a_file_that_is_not_a_record_is_not_replaced_unasked(model, tmp_path):
    (tmp_path / "posterior.settings.h5").write_text("mine")
    assert "--overwrite" in refusal(*infer_words(model, tmp_path, np.zeros(2))[:-1])
    assert (tmp_path / "posterior.settings.h5").read_text() == "mine"


def test_training_stops_at_failed_rows_and_not_at_unfinished_ones(tmp_path):
    database, model = tmp_path / "database.h5", tmp_path / "model.h5"
    dawn21("campaign", "-o", database, settings={"campaign.simulator": "slcp", "campaign.samples": 200})
    with h5py.File(database, "a") as file:
        file["done"][7] = 0
    dawn21("train", database, "--dry-run")
    with h5py.File(database, "a") as file:
        file["failure"][7] = b"it diverged"
    assert "1 of its 200 rows have failed" in refusal("train", database, "-o", model, ranks=2)
    dawn21("train", database, "-o", model, settings=SMALL | {"train.accept_failed_rows": "yes"})
    assert "train.accept_failed_rows = yes" in dawn21("info", model).stdout


def test_training_stops_at_rows_of_nan(tmp_path):
    theta, data = simulate(200, 1)
    data[theta[:, 0] > 0.8] = np.nan
    table = save_table(tmp_path / "table.h5", theta, data)
    assert "train.accept_failed_rows" in refusal("train", table, "-o", tmp_path / "model.h5")
