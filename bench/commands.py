"""Every command and every Python function, on a small job and on one that is ten times larger.

Beside each command's time is the estimate that --dry-run gave, as a share of it.
SCALES=1 in the environment runs the small jobs alone.
"""

import os
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np
from meter import ENVIRONMENT, measure, measure_python
from train import write_table

SCALES = [float(scale) for scale in os.environ.get("SCALES", "1 10").split()]
SLCP: dict[str, object] = {"campaign.simulator": "slcp"}
SMALL_BOX: dict[str, object] = {"box.cells": 12, "box.length": 80}
TWO_EPOCHS, FORTY_EPOCHS = {"train.max_epochs": 2}, {"train.max_epochs": 40}


class Step(NamedTuple):
    """One job, as a command and in Python. It may lack either, and may read what an earlier command wrote."""

    name: str  # with the size of the small job
    words: str
    python: str = ""  # statements that see `settings`; only the last is timed
    settings: Mapping[str, object] = {}


def lightcones(scale: float) -> Iterator[Step]:
    cells, few_cells = (round(side * scale ** (1 / 3)) for side in (64, 32))
    box = {"box.cells": cells, "box.length": 3 * cells}
    yield Step("simulate, 64^3 cells", "simulate -o cone.h5", "simulate(settings).brightness_temp", box)
    yield Step("observe, its spectra", "observe cone.h5 -o power.csv", "observe('cone.h5')")
    yield Step("observe, its images", "observe cone.h5 -o cube.h5", "images('cone.h5').observed")
    yield Step("load_lightcone", "", "load_lightcone('cone.h5').brightness_temp")
    arrays = "cone = load_lightcone('cone.h5'); arrays = cone.brightness_temp, cone.redshift, 200"
    yield Step("Lightcone.from_arrays", "", f"{arrays}; Lightcone.from_arrays(*arrays)")
    box = {"box.cells": few_cells, "box.length": 4 * few_cells, "forecast.realisations": 1}
    yield Step("forecast, 32^3 cells", "forecast -o forecast", "forecast(settings)", box)

    rows = SMALL_BOX | {"campaign.samples": round(50 * scale)}
    yield Step("campaign, 50 lightcones", "campaign -o cones.h5", "campaign(settings)", rows)
    hours = {"telescope.hours": 100}
    yield Step("observe, those", "observe cones.h5 -o again.h5", "reobserve('cones.h5', settings)", hours)
    draws = {"campaign.samples": round(78_000 * scale)}
    yield Step("prior, 78,000 draws", "prior -o draws.csv", "prior(settings)", draws)
    yield Step("prior, from that chain", "prior -o few.csv", "prior(settings)", {"prior.source": "draws.csv"})
    yield Step("info, on that chain", "info draws.csv")
    samples = SMALL_BOX | {"predict.samples": round(20 * scale)}
    words = "predict draws.csv -o prediction.h5"
    yield Step("predict, 20 of them", words, "predict('draws.csv', settings)", samples)
    yield Step("load_prediction", "", "load_prediction('prediction.h5')")


def tables(scale: float) -> Iterator[Step]:
    rows = {"campaign.samples": round(78_000 * scale)}
    yield Step("campaign, 78,000 of SLCP", "campaign -o slcp1.h5", "campaign(settings)", SLCP | rows)
    yield Step("campaign, another seed", "campaign -o slcp2.h5", "", SLCP | rows | {"campaign.seed": 2})
    own = "Simulator(lambda theta, rng: rng.normal(theta), [[0, 1]] * 5)"
    yield Step(
        "campaign, 7,800 of your own",
        "",
        f"campaign(settings, {own})",
        {"campaign.samples": round(7800 * scale)},
    )
    yield Step("merge, twice 78,000", "merge slcp1.h5 slcp2.h5 -o both.h5", "merge(['slcp1.h5', 'slcp2.h5'])")
    yield Step("info, on the result", "info both.h5")
    yield Step("load_database", "", "load_database('both.h5')")
    yield Step("Database.save", "", "database = load_database('both.h5'); database.save('saved.h5')")
    words, python = "covariance ensemble.h5 -o fiducial.h5", "covariance('ensemble.h5', output='other.h5')"
    yield Step("covariance, 78,000 of 44 bins", words, python)
    yield Step("c2st, 2,000 samples", "c2st first.csv second.csv", "c2st('first.csv', 'second.csv')")


