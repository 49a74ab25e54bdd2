"""The faults of a figure that can be found without looking at it."""

from itertools import combinations

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg

PAGE = 7.1  # inches
SMALLEST_LETTERS = 6  # points, in print


def tick_labels(side):
    low, high = sorted(side.get_view_interval())
    ticks = zip(side.get_majorticklocs(), side.get_major_ticks(), strict=False)
    return [tick.label1 for at, tick in ticks if low <= at <= high]


def lettering(figure):
    """Each visible text with its box. That of a slanted one is mostly empty, and is shrunk."""
    texts = list(figure.texts)
    for axis in figure.axes:
        if axis.axison:
            texts += [axis.title, axis.xaxis.label, axis.yaxis.label, *axis.texts]
            texts += tick_labels(axis.xaxis) + tick_labels(axis.yaxis)
    for legend in filter(None, figure.legends + [axis.get_legend() for axis in figure.axes]):
        texts += legend.get_texts()
    shown = [text for text in texts if text.get_visible() and text.get_text().strip()]
    return [
        (text, text.get_window_extent().expanded(*[0.5 if text.get_rotation() % 90 else 1] * 2))
        for text in shown
    ]


def points_off(axis):
    """Of its lines and markers."""
    lines = [line for line in axis.lines if line.get_transform() == axis.transData]
    places = axis.transData.transform(np.vstack([np.empty((0, 2)), *(line.get_xydata() for line in lines)]))
    box = axis.bbox.padded(1)
    return np.sum((places < box.min) | (places > box.max))


def faults(figure, whole_curves=True):
    """Without `whole_curves`, a curve may leave its panel, as a prior does around a posterior."""
    FigureCanvasAgg(figure)
    figure.draw_without_rendering()
    boxes, sheet, shrinking = lettering(figure), figure.bbox.padded(1), min(1, PAGE / figure.get_figwidth())
    found = [
        f"{one.get_text()} meets {other.get_text()}"
        for (one, a), (other, b) in combinations(boxes, 2)
        if a.padded(-0.5).overlaps(b)
    ]
    for text, box in boxes:
        if (box.min < sheet.min).any() or (box.max > sheet.max).any():
            found.append(f"{text.get_text()} is cut off")
        if text.get_fontsize() * shrinking < SMALLEST_LETTERS:
            found.append(f"{text.get_text()} is too small")
    return found + ["a curve runs off its axis" for axis in figure.axes if whole_curves and points_off(axis)]
