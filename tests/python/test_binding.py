"""The package gives the command's results, bit for bit."""

import gc
import math
import pickle
import tracemalloc
import weakref

import h5py
import numpy as np
import pytest
from harness import dawn21 as command

import dawn21

pytestmark = pytest.mark.filterwarnings("ignore::dawn21.ResultWarning")

BOX = {"box.cells": 16, "box.length": 64.0, "astro.l_x": 40.1 + 1e-9, "simulate.gas_fields": "yes"}
BOX |= {"simulate.fields": "spin_temp velocity", "simulate.coeval_redshifts": "9 7"}
SLCP = {
    "campaign.simulator": "slcp",
    "campaign.samples": 400,
    "campaign.seed": 2**63 + 5,
    "train.max_epochs": 6,
    "train.width": 16,
    "infer.samples": 200,
    "infer.accept_unfamiliar": "yes",
    "sbc.cases": 3,
}


def table(path):
    with open(path) as file:
        return dict(
            zip(file.readline().strip().split(","), np.loadtxt(file, delimiter=",", ndmin=2).T, strict=True)
        )


def assert_same_arrays(result, path):
    with h5py.File(path) as file:
        names = []
        file.visit(names.append)
        names = [f"/{name}" for name in names if getattr(file[name], "dtype", np.dtype("S")).kind in "fiu"]
        assert sorted(result.arrays()) == sorted(names)
        for name in names:
            assert result[name].dtype == file[name].dtype, name
            np.testing.assert_array_equal(result[name], file[name], name)


@pytest.fixture(scope="module")
def cone():
    return dawn21.simulate(BOX)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("command")
    command("run", "-o", folder, settings=SLCP)
    return folder


@pytest.fixture(scope="module")
def database():
    return dawn21.campaign(SLCP)


@pytest.fixture(scope="module")
def model(database):
    return dawn21.train(database, SLCP)


def test_a_lightcone_its_spectra_and_its_images(cone, tmp_path):
    command("simulate", "-o", "cone.h5", settings=BOX, cwd=tmp_path)
    for name in "power.csv", "cube.h5":
        command("observe", "cone.h5", "-o", name, settings=BOX, cwd=tmp_path)
    assert_same_arrays(cone, tmp_path / "cone.h5")
    assert cone.attrs["astro.l_x"] == BOX["astro.l_x"] and cone.brightness_temp.std() > 1
    assert cone.history["neutral_fraction"].shape == cone.history["redshift"].shape
    spectra = dawn21.observe(cone, BOX)
    np.testing.assert_equal(dict(spectra), table(tmp_path / "power.csv"))
    assert_same_arrays(dawn21.images(cone, BOX), tmp_path / "cube.h5")
    cone.save(tmp_path / "saved.h5")
    assert_same_arrays(cone, tmp_path / "saved.h5")
    assert len(dawn21.plots.lightcone(cone, dawn21.images(cone)).axes) == 8 and dawn21.plots.spectra(spectra)


def test_a_lightcone_is_not_copied_in_or_out(cone):
    for field in cone.brightness_temp, cone.density, dawn21.images(cone).noisy:
        assert field.flags.writeable  # as only the arrays are that the library itself works on
    values = cone.brightness_temp.copy()
    own = dawn21.Lightcone.from_arrays(values, cone.redshift, 64)
    before = dawn21.observe(own)["signal_nowedge"]
    np.testing.assert_array_equal(before, dawn21.observe(cone)["signal_nowedge"])
    own.brightness_temp = 2 * values
    assert np.array_equal(values, 2 * cone.brightness_temp)
    np.testing.assert_allclose(dawn21.observe(own)["signal_nowedge"], 4 * before, rtol=1e-6)


def test_an_array_keeps_its_result_alive_and_no_longer():
    draws = dawn21.prior({"campaign.simulator": "slcp", "campaign.samples": 5})
    owner, values = weakref.ref(draws.samples.base.owner), draws.samples[1:]
    gc.disable()
    try:
        del draws
        assert owner() is not None
        del values
        assert owner() is None
    finally:
        gc.enable()


def test_from_a_campaign_to_calibration(folder, database, model):
    assert_same_arrays(database, folder / "database.h5")
    assert_same_arrays(model, folder / "model.h5")
    np.testing.assert_allclose(dawn21.prior(SLCP).samples, database.theta, rtol=1e-8)
    posterior = dawn21.infer(model, table(folder / "observation.csv"), SLCP)
    np.testing.assert_equal(dict(posterior), table(folder / "posterior.csv"))
    assert f"{posterior.log_evidence:.4f} +- {posterior.log_evidence_error:.4f}" in posterior.report
    calibration = dawn21.sbc(model, database, SLCP)
    with h5py.File(folder / "sbc.h5") as file:
        np.testing.assert_array_equal(calibration.ranks, file["ranks"])
    assert dawn21.plots.ranks(calibration) and dawn21.plots.loss(model)


