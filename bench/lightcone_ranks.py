"""One full-size box on one rank and on two. It needs two idle cores."""

from pathlib import Path

from lightcone import FULL_SIZE, box, seed_to_spectra


def run(program: Path, work: Path, python: Path) -> None:
    (one,), two = (seed_to_spectra(program, work, box(FULL_SIZE), ranks) for ranks in (1, 2))
    wall, megabytes = max(rank.wall for rank in two), max(rank.megabytes for rank in two)
    print(f"one rank:  {one.wall:.1f} s, {one.megabytes:.0f} MB")
    print(f"two ranks: {wall:.1f} s, {megabytes:.0f} MB each")
    print(f"{one.wall / wall:.2f} times faster, in {megabytes / one.megabytes:.0%} of the memory")
