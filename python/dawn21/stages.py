"""The stages of the pipeline. The package's docstring describes the arguments that they share."""

from collections.abc import Mapping, Sequence
from ctypes import byref, c_double, c_void_p
from typing import Any

import numpy as np

from ._arrays import (
    Bounds,
    Names,
    as_array,
    column_names,
    file_input,
    parameters,
    rows_and_names,
    table,
    table_input,
)
from ._job import WORLD, Communicator, FilePath, Handle, Job, Settings, encode, full_path, is_path, plain_job
from ._messages import Progress
from .errors import Error, InputError
from .model import Model
from .own_functions import Simulator
from .results import Calibration, Database, Forecast, Lightcone, Prediction, Result, Spectra
from .samples import Posterior, Samples


def output_path(output: FilePath | None) -> bytes | None:
    return None if output is None else full_path(output)


def simulate(
    settings: Settings = None,
    *,
    output: FilePath | None = None,
    overwrite: bool = False,
    progress: Progress = True,
) -> Lightcone:
    """One lightcone. With an output it stays on disk until you ask for its values."""
    job = Job(settings, overwrite, progress)
    return Lightcone(job.make("simulate", output_path(output)), job.report)


def observe(
    cone: Lightcone | FilePath,
    settings: Settings = None,
    *,
    output: FilePath | None = None,
    overwrite: bool = False,
    progress: Progress = True,
) -> Spectra:
    """The power spectra of a lightcone as the telescope sees it. A file may also be one of 21cmFAST's."""
    if isinstance(cone, np.ndarray):
        raise InputError("give an array with its geometry: Lightcone.from_arrays(array, redshift, box_mpc)")
    job = Job(settings, overwrite, progress)
    tables = Result(job.make("observe", file_input(cone, "the lightcone"), output_path(output)))
    spectra = Spectra(tables._columns("/spectra"))
    if "/cylindrical" in tables:
        spectra.cylindrical = tables._columns("/cylindrical")
    return spectra


def images(
    cone: Lightcone | FilePath,
    settings: Settings = None,
    *,
    output: FilePath | None = None,
    overwrite: bool = False,
    progress: Progress = True,
) -> Lightcone:
    """The telescope's cubes of images, as the attributes `signal`, `noisy` and `observed`."""
    job = Job(settings, overwrite, progress)
    return Lightcone(job.make("observe_into_hdf5", file_input(cone, "the lightcone"), output_path(output)))


def reobserve(
    database: Database | FilePath,
    settings: Settings = None,
    *,
    output: FilePath | None = None,
    overwrite: bool = False,
    progress: Progress = True,
    comm: Communicator | None = None,
) -> Database:
    """The same simulations under another telescope."""
    job = Job(settings, overwrite, progress, comm)
    return Database(job.make("observe_into_hdf5", file_input(database, "the database"), output_path(output)))


def prior(settings: Settings = None, *, output: FilePath | None = None, overwrite: bool = False) -> Samples:
    """campaign.samples draws from the prior: the parameters that a campaign would simulate."""
    return Samples(Result(Job(settings, overwrite).make("prior", output_path(output))))


def give_simulator(simulator: Simulator | None, job: Job) -> object:
    if not isinstance(simulator, Simulator | None):
        raise InputError("give your function with its prior, as dawn21.Simulator(function, bounds)")
    return simulator and simulator._give_to(job)


def campaign(
    settings: Settings = None,
    simulator: Simulator | None = None,
    *,
    output: FilePath | None = None,
    overwrite: bool = False,
    progress: Progress = True,
    comm: Communicator | None = WORLD,
) -> Database:
    """campaign.samples simulations from the prior, with your simulator or else with campaign.simulator.

    Under mpirun every rank must call it, and each gets the whole database; comm=None keeps it to this rank.
    With an output, finished simulations survive a crash or Ctrl-C, and the next call goes on from them.
    Without one, the exception that ends a campaign holds them, as `database`.
    """
    job = Job(settings, overwrite, progress, comm)
    _kept = give_simulator(simulator, job)
    handle = Handle()
    try:
        job.call("campaign", output_path(output), byref(handle._as_parameter_))
    except BaseException as error:
        if handle._as_parameter_:
            vars(error)["database"] = Database(handle)
            if isinstance(error, Error):
                error.args = (f"{error}. This exception's `database` holds the finished simulations",)
        raise
    return Database(handle, job.report)


def merge(
    databases: Sequence[Database | FilePath], *, output: FilePath | None = None, overwrite: bool = False
) -> Database:
    """The finished simulations of databases that differ only in their seeds."""
    if not isinstance(databases, list | tuple):
        raise InputError(f"give a list of databases, and not a {type(databases).__name__}")
    job, inputs = Job(overwrite=overwrite), [file_input(each, "a database") for each in databases]
    pointers = (c_void_p * len(inputs))(*(each._as_parameter_ for each in inputs))
    return Database(job.make("merge", pointers, len(inputs), output_path(output)), job.report)


def covariance(
    ensemble: FilePath, settings: Settings = None, *, output: FilePath, overwrite: bool = False
) -> Result:
    """The mean and covariance of a campaign at fixed parameters. It works on files alone."""
    job = Job(settings, overwrite)
    return Result(job.make("covariance", encode(ensemble), output_path(output)), job.report)


