"""Reads the folder of `dawn21 run` in Python: read_results.py FOLDER"""

import sys
from pathlib import Path

import h5py
import numpy as np

folder = Path(sys.argv[1])

with h5py.File(folder / "database.h5") as database:
    done = database["done"][:] != 0  # the other rows hold no data yet
    theta, data = database["theta"][:][done], database["data"][:][done]
    print(f"{len(theta)} simulations of {data.shape[1]} bins, from seed {database.attrs['campaign.seed']}")

posterior = np.genfromtxt(folder / "posterior.csv", delimiter=",", names=True)
for name in posterior.dtype.names or ():
    print(f"{name} = {posterior[name].mean():.4f} +- {posterior[name].std():.4f}")
