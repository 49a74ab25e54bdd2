"""A report as one HTML page, with each figure as PNG and PDF files and its numbers as CSV files beside it."""

import csv
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

Row = dict[str, Any]
LARGEST_PNG = 200_000  # bytes; a larger one is cut to 256 colours
STYLE = """
body { font: 16px/1.5 sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1em }
img { max-width: 100%; display: block; margin: 1em 0 }
table { display: block; overflow-x: auto; white-space: nowrap; border-collapse: collapse; font-size: 14px }
td, th { padding: 0.1em 0.8em; border-bottom: 1px solid #ddd; text-align: left }
"""


def cell(value: object, digits: int) -> str:
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else f"{value:.{digits}g}"
    return str(value)


def lines(rows: list[Row], digits: int) -> list[list[str]]:
    """The header, and then the rows. What a row lacks, or what is not known, is left empty."""
    names = list({name: None for row in sorted(rows, key=len, reverse=True) for name in row})
    return [names, *([cell(row.get(name, ""), digits) for name in names] for row in rows)]


def rows_of(columns: dict[str, np.ndarray]) -> list[Row]:
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


class Page:
    def __init__(self, folder: Path, title: str) -> None:
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.parts = [
            f"<!doctype html><meta charset=utf-8><title>{escape(title)}</title><style>{STYLE}</style>"
        ]
        self.add("h1", title)

    def add(self, tag: str, text: str) -> None:
        self.parts.append(f"<{tag}>{escape(text)}</{tag}>")

    def section(self, title: str, text: str) -> None:
        self.add("h2", title)
        self.add("p", text)

    def figure(self, name: str, figure: Figure) -> None:
        picture = self.folder / f"{name}.png"
        figure.savefig(picture, dpi=140 if figure.get_figwidth() > 5 else 200)
        if picture.stat().st_size > LARGEST_PNG:
            Image.open(picture).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(picture)
        figure.set_layout_engine("none")  # it is laid out already
        figure.savefig(self.folder / f"{name}.pdf", dpi=300)
        self.parts.append(f'<a href="{name}.pdf"><img src="{name}.png" alt="{name}"></a>')

    def numbers(self, name: str, rows: list[Row]) -> None:
        """Links them as a CSV file."""
        path = self.folder / f"{name}.csv"
        with path.open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(lines(rows, 7))
        self.parts.append(f'<p><a href="{path.name}">{path.name}</a></p>')

    def table(self, name: str, rows: list[Row]) -> None:
        """Shows them too."""
        self.parts.append("<table>")
        for i, texts in enumerate(lines(rows, 5)):
            tag = "td" if i else "th"
            self.parts.append("<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts))
        self.parts.append("</table>")
        self.numbers(name, rows)

    def save(self) -> Path:
        path = self.folder / "index.html"
        path.write_text("\n".join(self.parts) + "\n", encoding="utf-8")
        return path
