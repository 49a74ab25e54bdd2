"""include/dawn21.h for ctypes, and loading the shared library."""

import atexit
import ctypes
import os
import sys
import threading
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

from .errors import Error

OK, FAILED, BAD_INPUT, CANNOT_RESUME, STOPPED = 0, 1, 2, 3, 75
WARNING, NOTE, PROGRESS, POLL = range(4)
ARRAYS, COLUMNS, ATTRIBUTES = range(3)
TYPES = ["<f4", "<f8", "<i4", "<u8", "|u1"]

LOCK = threading.RLock()  # the library serves one thread at a time


def fields(**types: Any) -> list[tuple[str, Any]]:
    return list(types.items())


Texts = POINTER(c_char_p)
Doubles = POINTER(c_double)


class Event(Structure):
    _fields_ = fields(
        context=c_void_p,
        kind=c_int,
        text=c_char_p,
        done=c_size_t,
        total=c_size_t,
        seconds=c_double,
        finished=c_int,
    )


class Array(Structure):
    _fields_ = fields(type=c_int, dimensions=c_int, shape=c_size_t * 5, values=c_void_p, shared=c_int)


class Table(Structure):
    _fields_ = fields(rows=c_size_t, columns=c_size_t, values=Doubles, names=Texts)


class Parameters(Structure):
    _fields_ = fields(count=c_size_t, bounds=Doubles, names=Texts)


class Points(Structure):
    _fields_ = fields(context=c_void_p, rows=c_size_t, theta=Doubles, log_likelihood=Doubles, error=c_char_p)


class Trial(Structure):
    _fields_ = fields(
        context=c_void_p,
        theta=Doubles,
        cosmic_seed=c_uint64,
        noise_seed=c_uint64,
        data=Doubles,
        error=c_char_p,
    )


class Simulator(Structure):
    _fields_ = fields(
        parameters=Parameters,
        n_data=c_size_t,
        data_names=Texts,
        data_unit=c_char_p,
        seconds=c_double,
        simulate=CFUNCTYPE(c_int, POINTER(Trial)),
        context=c_void_p,
    )


P, TEXT = c_void_p, c_char_p
# Each takes a job before these arguments, and returns a status.
CHECKED: dict[str, list[Any]] = {
    "set": [TEXT, TEXT],
    "read_job": [TEXT],
    "share": [c_int, P, P],
    "from_path": [TEXT, P],
    "from_table": [TEXT, P, P],
    "from_lightcone": [P, P, c_double, P],
    "from_simulations": [P, P, P, P, P],
    "get_array": [P, TEXT, P],
    "list": [P, c_int, TEXT, P],
    "save": [P, TEXT],
    "to_bytes": [P, P, P],
    "from_bytes": [TEXT, TEXT, c_size_t, P],
    "simulate": [TEXT, P],
    "observe": [P, TEXT, P],
    "observe_into_hdf5": [P, TEXT, P],
    "prior": [TEXT, P],
    "campaign": [TEXT, P],
    "merge": [P, c_int, TEXT, P],
    "covariance": [TEXT, TEXT, P],
    "train": [P, P, TEXT, P],
    "infer_fields": [P, P, c_int, TEXT, P],
    "sbc": [P, P, P, TEXT, P],
    "predict": [P, TEXT, P],
    "c2st": [P, P, P],
    "forecast": [P, TEXT, P],
    "run": [TEXT],
    "load_model": [P],
    "arrange": [P, P, P],
    "log_likelihood": [P, c_size_t, P, P, P],
    "log_prior": [P, c_size_t, P, P],
    "draw": [P, c_size_t, P, c_uint64, P],
    "sample": [P, P, P, P],
    "use_simulator": [P],
}
SIGNATURES: dict[str, list[Any]] = {  # the result, and then the arguments
    "version": [TEXT],
    "cpu_mismatch": [TEXT],
    "finish": [None],
    "job_create": [P],
    "job_free": [None, P],
    "overwrite": [None, P, c_int],
    "error": [TEXT, P],
    "report": [TEXT, P],
    "set_hook": [None, P, P, P],
    "data_free": [None, P],
    **{name: [c_int, P, *arguments] for name, arguments in CHECKED.items()},
}


def load(folder: Path) -> ctypes.CDLL:
    """PyTorch can bring MKL, whose functions have the names of OpenBLAS's and FFTW's, and would replace them.

    Deep binding prevents that. But a library that is bound so sees neither a preloaded malloc nor the
    interpreter's copy of `environ`. So it is used only where it is needed, and never for MPI.
    """
    process = ctypes.CDLL(None)
    is_needed = any(hasattr(process, name) for name in ("cblas_dgemm", "dpotrf_", "fftwf_execute", "H5Fopen"))
    is_safe = "malloc" not in os.environ.get("LD_PRELOAD", "")
    ctypes.CDLL(str(folder / "libdawn21-mpi.so"))
    return ctypes.CDLL(str(folder / "libdawn21.so"), os.RTLD_DEEPBIND if is_needed and is_safe else 0)


def finish(loaded: ctypes.CDLL) -> None:
    """After an uncaught exception MPI is left as it is, so mpirun ends the ranks that wait for this one."""
    if not hasattr(sys, "last_value") or hasattr(sys, "ps1"):
        loaded.dawn21_finish()


@cache
def library() -> ctypes.CDLL:
    try:
        loaded = load(Path(__file__).parent)
    except OSError as error:
        raise Error(f"cannot load the C library: {error}. `pip install .` in the source builds it") from error
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(loaded, f"dawn21_{name}")
        function.restype, function.argtypes = result, arguments
    if mismatch := loaded.dawn21_cpu_mismatch():
        raise Error(f"{mismatch.decode()}. With pip: MARCH=x86-64-v3 pip install --no-cache-dir .")
    atexit.register(finish, loaded)
    return loaded
