"""What the stages return. The arrays are views of the C library's memory, which lasts as long as they do."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from ctypes import POINTER, byref, c_char, c_size_t
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import as_array, number, numbers
from ._job import FilePath, Handle, Job, encode, full_path, plain_job
from ._library import ARRAYS, ATTRIBUTES, COLUMNS, LOCK, TYPES, Array, Texts
from .errors import InputError, MissingName


class View:
    """numpy keeps this as the base of an array, and so keeps the data that own its values."""

    def __init__(self, array: Array, owner: Handle, writable: bool) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "typestr": TYPES[array.type],
            "shape": tuple(array.shape[: array.dimensions]),
            "data": (array.values, owner.read_only or not (writable or array.shared)),
        }


def number_or_text(text: str) -> int | float | str:
    for kind in int, float:
        with suppress(ValueError):
            return kind(text)
    return text


def from_root(name: object) -> str:
    return "/" + encode(name).decode().lstrip("/")


class Group(Mapping[str, np.ndarray]):
    """The arrays in one group of a result, by name. One that is on a disk is read when you ask for it."""

    def __init__(self, result: "Result", name: str) -> None:
        self._result = Result(result._handle)  # and not the result itself, which may keep this group
        self._paths = {path.removeprefix(f"/{name}/"): path for path in result.arrays(f"/{name}")}

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._paths:
            raise MissingName(f"there is no {name!r}, only {', '.join(self._paths)}")
        return self._result[self._paths[name]]

    def __contains__(self, name: object) -> bool:
        return name in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __repr__(self) -> str:
        return f"<arrays: {', '.join(self._paths)}>"


class Result:
    """The contents of an HDF5 file, in memory or on disk. result["/name"] is one of its arrays."""

    def __init__(self, handle: Handle, report: str = "") -> None:
        self._handle = handle
        self.report = report  # what the command would have printed

    def _list(self, kind: int, name: str) -> list[str]:
        listed, words = Texts(), list[str]()
        with LOCK:
            plain_job().call("list", self._handle, kind, encode(name), byref(listed))
            while (word := listed[len(words)]) is not None:
                words.append(word.decode(errors="replace"))
        return words

    def _array(self, name: str, writable: bool = False) -> np.ndarray:
        array = Array()
        plain_job().call("get_array", self._handle, encode(from_root(name)), byref(array))
        return np.asarray(View(array, self._handle, writable))

    def _attributes(self, name: str) -> dict[str, Any]:
        words = self._list(ATTRIBUTES, name)
        return dict(zip(words[::2], map(number_or_text, words[1::2]), strict=True))

    def _columns(self, name: str) -> dict[str, np.ndarray]:
        return dict(zip(self.column_names(name), self._array(name, writable=True).T, strict=True))

    def _prior_bounds(self) -> np.ndarray:
        return np.column_stack([self["/prior/low"], self["/prior/high"]])

    def arrays(self, group: str = "/") -> list[str]:
        """The names of the arrays."""
        return self._list(ARRAYS, group)

    def __contains__(self, name: str) -> bool:
        return from_root(name) in self.arrays()

    def __iter__(self) -> Iterator[str]:
        return iter(self.arrays())

    def __getitem__(self, name: str) -> np.ndarray:
        return self._array(name)

    def column_names(self, name: str) -> list[str]:
        return self._list(COLUMNS, name)

    @cached_property
    def attrs(self) -> dict[str, Any]:
        """The file's attributes, which give the value that each setting had."""
        return self._attributes("/")

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Writes the HDF5 file that the command would have written."""
        Job(overwrite=overwrite).call("save", self._handle, encode(path))

    def __repr__(self) -> str:
        return f"<dawn21.{type(self).__name__}>\n{self.report}".rstrip()

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the bytes of the file, so that a result can pass between processes."""
        job, start, size = Job(), POINTER(c_char)(), c_size_t()
        job.call("to_bytes", self._handle, byref(start), byref(size))
        return from_bytes, (type(self), start[: size.value], self.report)


def from_bytes(kind: type[Result], image: bytes, report: str) -> Result:
    name = encode(f"the {kind.__name__.lower()}")
    return kind(plain_job().make("from_bytes", name, image, len(image)), report)


