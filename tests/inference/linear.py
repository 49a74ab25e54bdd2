"""A table whose posteriors are known: the data are linear in two parameters, with Gaussian noise."""

import h5py
import numpy as np
from harness import dawn21

SLOPES = np.array([[1, 0.5, -0.3, 0.2], [0.2, -0.6, 1, 0.4]])
SIGMA = 0.1
PARAMETERS, BINS = ["a", "b c"], ["north", "east", "south", "west"]


def simulate(rows, seed, noise=SIGMA):
    rng = np.random.default_rng(seed)
    theta = rng.uniform(-1, 1, (rows, 2))
    return theta, theta @ SLOPES + noise * rng.normal(size=(rows, 4))


def save_table(path, theta, data):
    with h5py.File(path, "w") as file:
        file["theta"], file["data"] = theta, data
    return path


def save_csv(path, names, rows):
    np.savetxt(path, np.atleast_2d(rows), delimiter=",", header=",".join(names), comments="")
    return path


def load_csv(path):
    return np.loadtxt(path, delimiter=",", skiprows=1)


def trained_model(folder):
    theta, data = simulate(8000, 1)
    tables = save_csv(folder / "theta.csv", PARAMETERS, theta), save_csv(folder / "data.csv", BINS, data)
    keys = {"train.estimator": "fixed-var", "train.layers": 1, "train.width": 16, "train.max_epochs": 40}
    dawn21("train", *tables, "-o", folder / "model.h5", settings=keys | {"train.learning_rate": 0.004})
    return folder / "model.h5"


def evidence(printed):
    """The logarithm and its error."""
    value, _, error = printed.partition("log evidence:")[2].split()[:3]
    return float(value), float(error)
