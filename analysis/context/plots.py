"""The figures. Each function draws one, within `canvas.styled`."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rhosweep.analysis.context.comparison import Comparison
from rhosweep.analysis.context.estimator import Estimator
from rhosweep.analysis.context.findings import Findings
from rhosweep.analysis.page.canvas import (
    BLUE,
    GREY,
    INK,
    VERMILION,
    area_key,
    keys,
    legend,
    panels,
    shortened,
)

_MOST_NAMED = 6
_MOST_MARKERS = 60


def similarities(found: Findings) -> Figure:
    figure, (panel,) = panels(["Similarity to the training texts"], 1, 1.6, _unit(found))
    panel.plot(*_series(found, "similarity"), color=BLUE, clip_on=False, **_style(found))
    panel.set_ylim(0, 1.04)
    _name_places(panel, found)
    return figure


def accuracies(found: Findings, estimator: Estimator) -> Figure:
    figure, (panel,) = panels(["Accuracy (%)"], 1, 1.8, _unit(found))
    places, estimates = _series(found, "estimated_accuracy")
    low, high = np.array([one.interval or (np.nan, np.nan) for one in found]).T
    if found.monitor.settings.window and len(found) > 1:
        panel.fill_between(places, low, high, color=BLUE, alpha=0.2, linewidth=0)
    else:
        panel.vlines(places, low, high, color=BLUE, alpha=0.2, linewidth=7)
    (line,) = panel.plot(places, estimates, color=BLUE, **_style(found))
    entries = [(line, "estimate"), area_key("95% interval", BLUE, 0.2)]
    if any(one.measured_accuracy is not None for one in found):
        measured = _series(found, "measured_accuracy")
        entries.append((panel.plot(*measured, "x", color=INK, markersize=4)[0], "measured"))
    threshold = estimator.reference - found.monitor.settings.tolerance
    entries.append((panel.axhline(estimator.reference, color=GREY, linewidth=0.8), "training"))
    entries.append((panel.axhline(threshold, color=VERMILION, linestyle="--"), "warning below"))
    _name_places(panel, found)
    legend(figure, entries)
    return figure


def calibration(estimator: Estimator, documents: int) -> Figure:
    """Accuracy against each signal, so that a reader sees which of them tracks it."""
    batches = estimator.calibration.batches(documents)
    signals = ["similarity"] + ["confidence"] * (not np.isnan(batches[0].confidence))
    figure, axes = panels([f"Against {name}" for name in signals], 2, 2.0, y_label="Accuracy (%)")
    for panel, signal in zip(axes, signals, strict=True):
        for readings, style in ((batches, _BATCH), (estimator.calibration.wholes, _WHOLE)):
            points = [(getattr(reading, signal), reading.accuracy) for reading in readings]
            panel.plot(*np.transpose(points), **style)
    legend(figure, keys({"random mix": _BATCH, "whole labelled collection": _WHOLE}))
    return figure


_BATCH: dict = {"color": BLUE, "marker": "o", "linestyle": "", "alpha": 0.4, "markeredgewidth": 0}
_WHOLE: dict = {"color": VERMILION, "marker": "D", "linestyle": "", "markersize": 5}


def _series(found: Sequence[Comparison], field: str) -> tuple[np.ndarray, np.ndarray]:
    return np.arange(len(found)) + 1, np.array([getattr(one, field) for one in found], float)


def _style(found: Findings) -> dict:
    if not found.monitor.settings.window:
        return {"marker": "o", "linestyle": "", "markersize": 5}
    return {"marker": "o" if len(found) <= _MOST_MARKERS else ""}


def _unit(found: Findings) -> str:
    if found.monitor.settings.window:
        return "Window"
    return "Collection, in the table's order" if len(found) > _MOST_NAMED else ""


def _name_places(panel: Axes, found: Findings) -> None:
    panel.set_xlim(0.5, len(found) + 0.5)
    if _unit(found):
        panel.locator_params("x", integer=True, nbins=10, min_n_ticks=1)
    else:
        names = [shortened(one.name.rpartition("/")[2], 100 // len(found)) for one in found]
        panel.set_xticks(range(1, len(found) + 1), names)
