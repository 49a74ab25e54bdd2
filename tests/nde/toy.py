"""A small table whose likelihood is known: Gaussian, with a mean, widths and correlation that all vary."""

import h5py
import numpy as np
from harness import dawn21

BINS = 4
SMALL = {"train.layers": 2, "train.width": 24, "train.flow_transforms": 3, "train.learning_rate": 0.004}
TRAINING, VALIDATION, TEST, SPARE, DAMAGED, NOT_FINITE, WILD = range(1, 8)


def simulate(rows, seed=1):
    """theta, data, and -log p(data | theta) of each row."""
    rng = np.random.default_rng(seed)
    theta, noise = rng.uniform(-1, 1, (rows, 2)), rng.normal(size=(rows, BINS))
    a, b = theta.T
    width, rho = 0.2 * np.exp(0.7 * a), 0.6 + 0.3 * b
    loss = (
        (noise**2).sum(1) / 2
        + BINS * np.log(width * np.sqrt(2 * np.pi))
        + (BINS - 1) / 2 * np.log(1 - rho**2)
    )
    for j in range(1, BINS):
        noise[:, j] = rho * noise[:, j - 1] + np.sqrt(1 - rho**2) * noise[:, j]
    return theta, np.stack([a, b, a * b, np.sin(2 * a + b)], 1) + width[:, None] * noise, loss


def save(path, theta, data):
    with h5py.File(path, "w") as file:
        file["theta"], file["data"] = theta, data
    return path


def table(folder, rows=780):
    return save(folder / "table.h5", *simulate(rows)[:2])


def keys(**changes):
    return SMALL | {f"train.{key}": value for key, value in changes.items()}


def train(source, model, *flags, ranks=1, status=0, **changes):
    inputs = source if isinstance(source, tuple) else (source,)
    return dawn21("train", *inputs, "-o", model, *flags, settings=keys(**changes), ranks=ranks, status=status)


def read(model, name):
    with h5py.File(model) as file:
        return file[name][()] if name in file else file.attrs[name]
