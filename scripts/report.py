#!/usr/bin/env python3
"""The report of a study: FOLDER/report/index.html, with its figures, and their numbers as CSV files."""

import argparse
from pathlib import Path

import numpy as np
import report_calibration
import report_ensemble
import report_likelihoods
from plotting import drawing, inputs
from report_page import Page, Row


def setup(folder: Path) -> Row:
    with inputs.open_datasets(folder / "database.h5", "/done", "/bins") as file:
        setting, bins = file.attrs, file["bins"]
        return {
            "simulations": np.count_nonzero(file["done"]),
            "cells": setting["box.cells"],
            "box_mpc": setting["box.length"],
            "conventions": setting["physics.conventions"],
            "hours": setting["telescope.hours"],
            "bins": len(bins["z"]),
            "z_low": min(bins["z"]),
            "z_high": max(bins["z"]),
            "k_low": min(bins["k_low"]),
            "k_high": max(bins["k_high"]),
            "version": setting["program_version"],
        }


def write_report(folder: Path) -> Path:
    """A section is left out if the study has not yet reached it."""
    database = setup(folder)
    page = Page(folder / "report", "Which likelihood can be trusted?")
    page.add("p", "The study of Prelogović & Mesinger (2023), on this database. Wavenumbers are per Mpc.")
    page.table("setup", [database])
    report_ensemble.add_sections(page, folder)
    report_likelihoods.add_sections(page, folder)
    report_calibration.add_sections(page, folder)
    return page.save()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="from dawn21 study")
    with drawing(parser.prog):
        print(f"The report is {write_report(parser.parse_args().folder)}")
