"""One lightcone of 64 cells beside 21cmFAST 4, on one core."""

from pathlib import Path

from lightcone import box, peer_seconds, seed_to_spectra


def run(program: Path, work: Path, python: Path) -> None:
    settings = box(64)
    theirs = peer_seconds(python, "lightcone_fast4.py", settings["box.cells"], settings["box.length"])
    (ours,) = seed_to_spectra(program, work, settings)
    print(f"21cmFAST 4: {theirs:.0f} CPU s; dawn21: {ours.cpu:.2f} CPU s; ratio {theirs / ours.cpu:.0f}")
