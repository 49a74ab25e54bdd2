"""Posteriors and SBC beside UltraNest, under default estimators of real spectra and the galaxy prior.

Both samplers explore the same model. UltraNest is not charged for the likelihood, so the ratios are floors.
"""

from pathlib import Path

from meter import timed
from posterior import CASES, print_agreement, print_speed, ultranest_on_model, write_observations

DEMO = Path(__file__).parent.parent / "jobs" / "demo.ini"


def run(program: Path, work: Path, python: Path) -> None:
    database, model = work / "database.h5", work / "model.h5"
    timed(program, "campaign", "--job", DEMO, "--quiet", "-o", database)
    for estimator in "mixture", "maf":
        print(estimator)
        flags = "--quiet", "--overwrite", f"--set=train.estimator={estimator}"
        timed(program, "train", database, "-o", model, *flags)
        observations = write_observations(database, model)
        peers = ultranest_on_model(python, program, model, observations)
        print_speed(program, database, model, observations, peers, CASES)
        print_agreement(program, model, observations, peers)
