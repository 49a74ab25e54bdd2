"""How the tests start the program."""

import fcntl
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from instruction_sets import AVX2_LIMITS, supported

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / os.environ.get("DAWN21_BUILD", "build")
PROGRAM = BUILD / "dawn21"

# A build for AVX2 is tested as it would run on such a CPU: the libraries use no wider vectors either.
BUILD_FLAGS = (BUILD / "flags").read_text().split() if (BUILD / "flags").exists() else []
if "avx2" in BUILD_FLAGS and "avx512f" not in BUILD_FLAGS and "avx512" in supported():
    os.environ.update(AVX2_LIMITS)

ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",  # tests have more ranks than cores
    "MPIR_CVAR_CH4_PROGRESS_THROTTLE": "1",  # the same, for MPICH
    "MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT": "100",
    "OMPI_MCA_pml": "ob1",  # one node: start faster
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONPATH": str(BUILD / "python"),
}


def launcher(ranks):
    return [str(ROOT / "scripts" / "mpirun-here"), "-n", str(ranks)] if ranks > 1 else []


def python_with_packages():
    """A Python that also has GetDist, emcee and mpi4py. The first call installs them."""
    with open(BUILD / "getdist.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        target = BUILD / "getdist" / "installed"
        subprocess.run(
            ["make", "-s", "-C", ROOT, f"BUILD={BUILD}", f"PYTHON={sys.executable}", target], check=True
        )
    return BUILD / "getdist" / "bin" / "python"


JOB_FILES = tempfile.TemporaryDirectory()


def job_file(settings):
    with tempfile.NamedTemporaryFile("w", suffix=".ini", dir=JOB_FILES.name, delete=False) as file:
        file.writelines(f'{key} = "{value}"\n' for key, value in settings.items())
    return file.name


def command_line(*words, settings=None, overrides=None, ranks=1):
    """`settings` go into a job file, so several commands can share them. `overrides` are given by --set."""
    flags = ["--job", job_file(settings)] if settings else []
    flags += [f"--set={key}={value}" for key, value in (overrides or {}).items()]
    return [*launcher(ranks), str(PROGRAM), *map(str, words), *flags]


def dawn21(*words, settings=None, overrides=None, ranks=1, status=0, **options):
    """Run the program, check its exit status, and return the finished process."""
    command = command_line(*words, settings=settings, overrides=overrides, ranks=ranks)
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def refusal(*words, **options):
    """The one message with which the program refuses bad input."""
    lines = dawn21(*words, status=2, **options).stderr.splitlines()
    (message,) = (line for line in lines if line.startswith("dawn21:") and "warning:" not in line)
    return message
