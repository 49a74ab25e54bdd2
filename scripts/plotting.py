"""What the plot scripts share. Importing it finds the package beside them, so they need no pip."""

import argparse
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))
from dawn21 import Error, labels, plots  # noqa: E402
from dawn21.plots import inputs, style  # noqa: E402

__all__ = ["drawing", "inputs", "labels", "plots", "run", "style"]


@contextmanager
def drawing(program: str) -> Iterator[None]:
    """Sets the style. Bad input gets one message and exit status 2."""
    matplotlib.rcParams.update({"font.size": style.LETTERING, "axes.titlesize": "medium"})
    try:
        yield
    except (Error, OSError) as error:
        print(f"{program}: {error}", file=sys.stderr)
        sys.exit(2)


def run(parser: argparse.ArgumentParser, plot: Callable[..., Figure]) -> None:
    """Parse the command line, whose names are those of the plot's arguments, draw, and save."""
    parser.add_argument(
        "-o",
        dest="pictures",
        type=Path,
        action="append",
        required=True,
        help=".png, .pdf or .svg; may repeat",
    )
    parser.add_argument("--dpi", type=int, default=300, help="of a PNG file, and of images (default 300)")
    arguments = vars(parser.parse_args())
    pictures, dpi = arguments.pop("pictures"), arguments.pop("dpi")
    with drawing(parser.prog):
        figure = plot(**arguments)
        for picture in pictures:
            figure.savefig(picture, dpi=dpi)
