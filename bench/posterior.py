"""Posteriors and SBC beside UltraNest, under the paper's mixture network on 44 bins."""

import json
import os
import subprocess
from pathlib import Path
from statistics import NormalDist

import h5py
import numpy as np
from meter import ENVIRONMENT, timed
from train import KEEP_MEMORY, PAPER, train, write_table

CASES = int(os.environ.get("CASES", 7000))
OBSERVATIONS, EPOCHS = 4, 4
LEVELS = np.array([0.025, 0.16, 0.5, 0.84, 0.975])


def write_observations(table: Path, model: Path) -> list[Path]:
    """Rows that the model has not seen."""
    paths = [table.with_name(f"observation{i}.csv") for i in range(OBSERVATIONS)]
    with h5py.File(table) as rows, h5py.File(model) as split:
        for path, row in zip(paths, np.flatnonzero(split["rows/role"][:] == 3), strict=False):
            np.savetxt(path, rows["data"][row][None], delimiter=",")
    return paths


def ultranest(python: Path, *arguments: object) -> list[dict]:
    command = [python, Path(__file__).parent / "peers" / "nested_ultranest.py", *arguments]
    printed = subprocess.check_output(list(map(str, command)), env=ENVIRONMENT | KEEP_MEMORY, text=True)
    return [json.loads(line) for line in printed.splitlines()]


def ultranest_on_model(python: Path, program: Path, model: Path, observations: list[Path]) -> list[dict]:
    return ultranest(python, "served", program.parent / "bench" / "likelihood", model, *observations)


def infer(program: Path, model: Path, observation: Path) -> tuple[float, str]:
    return timed(program, "infer", model, observation, "--overwrite", "-o", model.with_name("posterior.csv"))


def print_speed(
    program: Path, table: Path, model: Path, observations: list[Path], peers: list[dict], cases: int
) -> None:
    seconds, calls, effective = (
        np.mean([peer[key] for peer in peers]) for key in ("seconds", "ncall", "ess")
    )
    print(f"    UltraNest, {effective:.0f} effective samples from {calls:.0f} calls: {seconds:.2f} s")
    ours = np.mean([infer(program, model, observation)[0] for observation in observations])
    print(f"    infer, 2000 independent samples: {ours:.3f} s, {seconds / ours:.0f} times faster", flush=True)
    flags = "--overwrite", "--quiet", f"--set=sbc.cases={cases}"
    ours, printed = timed(program, "sbc", model, table, "-o", model.with_name("sbc.h5"), *flags)
    ranked = int(printed.split()[1].rstrip(","))
    print(f"    sbc, {ranked} cases: {ours:.1f} s, {ranked * seconds / ours:.0f} times faster", flush=True)


def print_agreement(program: Path, model: Path, observations: list[Path], peers: list[dict]) -> None:
    """In standard errors of the difference; the quantiles' take the posterior for a Gaussian."""
    densities = np.array([NormalDist().pdf(NormalDist().inv_cdf(level)) for level in LEVELS])
    for observation, peer in zip(observations, peers, strict=True):
        _, printed = infer(program, model, observation)
        log_z, error = map(float, printed.partition("log evidence:")[2].split()[0:3:2])
        ours = np.loadtxt(model.with_name("posterior.csv"), delimiter=",", skiprows=1)
        errors = np.sqrt(LEVELS * (1 - LEVELS) * (1 / peer["ess"] + 1 / len(ours))) / densities
        offsets = np.quantile(ours, LEVELS, 0) - np.quantile(peer["samples"], LEVELS, 0)
        sigmas = offsets / np.outer(errors, ours.std(0))
        print(
            f"    log Z {log_z:.3f} +- {error:.3f} against {peer['logz']:.2f} +- {peer['logzerr']:.2f};"
            f" {sigmas.size} quantiles differ by {np.sqrt(np.mean(sigmas**2)):.1f} standard errors (rms)"
        )


def run(program: Path, work: Path, python: Path) -> None:
    table, model = write_table(work / "table.h5", 78_000, 44), work / "model.h5"
    train(program, table, 1, max_epochs=EPOCHS, **PAPER)
    observations = write_observations(table, model)
    print(f"CPU time, as a mean over {OBSERVATIONS} observations; dawn21's is the whole command's")
    peers = ultranest(python, "pytorch", table, EPOCHS, *observations)
    print_speed(program, table, model, observations, peers, CASES)
    print("Against UltraNest on the very same likelihood")
    print_agreement(program, model, observations, ultranest_on_model(python, program, model, observations))