def test_arrays_train_as_the_users_file_does(database, tmp_path):
    settings = {key: value for key, value in SLCP.items() if key.startswith("train.")}
    with h5py.File(tmp_path / "own.h5", "w") as file:
        file["theta"], file["data"] = database.theta, database.data
    command("train", "own.h5", "-o", "model.h5", settings=settings, cwd=tmp_path)
    with pytest.warns(dawn21.ResultWarning) as caught:
        model = dawn21.train(np.asfortranarray(database.theta), database.data.tolist(), settings)
    assert any("comes with no prior" in str(w.message) and w.filename == __file__ for w in caught)
    assert_same_arrays(model, tmp_path / "model.h5")
    bounded = dawn21.train(database.theta, database.data, settings, bounds=dict.fromkeys("abcde", (-3, 3)))
    assert bounded.names == list("abcde")
    assert bounded.log_prior([[0] * 5, [4] * 5]) == pytest.approx([-5 * math.log(6), -math.inf])


def test_data_in_single_precision_train_alike_with_no_copy(tmp_path):
    theta, data = np.random.default_rng(1).normal(size=(2, 5000, 8)).astype("f4")
    theta, settings = theta.astype("f8"), {"train.estimator": "varying-var", "train.max_epochs": 1}
    dawn21.train(theta, data.astype("f8"), settings, output=tmp_path / "model.h5")
    tracemalloc.start()
    model = dawn21.train(theta, data, settings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_same_arrays(model, tmp_path / "model.h5")
    assert peak < data.nbytes


def test_a_result_on_disk_is_saved_byte_for_byte(tmp_path):
    database = dawn21.campaign(SLCP, output=tmp_path / "first.h5")
    database.save(tmp_path / "second.h5")
    database.save(tmp_path / "first.h5", overwrite=True)
    assert (tmp_path / "first.h5").read_bytes() == (tmp_path / "second.h5").read_bytes()
    assert np.array_equal(dawn21.load_database(tmp_path / "second.h5").data, database.data)


def test_a_model_is_a_density_that_its_draws_follow(tmp_path):
    rng = np.random.default_rng(1)
    theta = rng.uniform(-1, 1, 1500)
    settings = {"train.estimator": "varying-var", "train.width": 16, "train.max_epochs": 40}
    dawn21.train(theta, 3 * theta + rng.normal(0, 0.5, 1500), settings).save(tmp_path / "model.h5")
    model = dawn21.load_model(tmp_path / "model.h5")
    (tmp_path / "model.h5").unlink()
    x = np.linspace(-3, 5, 400)
    density = np.exp([model.log_likelihood([0.3], [value]) for value in x])
    assert density.sum() * (x[1] - x[0]) == pytest.approx(1, abs=0.01)
    draws = model.draw(np.full((5000, 1), 0.3), seed=1)
    assert (
        draws.mean() == pytest.approx(np.average(x, weights=density), abs=0.03) == pytest.approx(0.9, abs=0.2)
    )
    many = model.log_likelihood(np.linspace(-1, 1, 10001)[:, None], [0.9])
    assert many[6500] == pytest.approx(model.log_likelihood([0.3], [0.9]), abs=1e-4)


def test_c2st(tmp_path):
    samples = np.random.default_rng(1).normal(size=(2, 200, 2)) + [[[0]], [[1]]]
    for name, values in zip("ab", samples, strict=True):
        np.savetxt(tmp_path / name, values, delimiter=",")
    assert f"{dawn21.c2st(*samples):.4f}" == command("c2st", "a", "b", cwd=tmp_path).stdout.split()[-1]


def test_sample_finds_a_gaussian_and_its_evidence():
    def log_likelihood(theta):
        return -0.5 * np.sum(((theta - [1, -2]) / 0.1) ** 2, axis=1)

    posterior = dawn21.sample(log_likelihood, [[-5, 5], [-4, 4]], {"infer.samples": 3000})
    assert posterior.samples.mean(axis=0) == pytest.approx([1, -2], abs=0.01)
    assert posterior.samples.std(axis=0) == pytest.approx([0.1, 0.1], rel=0.06)
    assert (
        abs(posterior.log_evidence - math.log(0.02 * math.pi / 80)) < 4 * posterior.log_evidence_error < 0.2
    )
    assert dawn21.sample(log_likelihood, {"a": (-5, 5), "b": (-4, 4)}, {"infer.hold": {"a": 1}}).names == [
        "b"
    ]


def test_a_campaign_resumes_after_the_simulator_raises(tmp_path):
    def function(theta, rng):
        calls.append(theta)
        if len(calls) == 70:
            raise KeyError("mine")
        return [theta[0] + rng.normal(), np.nan if theta[0] > 0.95 else 0.0]

    calls, simulator = [], dawn21.Simulator(function, {"a": (0, 1)})
    settings = {"campaign.samples": 100, "campaign.failures": 20}
    with pytest.raises(KeyError, match="mine") as caught:
        dawn21.campaign(settings, simulator, output=tmp_path / "own.h5")
    assert isinstance(caught.value, dawn21.Error) and isinstance(caught.value.__cause__, KeyError)
    assert 0 < len(dawn21.load_database(tmp_path / "own.h5")) < 70
    resumed = dawn21.campaign(settings, simulator, output=tmp_path / "own.h5")
    assert len(calls) < 140 and 80 < len(resumed) < 100 and resumed.theta.max() <= 0.95
    np.testing.assert_array_equal(resumed.data, dawn21.campaign(settings, simulator).data)
    with pytest.raises(dawn21.Error, match="overwrite=True"):
        dawn21.campaign(settings, dawn21.Simulator(function, {"a": (0, 2)}), output=tmp_path / "own.h5")


def test_a_campaign_in_memory_that_fails_keeps_what_was_finished():
    simulator = dawn21.Simulator(lambda theta, _: np.nan if 0.4 < theta[0] < 0.6 else [1, *theta], [[0, 1]])
    with pytest.raises(dawn21.Error, match=r"campaign\.failures.*`database`") as caught:
        dawn21.campaign({"campaign.samples": 50}, simulator)
    kept = caught.value.database
    assert 30 < len(kept) < 50 and np.array_equal(kept.data[:, 1:], kept.theta.astype(kept.data.dtype))


def test_results_can_be_pickled(cone, database, model):
    for result in cone, database, model:
        copy = pickle.loads(pickle.dumps(result))
        np.testing.assert_equal({name: copy[name] for name in copy}, {name: result[name] for name in result})
    point = database.theta[0], database.data[0]
    assert copy.log_likelihood(*point) == model.log_likelihood(*point)


def test_named_columns_count_by_their_names(database, model):
    theta, observation = database.theta[:7], database.data[0]
    backwards = dict(zip(model.names[::-1], theta.T[::-1], strict=True))
    named = dict(zip(model.data_names[::-1], observation[::-1], strict=True))
    for given in backwards, np.rec.fromarrays(backwards.values(), names=list(backwards)):
        assert np.array_equal(model.log_likelihood(given, named), model.log_likelihood(theta, observation))
    posterior = dawn21.sample(lambda t: 0 * t[:, 0], {"b": (2, 3), "a": (0, 1)}, names=["a", "b"])
    assert posterior["a"].max() < 1 < posterior["b"].min() and np.asarray(posterior).shape[1] == 2
    assert len(dawn21.plots.corner(posterior.samples, truth=[0.5, 2.5]).axes) == 3


def test_settings_may_be_numpy_values_in_sections():
    plain = {"campaign.samples": 3, "prior.parameters": "l_x, e0"}
    sections = {"campaign": {"samples": np.float32(3)}, "prior": {"parameters": np.array(["l_x", "e0"])}}
    np.testing.assert_equal(dict(dawn21.prior(sections)), dict(dawn21.prior(plain)))


def test_merge_and_covariance(database, tmp_path):
    other = dawn21.campaign(SLCP | {"campaign.seed": 2, "campaign.samples": 9})
    assert np.array_equal(dawn21.merge([database, other]).data, np.vstack([database.data, other.data]))
    ensemble = dawn21.campaign(SLCP | {"campaign.theta": "fixed"}, output=tmp_path / "ensemble.h5")
    fiducial = dawn21.covariance(tmp_path / "ensemble.h5", output=tmp_path / "fiducial.h5")
    np.testing.assert_allclose(fiducial["/covariance"], np.cov(ensemble.data.T), rtol=1e-5)


def test_no_output_replaces_an_input(folder):
    model = dawn21.load_model(folder / "model.h5")
    with pytest.raises(dawn21.Error, match="an argument"):
        dawn21.sbc(model, folder / "database.h5", output=folder / "model.h5", overwrite=True)
    with pytest.raises(dawn21.Error, match="exists already"):
        model.save(folder / "database.h5")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: dawn21.simulate({"box.cels": 16}), "the nearest is 'box.cells'"),
        (lambda m: dawn21.simulate({"box.cells": 16.5}), "box.cells"),
        (lambda m: dawn21.simulate({"box.cells": "16\0junk"}), "not a name"),
        (lambda m: dawn21.simulate(16), "dictionary"),
        (lambda m: dawn21.simulate({"box.cells": 2048}), "box.cells"),
        (lambda m: dawn21.observe(np.zeros((8, 8, 8))), "from_arrays"),
        (lambda m: dawn21.observe(m), "not a lightcone"),
        (lambda m: dawn21.load_model("missing.h5"), "missing.h5"),
        (lambda m: dawn21.train(np.zeros((50, 2)), np.zeros((40, 2))), "50"),
        (lambda m: dawn21.train([[1, 2], [3]], [1, 2]), "theta must be an array"),
        (lambda m: dawn21.train(np.zeros((0, 2)), np.zeros((0, 2))), "shape"),
        (lambda m: dawn21.train(np.ones((50, 1)), np.ones(50), bounds=[[2, 3]]), "outside its bounds"),
        (lambda m: dawn21.infer(m, SLCP), "settings were given in the place"),
        (lambda m: dawn21.simulate(BOX).history["spin"], "only .*neutral_fraction"),
        (lambda m: m.log_likelihood({"a": 1}, np.zeros(8)), "no column parameter_1"),
        (lambda m: m.draw(np.zeros(5), seed=-1), "seed"),
        (lambda m: dawn21.sample(lambda t: 1 / 0, [[0, 1]]), "the likelihood raised ZeroDivisionError"),
        (lambda m: dawn21.campaign({}, dawn21.Simulator(lambda *_: np.nan, [[0, 1]])), "returned nan"),
        (
            lambda m: dawn21.campaign({"prior.source": "a"}, dawn21.Simulator(lambda t, _: t, [[0, 1]])),
            "flat",
        ),
        (lambda m: dawn21.infer(m, [1, 2, 3]), "has 3 values"),
        (lambda m: m.log_likelihood(np.zeros((5, 4)), np.zeros(8)), r"\[n, 5\]"),
        (lambda m: m.log_likelihood(np.zeros((4, 5)), np.zeros(7)), "takes 8"),
        (lambda m: m.log_likelihood(np.zeros((4, 5)), np.ma.masked_all(8)), "is nan"),
        (lambda m: dawn21.sample(lambda t: t, [[0, 1]] * 2), "returned the shape"),
        (lambda m: dawn21.sample(lambda t: t[:, 0] * np.nan, [[0, 1]]), "is nan at theta_1"),
        (lambda m: dawn21.sample(lambda t: t, [[1, 0]]), "rising order"),
        (lambda m: dawn21.sample(lambda t: t, [[0, 1]] * 2, names=["a", "a"]), "twice"),
        (lambda m: dawn21.campaign({}, lambda t, rng: t), "dawn21.Simulator"),
    ],
)
def test_bad_input_raises_an_error_that_names_the_cause(model, call, message, capfd):
    with pytest.raises(dawn21.Error, match=message):
        call(model)
    assert capfd.readouterr() == ("", "")


