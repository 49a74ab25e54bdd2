"""Reads what a study found for each likelihood. Whatever its folder lacks is left out."""

import csv
import re
from pathlib import Path

import numpy as np
from plotting import inputs
from report_page import Row

CLASSIC = ["classic fixed-var", "classic fixed-cov"]
LEARNED = ["fixed-var", "fixed-cov", "varying-var", "varying-cov", "mixture", "maf"]
TRAINING, VALIDATION = 1, 2  # in a model's /rows/role
FALSE_ALARM = 0.01  # of `dawn21 sbc`: the parameters share it, and the joint test has it whole
NOT_FAILED = "calibrated", "too few cases to tell"


def posterior_file(folder: Path, name: str) -> Path:
    return folder / (f"{name.replace(' ', '.')}.csv" if name in CLASSIC else f"posterior.{name}.csv")


def models(folder: Path) -> dict[str, Path]:
    """The six estimators, and then the mixture on ever fewer simulations."""
    found = (re.fullmatch(r"model\.mixture-(\d+)\.h5", path.name) for path in folder.iterdir())
    percents = sorted((match[1] for match in found if match), key=int, reverse=True)
    names = LEARNED + [f"mixture-{percent}" for percent in percents]
    return {name: path for name in names if (path := folder / f"model.{name}.h5").exists()}


def has_ranks(folder: Path, name: str) -> bool:
    """The table is written last."""
    return (folder / f"sbc.{name}.h5").exists() and (folder / f"sbc.{name}.csv").exists()


def findings(folder: Path, name: str) -> list[Row]:
    """The table of `dawn21 sbc`, with its thresholds: a row for each parameter, and the last for them all."""
    path = folder / f"sbc.{name}.csv"
    with path.open(newline="") as file:
        rows: list[Row] = list(csv.DictReader(file))
    for row in rows:
        row |= {key: float(row[key]) for key in ("p_value", "in_68", "in_95", "bias", "width")}
        row["cases"] = int(row["cases"])
        row["threshold"] = FALSE_ALARM / (1 if row is rows[-1] else len(rows) - 1)
    return rows


def training(model: Path) -> Row:
    with inputs.open_datasets(model, "/rows/role") as file:
        roles, attributes = file["rows/role"][:], file.attrs
        return {
            "simulations": np.isin(roles, [TRAINING, VALIDATION]).sum(),
            "training_rows": np.sum(roles == TRAINING),
            "validation_rows": np.sum(roles == VALIDATION),
            "epochs": attributes["epochs"],
            "best_epoch": attributes["best_epoch"],
            "converged": "yes" if attributes["converged"] else "no",
            "validation_loss": attributes["validation_loss"],
        }


def held_out_losses(folder: Path) -> dict[str, Row]:
    """Every model has the same test set, so the differences are taken case by case."""
    path = folder / "test_losses.csv"
    table = inputs.read_table(path, "row", "mixture") if path.exists() else {}
    excess = {name: loss - table["mixture"] for name, loss in table.items() if name != "row"}
    return {
        name: {
            "test_loss": table[name].mean(),
            "above_mixture": values.mean(),
            "above_mixture_error": values.std(ddof=1) / np.sqrt(len(values)),
        }
        for name, values in excess.items()
    }


def calibration(folder: Path, name: str) -> Row:
    """The verdict only gathers those of dawn21's own table."""
    if not has_ranks(folder, name):
        return {}
    *parameters, joint = rows = findings(folder, name)
    with inputs.open_datasets(folder / f"sbc.{name}.h5", "/done") as file:
        unranked = np.sum(file["done"][:] == 0)
    faults = [f"{row['parameter']} is {row['verdict']}" for row in rows if row["verdict"] not in NOT_FAILED]
    return {
        "cases_ranked": joint["cases"],
        "cases_failed": unranked,
        "lowest_p_value": min(row["p_value"] for row in parameters),
        "threshold": parameters[0]["threshold"],
        "joint_p_value": joint["p_value"],
        "joint_threshold": joint["threshold"],
        **{
            f"{share}_{end}": choose(row[share] for row in parameters)
            for share in ("in_68", "in_95")
            for end, choose in (("low", min), ("high", max))
        },
        "verdict": "failed" if faults else joint["verdict"],
        "faults": "; ".join(faults),
    }


def evidence(folder: Path, name: str) -> Row:
    record = posterior_file(folder, name).with_suffix(".settings.h5")
    if not record.exists():
        return {}
    with inputs.open_datasets(record) as file:
        return {key: file.attrs.get(key, np.nan) for key in ("log_evidence", "log_evidence_error")}


def classic_simulations(folder: Path) -> Row:
    """The two classic likelihoods share them."""
    runs = folder / "classic.fixed-cov.csv.runs.h5"
    if not runs.exists():
        return {}
    with inputs.open_datasets(runs, "/runs") as file:
        return {"simulations": len(file["runs"])}


def summary(folder: Path) -> list[Row]:
    """A row for each likelihood."""
    with inputs.open_datasets(folder / "fiducial.h5") as file:
        realisations = file.attrs["realisations"]
    found = {name: classic_simulations(folder) for name in CLASSIC if posterior_file(folder, name).exists()}
    found |= {name: training(path) for name, path in models(folder).items()}
    losses = held_out_losses(folder)
    return [
        {"likelihood": name, "realisations": realisations if "fixed" in name else 0}
        | row
        | losses.get(name, {})
        | evidence(folder, name)
        | calibration(folder, name)
        for name, row in found.items()
    ]