def likelihoods(scale: float) -> Iterator[Step]:
    arrays = "import h5py; file = h5py.File('table.h5'); theta, data = file['theta'][:], file['data'][:]"
    python = f"{arrays}; train(theta, data, settings)"
    yield Step("train, 2 epochs on 78,000", "train table.h5 -o model.h5", python, TWO_EPOCHS)
    yield Step("train, the same from CSV", "train theta.csv data.csv -o text.h5", "", TWO_EPOCHS)
    yield Step("load_model", "", "load_model('model.h5')")
    model = f"{arrays}; model = load_model('model.h5')"
    for call in "log_likelihood(theta, data[0])", "log_prior(theta)", "draw(theta)":
        yield Step(f"Model.{call.partition('(')[0]}, 78,000 points", "", f"{model}; model.{call}")

    samples, cases = {"infer.samples": round(2000 * scale)}, {"sbc.cases": round(20 * scale)}
    words, python = "infer model.h5 mock.csv -o posterior.csv", "infer('model.h5', 'mock.csv', settings)"
    yield Step("infer, 2,000 samples", words, python, samples)
    python = "sample(lambda theta: -50 * (theta**2).sum(axis=1), [[-1, 1]] * 5, settings)"
    yield Step("sample, 2,000 samples", "", python, samples)
    yield Step(
        "sbc, 20 cases", "sbc model.h5 table.h5 -o sbc.h5", "sbc('model.h5', 'table.h5', settings)", cases
    )


def whole_jobs(scale: float) -> Iterator[Step]:
    """Training ends after a fixed number of epochs, except in the study, which tests its whole estimate."""
    job = SLCP | FORTY_EPOCHS | {"campaign.samples": round(3000 * scale), "sbc.cases": round(5 * scale)}
    yield Step("run, 3,000 of SLCP", "run -o folder", "run(settings, output='other')", job)
    yield Step("run, with nothing left to do", "run -o folder", "run(settings, output='other')", job)
    job = SLCP | FORTY_EPOCHS | {"benchmark.budgets": round(1000 * scale), "benchmark.runs": 1}
    yield Step("benchmark, 1,000 of SLCP", "benchmark -o scores", "", job)
    job = SMALL_BOX | {"campaign.samples": round(300 * scale), "study.realisations": round(50 * scale)}
    yield Step(
        "study, 300 lightcones",
        "study -o study",
        "",
        job | {"study.classic": "no", "sbc.cases": round(2 * scale)},
    )


def plots() -> Iterator[Step]:
    inputs = {
        "lightcone": "'cone.h5', 'cube.h5'",
        "fields": "'cone.h5'",
        "spectra": "'power.csv'",
        "sensitivity": "'forecast'",
        "fisher": "'forecast'",
        "prediction": "'prediction.h5'",
        "loss": "'model.h5'",
        "corner": "'draws.csv'",
        "ranks": "'sbc.h5'",
        "benchmark": "'scores'",
    }
    for name, files in inputs.items():
        yield Step(
            f"plots.{name}", "", f"from dawn21 import plots; plots.{name}({files}).savefig('plot.png')"
        )


def steps(scale: float) -> list[Step]:
    return [*lightcones(scale), *tables(scale), *likelihoods(scale), *whole_jobs(scale), *plots()]


def write_inputs(folder: Path, scale: float) -> None:
    folder.mkdir()
    with h5py.File(write_table(folder / "table.h5", round(78_000 * scale), 44)) as table:
        theta, data = table["theta"][:], table["data"][:]
    samples = round(2000 * scale)
    texts = {
        "theta": theta,
        "data": data,
        "mock": data[-1],
        "first": theta[:samples],
        "second": theta[-samples:],
    }
    for name, values in texts.items():
        np.savetxt(folder / f"{name}.csv", values, "%.7g", ",")
    with h5py.File(folder / "ensemble.h5", "w") as ensemble:
        ensemble["data"] = data


def estimated_seconds(program: Path, step: Step, folder: Path) -> float:
    if step.words.startswith("info"):
        return np.nan
    flags = [f"--set={key}={value}" for key, value in step.settings.items()]
    command = [str(program), *step.words.split(), "--dry-run", *flags]
    printed = subprocess.run(command, cwd=folder, env=ENVIRONMENT, check=True, capture_output=True, text=True)
    return 3600 * float(printed.stdout.partition("estimated core-hours:")[2].split()[0])


def figures(program: Path, step: Step, folder: Path) -> str:
    of_command = in_python = ""
    if step.words:
        estimate = estimated_seconds(program, step, folder)
        (used,) = measure(program, 1, step.words.split(), step.settings, folder)
        of_command = f"{used.cpu:7.2f} {used.megabytes:5.0f} {estimate / used.cpu:8.2f}"
    if step.python:
        used = measure_python(program, step.python, step.settings, folder)
        in_python = f"{used.cpu:9.3f} {used.megabytes:5.0f}"
    return f"| {of_command:22s} {in_python:15s}"


def run(program: Path, work: Path, python: Path) -> None:
    folders = [work / str(scale) for scale in SCALES]
    for folder, scale in zip(folders, SCALES, strict=True):
        write_inputs(folder, scale)
    print(" " * 36, *(f"| x {scale:<36g}" for scale in SCALES))
    print(" " * 36, *["| CPU [s]    MB estimate Python [s]   MB"] * len(SCALES))
    for sizes in zip(*map(steps, SCALES), strict=True):
        row = [figures(program, step, folder) for step, folder in zip(sizes, folders, strict=True)]
        print(f"{sizes[0].name:36s}", *row, flush=True)
