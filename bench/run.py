"""Runs benchmarks by name: `make bench BENCH_FLAGS="lightcone train"`. With no name, the three headline ones.

The peers are installed on first use, with micromamba, under --peers.
"""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from peer_environments import peer_python

HEADLINE = ["lightcone", "train", "posterior"]
PEER_OF = {"lightcone": "fast", "agreement": "fast", "lightcone_v4": "fast4"} | dict.fromkeys(
    ["train", "train_loss", "posterior", "posterior_spectra", "c2st"], "nde"
)


def main() -> None:
    build = Path(os.environ.get("DAWN21_BUILD", "build")).resolve()
    known = sorted(p.stem for p in Path(__file__).parent.glob("*.py") if "\ndef run(" in p.read_text())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--peers", type=Path, default=build / "peers", help="(%(default)s)")
    arguments = parser.parse_args()
    for name in set(arguments.names) - set(known):
        parser.error(f"no benchmark '{name}'; there are: {', '.join(known)}")

    for name in arguments.names or HEADLINE:
        print(f"\n== {name}", flush=True)
        python = Path(sys.executable)
        if name in PEER_OF:
            python = peer_python(arguments.peers.resolve(), PEER_OF[name])
        with tempfile.TemporaryDirectory(dir=build) as work:
            importlib.import_module(name).run(build / "dawn21", Path(work), python)


if __name__ == "__main__":
    # One thread on each side, and the BLAS kernels that suit this processor.
    os.environ.pop("OPENBLAS_CORETYPE", None)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    try:
        main()
    except subprocess.CalledProcessError as failure:
        raise SystemExit(f"{failure}\n{failure.stderr or ''}") from None
