"""The report's sections on calibration: of each likelihood, on fewer simulations, and on finer cells."""

from pathlib import Path

import numpy as np
import report_results as results
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter
from plotting import inputs, labels, plots, style
from report_page import Page, Row, rows_of

RANKS = 101  # 0 to 100
FINE = "mixture-fine"
MIXTURE = style.LINES["mixture"]["color"]
LEAST_P = 1e-8  # a lower p-value is drawn as an upper limit
LOSS_COLUMNS = "likelihood", "simulations", "test_loss", "above_mixture", "above_mixture_error"
VERDICT_COLUMNS = "lowest_p_value", "threshold", "joint_p_value", "joint_threshold", "verdict"


def ranks(page: Page, folder: Path, name: str) -> None:
    path = folder / f"sbc.{name}.h5"
    page.figure(f"ranks.{name}", plots.ranks(path, label=name))
    with inputs.open_datasets(path, "/ranks", "/tarp") as file:
        values = np.column_stack([file["ranks"][:], file["tarp"][:]])[file["done"][:] != 0]
        names = [*file.column_names("ranks"), "tarp"]
    counts = {x: np.bincount(column, minlength=RANKS) for x, column in zip(names, values.T, strict=True)}
    page.numbers(f"ranks.{name}", rows_of({"rank": np.arange(RANKS), **counts}))


def calibration(page: Page, folder: Path) -> None:
    names = [name for name in results.models(folder) if results.has_ranks(folder, name)]
    if names:
        page.section(
            "7. Calibration",
            "The rank of the truth among 100 posterior draws, over the test set, is uniform if all is right. "
            "A U shape means posteriors that are too narrow, a hump too wide, and a slope biased. A p-value "
            "under its threshold fails. A number after mixture is the percentage of the simulations it had.",
        )
    for name in names:
        page.add("h3", name)
        ranks(page, folder, name)
        page.table(f"calibration.{name}", results.findings(folder, name))


def draw_p_values(axis: Axes, rows: list[Row]) -> None:
    """The parameters and the joint test each have their own threshold."""
    simulations = np.array([row["simulations"] for row in rows])
    for key, limit, label, line in (
        ("lowest_p_value", "threshold", "worst parameter", {"color": MIXTURE, "marker": "o"}),
        ("joint_p_value", "joint_threshold", "all together (TARP)", {"color": "0.5", "marker": "s"}),
    ):
        p_values = np.array([row[key] for row in rows])
        style.draw_above_floor(axis, simulations, p_values, LEAST_P, label=label, **line)
        axis.axhline(rows[0][limit], color=line["color"], linewidth=0.8, ls="dashed", label="its threshold")
    for row in rows:
        if row["verdict"] == "failed":
            axis.axvline(row["simulations"], color=style.COLOURS[1], alpha=0.15, linewidth=8, zorder=0)
    axis.plot([], color=style.COLOURS[1], alpha=0.15, linewidth=8, label="fails")
    axis.set(yscale="log", ylabel="p-value of the ranks", ylim=(None, 1.5))
    style.add_legend(axis)


def learning_curve(page: Page, summary: list[Row]) -> None:
    rows = [row for row in summary if row["likelihood"].startswith("mixture")]
    tested, ranked = ([row for row in rows if key in row] for key in ("test_loss", "verdict"))
    if len(rows) < 2 or not (tested or ranked):
        return
    page.section(
        "8. Fewer simulations",
        "The mixture on a share of the simulations, which count the training and the validation set. All are "
        "scored on the same test set, so each loss is compared with the full mixture's case by case.",
    )
    figure, axes = style.panels(bool(tested) + bool(ranked), 2, 2, sharex=True)
    if tested:
        keys = "simulations", "above_mixture", "above_mixture_error"
        axes[0].errorbar(
            *([row[key] for row in tested] for key in keys), fmt="o-", color=MIXTURE, markersize=3
        )
        axes[0].axhline(0, color="0.5", linewidth=0.5)
        axes[0].set_ylabel("excess test loss [nats]")
    if ranked:
        draw_p_values(axes[-1], ranked)
    for axis in axes:
        axis.set(xscale="log", xlabel="simulations, to train and validate")
        axis.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:,.0f}")
        axis.xaxis.set_minor_formatter(NullFormatter())
    page.figure("learning_curve", figure)
    page.table(
        "learning_curve", [{key: row.get(key, "") for key in LOSS_COLUMNS + VERDICT_COLUMNS} for row in rows]
    )


def with_errors(row: Row) -> Row:
    """The standard errors of a mean, of a standard deviation and of two shares."""
    cases, width = row["cases"], row["width"]
    return row | {
        "bias_error": 1 / np.sqrt(cases) / width,
        "width_error": width / np.sqrt(2 * cases),
        **{f"{key}_error": np.sqrt(row[key] * (1 - row[key]) / cases) for key in ("in_68", "in_95")},
    }


def fine_mocks(page: Page, folder: Path) -> None:
    if not results.has_ranks(folder, FINE):
        return
    page.section(
        "9. Mocks from finer cells",
        "The mixture learned from the study's coarse cells, and here ranks mocks from cells half as wide. "
        "The bias is in the posteriors' standard deviations. Error bars are standard errors.",
    )
    ranks(page, folder, FINE)
    figure, axes = style.panels(3, 3, 1.9, sharey=True)
    table: list[Row] = []
    for name, mocks, shift, colour in (
        (FINE, "finer cells", -0.12, MIXTURE),
        ("mixture", "test set", 0.12, "0.5"),
    ):
        if not results.has_ranks(folder, name):
            continue
        rows = [{"mocks": mocks} | with_errors(row) for row in results.findings(folder, name)]
        table += rows
        for axis, key, unit in zip(axes, ("bias", "in_68", "in_95"), (1, 100, 100), strict=True):
            values, errors = (unit * np.array([row[x] for row in rows[:-1]]) for x in (key, f"{key}_error"))
            places, label = np.arange(len(values)) + shift, f"{mocks}: {rows[0]['cases']:,} cases"
            axis.errorbar(values, places, xerr=errors, fmt="o", color=colour, markersize=3, label=label)
    titles = r"bias [$\sigma$]", "truths in the 68% interval [%]", "truths in the 95% interval [%]"
    for axis, title, right in zip(axes, titles, (0, 68, 95), strict=True):
        axis.axvline(right, color="black", linewidth=0.5)
        axis.set_xlabel(title)
    names = [labels.axis_label(row["parameter"]) for row in results.findings(folder, FINE)[:-1]]
    axes[0].set_yticks(range(len(names)), names)
    axes[0].set_ylim(len(names) - 0.5, -0.5)
    style.add_legend(axes[0])
    page.figure("fine", figure)
    page.table("fine", table)


def add_sections(page: Page, folder: Path) -> None:
    summary = results.summary(folder)
    calibration(page, folder)
    learning_curve(page, summary)
    fine_mocks(page, folder)
    if summary:
        page.section(
            "Summary",
            "A fixed covariance also needs the ensemble's realisations. The two classic likelihoods share "
            "their simulations. Losses and evidences are in nats. The lowest p-value and the coverages range "
            "over the parameters. SBC fails if that p-value or the joint one is under its threshold.",
        )
        page.table("summary", summary)
