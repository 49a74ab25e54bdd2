"""Runs the program under MPI, and measures the time and memory of each rank."""

import os
import subprocess
import sys
from collections import ChainMap
from collections.abc import Mapping
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from typing import NamedTuple

MPI_SETTINGS = {
    "OMPI_MCA_pml": "ob1",
    "OPENBLAS_NUM_THREADS": "1",
}
ENVIRONMENT = ChainMap(MPI_SETTINGS, os.environ)  # a view, which follows the instruction set
MPIRUN = [str(Path(__file__).resolve().parents[1] / "scripts" / "mpirun-here"), "-n"]

# Stands between the launcher and a rank, and prints the rank's number, wall time, CPU time and peak memory.
METER = """
import os, sys, time
start = time.monotonic()
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
wall, cpu = time.monotonic() - start, used.ru_utime + used.ru_stime
rank = os.environ.get("PMIX_RANK") or os.environ["PMI_RANK"]  # from Open MPI or MPICH
os.write(1, f"meter {rank} {wall} {cpu} {used.ru_maxrss / 1024}\\n".encode())
sys.exit(status != 0)
"""

# Runs statements with the package's names at hand, and times the last. getrusage would give the peak memory
# of the parent, if that was higher.
PYTHON_METER = """
import time
from dawn21 import *
rank()  # starts MPI
settings = {settings!r}
{preparation}
wall, cpu = time.monotonic(), time.process_time()
{statement}
wall, cpu = time.monotonic() - wall, time.process_time() - cpu
print(wall, cpu, int(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]) / 1024)
"""


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(
    program: Path, ranks: int, words: list[str], settings: Mapping[str, object], folder: Path | None = None
) -> list[Usage]:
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
    output = subprocess.run(
        command, cwd=folder, env=ENVIRONMENT, check=True, capture_output=True, text=True
    ).stdout
    meters = [line.split()[1:] for line in output.splitlines() if line.startswith("meter")]
    return [Usage(*map(float, meter[1:])) for meter in sorted(meters, key=lambda meter: int(meter[0]))]


def measure_python(program: Path, statements: str, settings: Mapping[str, object], folder: Path) -> Usage:
    """The time of the last statement, and the peak memory of a new interpreter that runs them all."""
    preparation, _, statement = statements.rpartition("; ")
    script = PYTHON_METER.format(settings=settings, preparation=preparation, statement=statement)
    environment = {**ENVIRONMENT, "PYTHONPATH": str(program.parent / "python")}
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=folder,
        env=environment,
        check=True,
        capture_output=True,
        text=True,
    )
    return Usage(*map(float, done.stdout.split()))


def timed(*command: object) -> tuple[float, str]:
    """The CPU seconds of a whole command, started with no launcher, and what it printed."""
    before = sum(getrusage(RUSAGE_CHILDREN)[:2])
    printed = subprocess.check_output(list(map(str, command)), env=ENVIRONMENT, text=True)
    return sum(getrusage(RUSAGE_CHILDREN)[:2]) - before, printed
