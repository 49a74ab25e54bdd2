"""Posteriors and SBC beside UltraNest, under the paper's mixture network on 44 bins."""

import json
import os
import subprocess
from pathlib import Path
from statistics import NormalDist

import h5py
import numpy as np
from meter import ENVIRONMENT, measure
from train import KEEP_MEMORY, PAPER, train, write_table

CASES = int(os.environ.get("CASES", 7000))
OBSERVATIONS, EPOCHS = 4, 4
LEVELS = np.array([0.025, 0.16, 0.5, 0.84, 0.975])


def write_observations(table: Path) -> list[Path]:
    """Rows that the model has not seen."""
    paths = [table.with_name(f"observation{i}.csv") for i in range(OBSERVATIONS)]
    with h5py.File(table) as rows, h5py.File(table.with_name("model.h5")) as model:
        for path, row in zip(paths, np.flatnonzero(model["rows/role"][:] == 3), strict=False):
            np.savetxt(path, rows["data"][row][None], delimiter=",")
    return paths


def print_agreement(program: Path, words: list[str], peer: dict) -> None:
    """In standard errors of the difference; the quantiles' take the posterior for a Gaussian."""
    printed = subprocess.check_output([program, *words], env=ENVIRONMENT, text=True)
    log_evidence, error = map(float, printed.partition("log evidence:")[2].split()[0:3:2])
    ours = np.loadtxt(words[-1], delimiter=",", skiprows=1)
    densities = np.array([NormalDist().pdf(NormalDist().inv_cdf(level)) for level in LEVELS])
    errors = np.sqrt(LEVELS * (1 - LEVELS) * (1 / peer["ess"] + 1 / len(ours))) / densities
    offsets = np.quantile(ours, LEVELS, 0) - np.quantile(peer["samples"], LEVELS, 0)
    sigmas = offsets / np.outer(errors, ours.std(0))
    print(
        f"    log Z {log_evidence:.3f} +- {error:.3f} against {peer['logz']:.2f} +- {peer['logzerr']:.2f};"
        f" {sigmas.size} quantiles differ by {np.sqrt(np.mean(sigmas**2)):.1f} standard errors (rms)"
    )


def run(program: Path, work: Path, python: Path) -> None:
    table, model = write_table(work / "table.h5", 78_000, 44), work / "model.h5"
    train(program, table, 1, max_epochs=EPOCHS, **PAPER)
    observations = write_observations(table)
    driver, server = (
        Path(__file__).parent / "peers" / "nested_ultranest.py",
        program.parent / "bench" / "likelihood",
    )
    command = [python, driver, table, EPOCHS, server, model, *observations]
    printed = subprocess.check_output(list(map(str, command)), env=ENVIRONMENT | KEEP_MEMORY, text=True)
    peers = [json.loads(line) for line in printed.splitlines()]
    seconds, calls, effective = (
        np.mean([peer["pytorch"][key] for peer in peers]) for key in ("seconds", "ncall", "ess")
    )
    print(f"CPU time, as a mean over {OBSERVATIONS} observations; dawn21's is the whole command's")
    print(f"    UltraNest, {effective:.0f} effective samples from {calls:.0f} calls: {seconds:.2f} s")

    commands = [
        ["infer", str(model), str(path), "--overwrite", "-o", str(work / "posterior.csv")]
        for path in observations
    ]
    for samples in 2000, 10_000:
        ours = np.mean([measure(program, 1, words, {"infer.samples": samples})[0].cpu for words in commands])
        print(
            f"    infer, {samples} independent samples: {ours:.3f} s, {seconds / ours:.0f} times faster",
            flush=True,
        )
    (sbc,) = measure(
        program,
        1,
        ["sbc", str(model), str(table), "--overwrite", "-o", str(work / "sbc.h5")],
        {"sbc.cases": CASES},
    )
    print(f"    sbc, {CASES} cases: {sbc.cpu:.1f} s, {CASES * seconds / sbc.cpu:.0f} times faster")

    print("Against UltraNest on the very same likelihood")
    for words, peer in zip(commands, peers, strict=True):
        print_agreement(program, words, peer["same"])
