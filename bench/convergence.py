"""How far the power moves when one setting of the model changes, on 150 Mpc, for three kinds of galaxies."""

from pathlib import Path

import numpy as np
from agreement import CASES, case, simulate, summary
from cone_power import power_errors

CHANGES: list[dict[str, object]] = [
    {"key_stride": 1},
    {"shell_stride": 1, "shell_band": 1000},
    {"tidal_refinement": 3},
    {"few_photons": 0},
    {"few_electrons": 0},
    {"conventions": "21cmfast3"},
    {"snapshot_step": 1.01, "key_stride": 14},
    {"shells": 80, "shell_stride": 4},
    {"radius_step": 1.05},
]


def run(program: Path, work: Path, python: Path) -> None:
    cases = {"fiducial": case(100, 1.5, 3), "hot": CASES["hot"], "cold": CASES["cold"]}

    def power(settings: dict[str, float], change: dict[str, object]) -> np.ndarray:
        changed = {f"physics.{key}": value for key, value in change.items()}
        return summary(simulate(program, work / "cone.h5", {**settings, **changed}), settings)[1]

    usual = {name: power(settings, {}) for name, settings in cases.items()}
    print("median / largest change in power:", ", ".join(cases))
    for change in CHANGES:
        errors = [power_errors(power(settings, change), usual[name]) for name, settings in cases.items()]
        print(*(f"{np.median(e):6.2%} /{e.max():6.1%}  " for e in errors), change, flush=True)
