"""The whole infer, sbc and covariance commands, on small and large inputs."""

from pathlib import Path

import h5py
import numpy as np
from meter import measure
from train import train, write_table

CASES = 80


def learned(program: Path, work: Path) -> None:
    model, observation, output = (str(work / name) for name in ("model.h5", "observation.csv", "output"))
    print(f"    rows  bins  infer [s]  peak [MB]  sbc of {CASES} cases [s]  peak [MB]")
    for rows, bins in (1000, 8), (1000, 400), (780_000, 8), (780_000, 400):
        table = write_table(work / "table.h5", rows, bins)
        train(program, table, max_epochs=max(1, 50_000 // rows))
        with h5py.File(table) as file:
            np.savetxt(observation, file["data"][-1])
        (infer,) = measure(program, 1, ["infer", model, observation, "-o", output, "--overwrite"], {})
        (sbc,) = measure(
            program, 1, ["sbc", model, str(table), "-o", output, "--overwrite"], {"sbc.cases": CASES}
        )
        print(
            f"{rows:8d} {bins:5d} {infer.cpu:10.2f} {infer.megabytes:10.0f}"
            f" {sbc.cpu:20.2f} {sbc.megabytes:10.0f}",
            flush=True,
        )


def ensembles(program: Path, work: Path) -> None:
    words = ["covariance", str(work / "ensemble.h5"), "-o", str(work / "output"), "--overwrite"]
    print("realisations  bins  ranks  covariance, wall [s]  peak [MB]")
    for rows, bins, ranks in (1000, 44, 1), (780_000, 44, 1), (6000, 3000, 1), (6000, 3000, 2):
        with h5py.File(words[1], "w") as file:
            file["data"] = np.random.default_rng(1).standard_normal((rows, bins), "f4")
        root = measure(program, ranks, words, {})[0]
        print(f"{rows:12d} {bins:5d} {ranks:6d} {root.wall:21.2f} {root.megabytes:10.0f}", flush=True)


def run(program: Path, work: Path, python: Path) -> None:
    learned(program, work)
    ensembles(program, work)
