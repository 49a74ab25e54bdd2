"""The campaign's own costs: storing cheap rows, the master, a second worker, and observing rows again."""

import subprocess
import sys
from pathlib import Path

from meter import ENVIRONMENT, MPIRUN, Usage, measure


def cheap_rows(program: Path, database: str) -> None:
    print("SLCP on a master and two workers")
    print("    rows  writers   fill [s]  rows/s  peak [MB]  open and verify [s]")
    for rows in 78_000, 780_000:
        for writers in "workers", "master":
            job = {"campaign.simulator": "slcp", "campaign.samples": rows, "campaign.writers": writers}
            fill = measure(program, 3, ["campaign", "-o", database, "--overwrite"], job)
            (info,) = measure(program, 1, ["info", database], {})
            wall, peak = fill[0].wall, max(rank.megabytes for rank in fill)
            print(f"{rows:8d}  {writers:8s} {wall:8.2f} {rows / wall:8.0f} {peak:10.0f} {info.wall:20.2f}")


def real_rows(program: Path, database: str) -> None:
    rows = 200

    def campaign(workers: int, samples: int) -> list[Usage]:
        job = {"box.cells": 32, "box.length": 96, "campaign.samples": samples}
        return measure(program, workers + 1, ["campaign", "-o", database, "--overwrite"], job)

    print(f"Lightcones of 32 cells, {rows} a worker; the rates leave out start-up")
    rates = []
    for workers in 1, 2:
        short, full = campaign(workers, workers)[0], campaign(workers, workers * (rows + 1))[0]
        rates.append(workers * rows / (full.wall - short.wall))
        share = full.cpu / full.wall
        print(f"    {workers} worker(s): {rates[-1]:.2f} rows/s, and the master takes {share:.2%} of a core")
    print(f"    two workers reach {rates[1] / (2 * rates[0]):.1%} of twice one worker's rate")

    (again,) = measure(
        program, 1, ["observe", database, "-o", f"{database}.other", "--overwrite"], {"telescope.hours": 100}
    )
    simulated = 2 * (rows + 1) / rates[0]
    print(
        f"    observing them again: {again.cpu:.2f} s with start-up, {simulated / again.cpu:.0f} times faster"
    )


def run(program: Path, work: Path, python: Path) -> None:
    database = str(work / "campaign.h5")
    cheap_rows(program, database)
    sys.stdout.flush()
    subprocess.run([*MPIRUN, "3", program.parent / "bench" / "master", database], env=ENVIRONMENT, check=True)
    real_rows(program, database)