def simulations(
    first: Any, second: Any, settings: Settings, bounds: Bounds | None, names: Names, data_names: Names
) -> tuple[Handle, Handle | None, Settings]:
    """Sorts out (theta, data, settings), (database, settings) and (theta.csv, data.csv, settings)."""
    if not (is_path(first) or isinstance(first, Result)):
        if names is None and isinstance(bounds, Mapping):
            names = column_names(first) or list(bounds)
        box = None if bounds is None else parameters(bounds, names)
        theta = table(first, "theta", names)
        is_single = isinstance(second, np.ndarray) and second.dtype == np.float32  # then it needs no copy
        data, labels = rows_and_names(
            second, "data", data_names, dtype=np.float32 if is_single else np.float64
        )
        arguments = byref(theta), byref(as_array(data)), labels, box and byref(box)
        return plain_job().make("from_simulations", *arguments, borrowed=(theta, data)), None, settings
    if not (bounds is names is data_names is None):
        raise InputError("bounds and names go with arrays; a database or a file has its own")
    if is_path(first) and is_path(second):
        return file_input(first, "theta"), file_input(second, "data"), settings
    if second is not None and settings is not None:
        raise InputError("a database holds its own data, so give only the settings after it")
    return file_input(first, "the database"), None, settings if second is None else second


def train(
    theta: Any,
    data: Any = None,
    settings: Settings = None,
    *,
    bounds: Bounds | None = None,
    names: Names = None,
    data_names: Names = None,
    output: FilePath | None = None,
    overwrite: bool = False,
    progress: Progress = True,
    comm: Communicator | None = None,
) -> Model:
    """Learns the likelihood: train(theta, data, settings) from arrays, or train(database, settings).

    Arrays are [simulations, parameters] and [simulations, data]. Their prior is flat within `bounds`, or
    else over the range of theta.
    """
    first, second, settings = simulations(theta, data, settings, bounds, names, data_names)
    job = Job(settings, overwrite, progress, comm)
    return Model(job.make("train", first, second, output_path(output)), job.report)


def as_fields(observation: Any) -> Sequence[Any]:
    """A list of numbers is one observation, even as a column."""

    def is_whole(item: Any) -> bool:
        return is_path(item) or isinstance(item, Mapping | Result) or np.size(item) > 1

    if isinstance(observation, list | tuple) and observation and all(map(is_whole, observation)):
        return observation
    return [] if observation is None else [observation]


def infer(
    model: Model | FilePath,
    observation: Any = None,
    settings: Settings = None,
    *,
    output: FilePath | None = None,
    overwrite: bool = False,
    progress: Progress = True,
) -> Posterior:
    """The posterior of an observation: an array, a file, or the table from `observe`.

    Give the whole table if you have it, since its bins and its physics are then checked against the model's.
    A list of observations is one of independent fields.
    """
    job = Job(settings, overwrite, progress)
    fields = [table_input(each, "the observation", (1, -1)) for each in as_fields(observation)]
    pointers = (c_void_p * len(fields))(*(each._as_parameter_ for each in fields))
    handle = job.make(
        "infer_fields", file_input(model, "the model"), pointers, len(fields), output_path(output)
    )
    return Posterior(Result(handle, job.report))


def sbc(
    model: Model | FilePath,
    theta: Any,
    data: Any = None,
    settings: Settings = None,
    *,
    output: FilePath | None = None,
    overwrite: bool = False,
    progress: Progress = True,
    comm: Communicator | None = None,
) -> Calibration:
    """Simulation-based calibration: sbc(model, database, settings), or sbc(model, theta, data, settings).

    It uses the simulations that the model was neither trained nor validated on.
    """
    first, second, settings = simulations(theta, data, settings, None, None, None)
    job = Job(settings, overwrite, progress, comm)
    handle = job.make("sbc", file_input(model, "the model"), first, second, output_path(output))
    return Calibration(handle, job.report)


def predict(
    posterior: Any,
    settings: Settings = None,
    *,
    output: FilePath | None = None,
    overwrite: bool = False,
    progress: Progress = True,
    comm: Communicator | None = None,
) -> Prediction:
    """Simulates predict.samples samples of a posterior, which is a path or has columns by name.

    Only a file of dawn21's knows its own box and physics. For any other posterior, give them as settings.
    """
    job = Job(settings, overwrite, progress, comm)
    return Prediction(
        job.make("predict", table_input(posterior, "the posterior"), output_path(output)), job.report
    )


def c2st(reference: Any, other: Any, settings: Settings = None) -> float:
    """How well a classifier tells two sets of samples apart, from 0.5 (not at all) to 1."""
    accuracy = c_double()
    samples = table_input(reference, "the reference samples"), table_input(other, "the other samples")
    Job(settings).call("c2st", *samples, byref(accuracy))
    return accuracy.value


def forecast(
    settings: Settings = None,
    earlier: Forecast | FilePath | None = None,
    *,
    output: FilePath | None = None,
    overwrite: bool = False,
    progress: Progress = True,
    comm: Communicator | None = None,
) -> Forecast:
    """A telescope's errors and a Fisher matrix. An `earlier` forecast or folder lends its simulations."""
    job = Job(settings, overwrite, progress, comm)
    lender = None if earlier is None else file_input(earlier, "the earlier forecast")
    return Forecast(job.make("forecast", lender, output_path(output)), job.report)


def run(
    settings: Settings = None,
    simulator: Simulator | None = None,
    *,
    output: FilePath,
    overwrite: bool = False,
    progress: Progress = True,
    comm: Communicator | None = WORLD,
) -> str:
    """The whole job into a folder, in sequential rounds if campaign.rounds asks. Returns the report."""
    job = Job(settings, overwrite, progress, comm)
    _kept = give_simulator(simulator, job)
    job.call("run", output_path(output))
    return job.report
