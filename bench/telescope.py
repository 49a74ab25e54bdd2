"""What the telescope adds to a campaign's row, and what observing its stored modes costs."""

import subprocess
from pathlib import Path


def run(program: Path, work: Path, python: Path) -> None:
    subprocess.run([program.parent / "bench" / "telescope"], check=True)
