"""The whole train command, at its defaults, on small and large tables."""

from pathlib import Path

from train import last_result, train, write_table


def run(program: Path, work: Path, python: Path) -> None:
    print("    rows  bins  epochs  CPU [s]  peak [MB]")
    for rows, bins in (1000, 8), (1000, 44), (1000, 400), (78_000, 44), (780_000, 8), (780_000, 400):
        table = write_table(work / "table.h5", rows, bins)
        used = train(program, table)
        print(
            f"{rows:8d} {bins:5d} {last_result(table)[1]:7d} {used.cpu:8.1f} {used.megabytes:10.0f}",
            flush=True,
        )