class Lightcone(Result):
    """Each array in the file's group /lightcone is an attribute, and so is each other group.

    `observe` sees what you change in a field. If the lightcone is a file, its fields are read-only.
    """

    brightness_temp: np.ndarray  # [cells, cells, slices], from near to far [mK]
    redshift: np.ndarray  # of each slice
    history: Group  # means over the box, such as "neutral_fraction", at each "redshift"
    coeval: Group  # at simulate.coeval_redshifts: each field as [boxes, cells, cells, cells]

    @classmethod
    def from_arrays(cls, brightness_temp: ArrayLike, redshift: ArrayLike, box_mpc: float) -> "Lightcone":
        """A lightcone of your own, for `observe`. An array of float32 in C order is not copied."""
        values, z = (
            numbers(brightness_temp, "the brightness", np.float32),
            numbers(redshift, "redshift").copy(),
        )
        if values.ndim != 3 or z.shape != values.shape[2:]:
            raise InputError(
                f"the shapes {values.shape} and {z.shape} are not [cells, cells, slices] and [slices]"
            )
        arguments = byref(as_array(values)), z.ctypes.data, number(box_mpc, "box_mpc")
        handle = plain_job().make("from_lightcone", *arguments, borrowed=(values, z))
        handle.read_only = not values.flags.writeable
        return cls(handle)

    def _members(self) -> dict[str, str]:
        """The path of each attribute: the arrays in /lightcone, and the other groups."""
        groups = {path.split("/")[1] for path in self.arrays() if path.count("/") > 1} - {"lightcone"}
        return {name: name for name in sorted(groups)} | Group(self, "lightcone")._paths

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        members = self._members()
        if name not in members:
            raise MissingName(f"this lightcone has no {name}, only {', '.join(members)}")
        vars(self)[name] = Group(self, name) if members[name] == name else self[members[name]]
        return vars(self)[name]

    def __setattr__(self, name: str, value: Any) -> None:
        """New values go into the field itself, so that `observe` and `save` see them."""
        if name in ("_handle", "report") or name not in self._members():
            return super().__setattr__(name, value)
        try:
            np.copyto(getattr(self, name), value)
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot set {name}: {error}. Use Lightcone.from_arrays") from error

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._members()]


def load_lightcone(path: FilePath) -> Lightcone:
    """A file that `simulate` or `images` wrote. Its arrays are read when you ask for them."""
    cone = Lightcone(plain_job().make("from_path", full_path(path)))
    cone["/lightcone/redshift"]  # fails now if it is something else
    return cone


class Spectra(dict[str, np.ndarray]):
    """The columns of the table that `observe` writes, by name. Each has a value for each bin."""

    cylindrical: dict[str, np.ndarray] | None = None  # if telescope.cylindrical_bins asks for them


class Forecast(Result):
    """`sensitivity` has the columns of sensitivity.csv. The matrices are in the order of `names`."""

    def __init__(self, handle: Handle, report: str = "") -> None:
        super().__init__(handle, report)
        self.sensitivity = {name.rpartition("/")[2]: self[name] for name in self.arrays("/sensitivity")}
        self.signal_to_noise = float(self.attrs["signal_to_noise"])
        self.names = self.column_names("/fisher/fiducial")
        self.fisher = self["/fisher/matrix"]  # of the data alone
        self.covariance = self["/fisher/covariance"]  # with the prior
        self.sigma, self.sigma_without_prior = (
            dict(zip(self.names, self[f"/fisher/{name}"].tolist(), strict=True))
            for name in ("sigma", "sigma_without_prior")
        )


class Database(Result):
    """Simulations. `theta` and `data` hold the finished ones, and database["/theta"] has every row."""

    def __init__(self, handle: Handle, report: str = "") -> None:
        super().__init__(handle, report)
        done = self["/done"] != 0
        self.theta, self.data = (
            self[name][slice(None) if done.all() else done] for name in ("theta", "data")
        )
        self.names, self.data_names = self.column_names("/theta"), self.column_names("/data")

    def __len__(self) -> int:
        return len(self.theta)


def load_database(path: FilePath) -> Database:
    return Database(plain_job().make("from_path", full_path(path)))


class Prediction(Result):
    """What a posterior predicts.

    samples["global_signal"] is [samples, redshifts], with these `weights`, and bands["global_signal"] has its
    quantiles at `levels`. prediction["/history/redshift"] is that axis.
    """

    def __init__(self, handle: Handle, report: str = "") -> None:
        super().__init__(handle, report)
        self.theta, self.names = self["/theta"], self.column_names("/theta")
        self.weights, self.levels = self["/weight"], self["/levels"]
        self.samples, self.bands = (
            {name.removeprefix(f"{group}/"): self[name] for name in self.arrays(group)}
            for group in ("/samples", "/bands")
        )


def load_prediction(path: FilePath) -> Prediction:
    return Prediction(plain_job().make("from_path", full_path(path)))


class Calibration(Result):
    """`ranks` [cases, parameters] are those of the truth among 100 draws. `report` gives the verdicts."""

    def __init__(self, handle: Handle, report: str = "") -> None:
        super().__init__(handle, report)
        self.ranks = self["/ranks"][self["/done"] != 0]
        self.names = self.column_names("/ranks")
