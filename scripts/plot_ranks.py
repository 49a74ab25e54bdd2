#!/usr/bin/env python3
"""Histograms of SBC ranks. If the posteriors are calibrated, 95% of the bars end in the grey band.

A U shape means posteriors that are too narrow, a hump too wide, and a slope biased.
"""

import argparse
from pathlib import Path

from plotting import plots, run

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calibration", metavar="sbc", type=Path, help="from dawn21 sbc")
    parser.add_argument("--label", default="", help="the likelihood's name, for the title")
    run(parser, plots.ranks)
