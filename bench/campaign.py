"""The campaign's own costs: storing cheap rows, the master, a second worker, and observing rows again."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OPENBLAS_NUM_THREADS": "1",
}
MPIRUN = ["mpirun", "--oversubscribe", "--bind-to", "none", "-n"]

# Stands between the launcher and a rank, and prints the rank's number, wall time, CPU time and peak memory.
METER = """
import os, sys, time
start = time.monotonic()
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
wall, cpu = time.monotonic() - start, used.ru_utime + used.ru_stime
os.write(1, f"meter {os.environ['PMIX_RANK']} {wall} {cpu} {used.ru_maxrss / 1024}\\n".encode())
sys.exit(status != 0)
"""


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(program: Path, ranks: int, words: list[str], settings: Mapping[str, object]) -> list[Usage]:
    """What each rank used, from the start of its process to the end."""
    flags = [f"--set={key}={value}" for key, value in settings.items()]
    command = [
        *MPIRUN,
        str(ranks),
        sys.executable,
        "-S",
        "-c",
        METER,
        str(program),
        *words,
        "--quiet",
        *flags,
    ]
    output = subprocess.run(command, env=ENVIRONMENT, check=True, capture_output=True, text=True).stdout
    meters = sorted(line.split()[1:] for line in output.splitlines() if line.startswith("meter"))
    return [Usage(*map(float, meter[1:])) for meter in meters]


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
    rows = 100

    def campaign(workers: int, samples: int) -> list[Usage]:
        job = {"box.cells": 32, "box.length": 96, "campaign.samples": samples}
        return measure(program, workers + 1, ["campaign", "-o", database, "--overwrite"], job)

    print(f"Lightcones of 32 cells, {rows} a worker; start-up is taken off by a run of one row a worker")
    rates = []
    for workers in 1, 2:
        short, full = campaign(workers, workers)[0], campaign(workers, workers * (rows + 1))[0]
        rates.append(workers * rows / (full.wall - short.wall))
        share = (full.cpu - short.cpu) / (full.wall - short.wall)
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
