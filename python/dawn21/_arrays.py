"""From what a user passes to the arrays and structs of the C library."""

from collections.abc import Mapping, Sequence, Sized
from ctypes import byref, c_char_p
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._job import Handle, Job, encode, is_path, plain_job, refuse_units
from ._library import TYPES, Array, Doubles, Parameters, Table
from .errors import InputError

Bounds: TypeAlias = ArrayLike | Mapping[str, tuple[float, float]]
Names = Sequence[str] | None


def numbers(values: Any, what: str, dtype: type = np.float64) -> np.ndarray:
    """In C order, and with no copy if they are so already. A masked value is not a number."""
    refuse_units(values, what)
    try:
        array = values.astype(dtype).filled(np.nan) if hasattr(values, "filled") else np.asarray(values)
        if array.dtype.kind in "cmM" or values is None:
            raise TypeError(f"not {None if values is None else array.dtype}")
        return np.asarray(array, dtype, order="C")
    except (TypeError, ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"{what} must be an array of real numbers: {error}") from error


def number(value: Any, what: str) -> float:
    array = numbers(value, what)
    if array.size != 1:
        raise InputError(f"{what} must be one number, but has the shape {array.shape}")
    return array.item()


def texts(names: Names, count: int, what: str) -> Any:
    if names is None:
        return None
    if isinstance(names, str) or not isinstance(names, Sized) or len(names) != count:
        raise InputError(f"{what} must have a list of {count} names, and not {names!r}")
    return (c_char_p * count)(*map(encode, names))


def column_names(source: Any) -> list[str] | None:
    """Of a dictionary, samples, a pandas table or a structured array. None if the columns have no names."""
    if isinstance(source, np.ndarray):
        return list(source.dtype.names) if source.dtype.names else None
    names = list(source.keys()) if hasattr(source, "keys") else []
    return names if names and all(isinstance(name, str) for name in names) else None


def columns(source: Any, names: Sequence[str], what: str) -> np.ndarray:
    """Those of these names, along the last axis."""
    present = column_names(source) or []
    if missing := [name for name in names if name not in present]:
        raise InputError(f"{what} has no column {missing[0]}, only {', '.join(present)}")
    values = [numbers(source[name], f"the column {name} of {what}") for name in names]
    if len({column.shape for column in values}) != 1:
        raise InputError(f"{what} must have columns, all of one length")
    return np.stack(values, axis=-1)


def are_settings(source: object) -> bool:
    if type(source) is not dict or not all("." in str(key) for key in source):
        return False
    try:
        return bool(Job(source))
    except InputError:
        return False


def rows_and_names(
    source: Any, what: str, names: Names, flat: tuple[int, int] = (-1, 1), dtype: type = np.float64
) -> tuple[np.ndarray, Any]:
    """From an array, or from columns by name. An array of one dimension takes the shape `flat`."""
    if are_settings(source):
        raise InputError(f"settings were given in the place of {what}")
    if own_names := column_names(source):
        names = own_names if names is None else names
        values, flat = columns(source, names, what), (1, -1)
    else:
        values = numbers(source, what, dtype)
    if values.ndim > 2 or values.size == 0:
        raise InputError(f"{what} must be a table of rows and columns, but has the shape {values.shape}")
    values = values if values.ndim == 2 else values.reshape(flat)
    return values, texts(names, values.shape[1], what)


def table(source: Any, what: str, names: Names = None, flat: tuple[int, int] = (-1, 1)) -> Table:
    values, column_texts = rows_and_names(source, what, names, flat)
    struct = Table(*values.shape, values.ctypes.data_as(Doubles), column_texts)
    struct.array = values  # to keep it alive
    return struct


def as_array(values: np.ndarray) -> Array:
    """The caller keeps the values alive."""
    return Array(TYPES.index(values.dtype.str), values.ndim, values.shape, values.ctypes.data)


def parameters(bounds: Bounds, names: Names) -> Parameters:
    if isinstance(bounds, Mapping):
        names = list(bounds) if names is None else names
        bounds = columns(bounds, names, "bounds").T
    values = numbers(bounds, "bounds")
    if values.ndim != 2 or values.shape[1] != 2:
        raise InputError(f"bounds must have the shape [parameters, 2], and not {values.shape}")
    if not np.isfinite(values).all():
        raise InputError(f"bounds must be finite, and not {values.tolist()}")
    struct = Parameters(len(values), values.ctypes.data_as(Doubles), texts(names, len(values), "theta"))
    struct.array = values
    return struct


def file_input(source: Any, what: str) -> Handle:
    """A result, or a path."""
    if hasattr(source, "_handle"):
        return source._handle
    if not is_path(source):
        raise InputError(f"{what} must be a result of dawn21 or a path, and not a {type(source).__name__}")
    return plain_job().make("from_path", encode(source))


def table_input(source: Any, what: str, flat: tuple[int, int] = (-1, 1)) -> Handle:
    """A table in memory, a result or a path."""
    if is_path(source) or hasattr(source, "_handle"):
        return file_input(source, what)
    return plain_job().make("from_table", encode(what), byref(table(source, what, flat=flat)))