def test_fields_and_boxes_are_found_by_name(cone):
    names = {"brightness_temp", "neutral_fraction", "density", "spin_temp", "velocity", "redshift"}
    assert set(cone.coeval) == names <= set(dir(cone)) and list(cone.coeval["redshift"]) == [9, 7]
    boxes = dawn21.simulate(BOX | {"simulate.coeval_redshifts": np.array([7.0])}).coeval
    np.testing.assert_array_equal(boxes["spin_temp"], cone.coeval["spin_temp"][1:])


def test_a_forecast_is_the_commands_and_lends_its_simulations(tmp_path):
    job = {"box.cells": 16, "box.length": 64, "prior.source": "flat", "telescope.integration": 600}
    job |= {"forecast.realisations": 1, "prior.parameters": "l_x e0"}
    in_memory, on_disk = dawn21.forecast(job), dawn21.forecast(job, output=tmp_path / "ska")
    written = np.genfromtxt(tmp_path / "ska" / "sensitivity.csv", delimiter=",", names=True)
    assert in_memory.sensitivity["error"] == pytest.approx(written["error"])
    assert in_memory.sigma == on_disk.sigma
    assert np.square(list(in_memory.sigma.values())) == pytest.approx(in_memory.covariance.diagonal())
    deeper = [
        dawn21.forecast({"telescope.hours": 4000}, earlier) for earlier in (in_memory, tmp_path / "ska")
    ]
    assert deeper[0].signal_to_noise == deeper[1].signal_to_noise > in_memory.signal_to_noise
    assert len(dawn21.plots.fisher(in_memory).axes) == 3


def test_a_list_of_observations_is_one_of_independent_fields():
    rng = np.random.default_rng(4)
    theta = rng.uniform(-1, 1, (1500, 1))
    keys = {"train.estimator": "varying-var", "train.layers": 1, "train.width": 16, "train.max_epochs": 60}
    model = dawn21.train(theta, theta + 0.2 * rng.normal(size=(1500, 2)), keys)
    fields = [np.array([0.1, 0.3]), [0.2, 0.4], [0.3, 0.1], [0.0, 0.2]]
    samples = dawn21.infer(model, fields).samples
    assert (samples.mean(), samples.std()) == pytest.approx((0.2, 0.2 / 8**0.5), abs=0.02)
