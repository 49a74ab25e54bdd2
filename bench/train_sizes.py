"""The whole train command, at its defaults, on small and large tables."""

from itertools import product
from pathlib import Path

from train import last_result, train, write_table


def run(program: Path, work: Path, python: Path) -> None:
    print("    rows  bins  epochs  CPU [s]  peak [MB]")
    for rows, bins in product((1000, 780_000), (8, 400)):
        table = write_table(work / "table.h5", rows, bins)
        used = train(program, table)
        cost = f"{used.cpu:8.1f} {used.megabytes:10.0f}"
        print(f"{rows:8d} {bins:5d} {last_result(table)[1]:7d} {cost}", flush=True)
