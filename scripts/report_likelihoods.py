"""The report's sections on the likelihoods' posteriors, and on their training."""

from pathlib import Path

import numpy as np
from plotting import inputs, labels, plots, style
from report_page import Page, Row, rows_of
from report_results import CLASSIC, LEARNED, models, posterior_file

CORNERS = {
    "classic": ["mixture", "classic fixed-cov", "classic fixed-var"],
    "fixed": ["fixed-cov", "fixed-var", "classic fixed-cov"],
    "varying": ["mixture", "varying-cov", "varying-var", "maf"],
}
LOSSES = {"losses.fixed": LEARNED[:2], "losses": LEARNED[2:]}
LEVELS = [0.025, 0.16, 0.5, 0.84, 0.975]
PRIOR_ROWS = 10_000  # enough to draw it


def parameters_of(database: Path, rows: int) -> dict[str, np.ndarray]:
    with inputs.open_datasets(database, "/theta", "/done") as file:
        theta = file["theta"][:rows][file["done"][:rows] != 0]
        return dict(zip(file.column_names("theta"), theta.T, strict=True))


def marginals(page: Page, samples: dict[str, dict[str, np.ndarray]], truth: dict[str, np.ndarray]) -> None:
    figure, axes = style.panels(len(truth), 5, 0.6 + 0.17 * len(samples), sharey=True)
    quantiles: list[Row] = []
    for axis, (parameter, (true,)) in zip(axes, truth.items(), strict=True):
        for i, (name, table) in enumerate(samples.items()):
            ends = np.quantile(table[parameter], LEVELS)
            axis.hlines([i, i], ends[[0, 1]], ends[[4, 3]], style.LINES[name]["color"], linewidths=[1, 5])
            axis.vlines(ends[2], i - 0.2, i + 0.2, "white", linewidth=1)
            levels = dict(zip(map(str, LEVELS), ends, strict=True))
            quantiles.append({"likelihood": name, "parameter": parameter, "truth": true, **levels})
        axis.axvline(true, color="black", linewidth=0.5)
        axis.set_xlabel(labels.axis_label(parameter))
        axis.xaxis.set_major_locator(style.InnerTicks())
        axis.tick_params("x", rotation=45)
    axes[0].set_yticks(range(len(samples)), list(samples))
    axes[0].set_ylim(len(samples) - 0.5, -0.5)
    figure.align_xlabels()
    page.figure("marginals", figure)
    page.numbers("marginals", quantiles)


def comparison(values: np.ndarray, true: float, mixture: np.ndarray | None) -> Row:
    mean, width = values.mean(), values.std()
    row = {"truth": true, "mean": mean, "width": width, "offset_from_truth": (mean - true) / width}
    if mixture is not None:
        row["width_over_mixture"] = width / mixture.std()
        row["offset_from_mixture"] = (mean - mixture.mean()) / mixture.std()
    return row


def posteriors(page: Page, folder: Path) -> None:
    truth = parameters_of(folder / "ensemble.h5", 1)
    paths = {name: posterior_file(folder, name) for name in CLASSIC + LEARNED}
    samples = {name: inputs.read_table(path, *truth) for name, path in paths.items() if path.exists()}
    if not samples:
        return
    page.section(
        "5. Posteriors of the mock observation",
        "Bars hold 68% and 95%, with a gap at the median, and the black line is the truth. In the table, a "
        "width is a standard deviation. The mean's offset from the truth is in the posterior's own widths, "
        "and that from the mixture's mean is in the mixture's.",
    )
    marginals(page, samples, truth)
    mixture = samples.get("mixture", {})
    page.table(
        "posteriors",
        [
            {"likelihood": name, "parameter": x, **comparison(table[x], true, mixture.get(x))}
            for name, table in samples.items()
            for x, (true,) in truth.items()
        ],
    )
    prior = parameters_of(folder / "database.h5", PRIOR_ROWS)
    for group, names in CORNERS.items():
        shown = {name: samples[name] for name in names if name in samples}
        if shown.keys() & set(names[1:]):
            figure = plots.corner(list(shown.values()), truth=truth, prior=prior, labels=list(shown))
            page.figure(f"corner.{group}", figure)


def losses(page: Page, folder: Path) -> None:
    paths = models(folder)
    if not paths:
        return
    page.section("6. Training", "Lower is better. A dot marks the epoch whose weights were kept.")
    for figure, names in LOSSES.items():
        if shown := [name for name in names if name in paths]:
            page.figure(figure, plots.loss([paths[name] for name in shown], labels=shown))
    epochs: list[Row] = []
    for name, path in paths.items():
        with inputs.open_datasets(path, "/history") as file:
            history = {loss: file["history"][loss][:] for loss in ("training_loss", "validation_loss")}
        epochs += [{"model": name, "epoch": i + 1, **row} for i, row in enumerate(rows_of(history))]
    page.numbers("loss_history", epochs)


def add_sections(page: Page, folder: Path) -> None:
    posteriors(page, folder)
    losses(page, folder)
