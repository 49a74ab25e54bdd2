"""Smooth curves and contours through samples, for drawing only."""

from collections.abc import Callable

import numpy as np

GRID = 96
MOST_SAMPLES = 100_000  # more would not move a contour visibly
DETAIL_COST = 0.04  # nats per sample that a narrower kernel must gain, since its contours are more ragged


def convolution(covariance: np.ndarray) -> tuple[Callable[[np.ndarray], np.ndarray], float]:
    """A function that smooths a grid with a Gaussian of this covariance [bins^2], and the Gaussian's peak."""
    axes = tuple(range(len(covariance)))
    padded = (2 * GRID,) * len(axes)
    steps = np.stack(np.meshgrid(*[np.fft.fftfreq(2 * GRID, 0.5 / GRID)] * len(axes), indexing="ij"), -1)
    kernel = np.exp(-0.5 * np.sum(steps @ np.linalg.inv(covariance) * steps, -1))
    spectrum = np.fft.rfftn(kernel / kernel.sum())

    def smooth(values: np.ndarray) -> np.ndarray:
        whole = np.fft.irfftn(np.fft.rfftn(values, padded, axes) * spectrum, padded, axes)
        return whole[(slice(GRID),) * len(axes)]

    return smooth, 1 / kernel.sum()


def distinct_samples(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sample once, and how often it occurs. np.unique along an axis takes several times as long."""
    ordered = columns[:, np.lexsort(columns)]
    starts = np.flatnonzero(np.diff(ordered, prepend=np.nan).any(axis=0))
    return ordered[:, starts], np.diff(starts, append=ordered.shape[1])


def density(*columns: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    """A smoothed histogram and its axes. It spans the samples, so a narrow posterior keeps its detail.

    The kernel leans as the samples do. Its width is Scott's, or less if that predicts left-out samples
    much better, as it does between separate modes. The copies of a sample, which a Markov chain or
    resampling makes, are left out together.
    """
    if len(columns[0]) > MOST_SAMPLES:  # a stride could fall in step with a chain's walkers
        chosen = np.random.default_rng(0).choice(len(columns[0]), MOST_SAMPLES, replace=False)
        columns = tuple(column[chosen] for column in columns)
    counts, edges = np.histogramdd(columns, GRID)
    distinct, copies = distinct_samples(np.array(columns))
    places = tuple(np.digitize(column, e[1:-1]) for column, e in zip(distinct, edges, strict=True))
    effective = copies.sum() ** 2 / np.sum(copies**2)
    in_bins = [column / (e[1] - e[0]) for column, e in zip(columns, edges, strict=True)]
    scott = np.atleast_2d(np.cov(in_bins, bias=True)) * effective ** (-2 / (len(columns) + 4))
    trials: list[tuple[float, np.ndarray]] = []
    for share in 1.1, 0.6, 0.33, 0.18:
        smooth, peak = convolution(share**2 * scott + 0.3 * np.eye(len(columns)))
        inside = smooth(np.ones_like(counts))  # so that the density does not sag at a hard bound
        height = np.maximum(smooth(counts), 0) / inside
        from_others = np.maximum(height[places] - copies * peak / inside[places], 0) / height.sum()
        score = np.average(np.log(from_others + 1e-3 / counts.size), weights=copies)
        trials.append((score - DETAIL_COST * len(trials), height))
    height = max(trials, key=lambda trial: trial[0])[1]
    return [np.concatenate([e[:1], (e[1:] + e[:-1]) / 2, e[-1:]]) for e in edges], np.pad(height, 1)


def without_shallow_holes(height: np.ndarray, level: float) -> np.ndarray:
    """On a plateau, chance alone dips below a contour. A real hole, as in a ring, falls to half its level."""
    below, outside = height < level, height < level / 2
    while True:
        grown = below & np.any([outside, *(np.roll(outside, s, a) for s in (-1, 1) for a in (0, 1))], axis=0)
        if np.array_equal(grown, outside):
            return np.where(below & ~outside, 1.001 * level, height)
        outside = grown
