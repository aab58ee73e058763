"""The figures of λ and of contests. Each function draws one, within `canvas.styled`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from rich.cells import cell_len

from rhosweep.analysis.basis import Basis
from rhosweep.analysis.page import canvas
from rhosweep.analysis.page.canvas import BLUE, GREY, INK, VERMILION, legend, panels, shortened
from rhosweep.analysis.stats.significance import Friedman
from rhosweep.analysis.stats.trials import Trials
from rhosweep.analysis.stats.verdict import Verdict
from rhosweep.analysis.wording import lambda_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MEASURES = ("score", "cost", "rho")
_MOST_TICKS = 10
_MOST_MARKERS = 30


def measure_name(measure: str, basis: Basis) -> str:
    return {"score": basis.metric_heading, "cost": basis.cost_heading, "rho": "ρ"}[measure]


def averages(verdict: Verdict) -> Figure:
    basis = verdict.trials.basis
    figure, axes = panels([measure_name(m, basis) for m in MEASURES], 3, 1.6, basis.symbol)
    for panel, measure in zip(axes, MEASURES, strict=True):
        _against_lambda(panel, verdict, measure, None)
    _lambda_legend(figure, verdict, "highest mean ρ")
    return figure


def per_stream(verdict: Verdict, measure: str, streams: int) -> Figure:
    trials = verdict.trials
    name = measure_name(measure, trials.basis)
    columns = 2 if streams in (2, 4) else 3 if streams <= 12 else 4
    figure, axes = panels(
        trials.streams[:streams], columns, 3.3 / columns, trials.basis.symbol, name
    )
    for stream, panel in enumerate(axes):
        _against_lambda(panel, verdict, measure, stream, _MOST_TICKS if columns < 4 else 5)
    _lambda_legend(figure, verdict, "highest ρ on the stream")
    return figure


def _against_lambda(
    panel: Axes, verdict: Verdict, measure: str, stream: int | None, ticks: int = _MOST_TICKS
) -> None:
    """On one stream, or on average. Values stand evenly apart, as the grid may span decades."""
    trials = verdict.trials
    rows = slice(None) if stream is None else slice(stream, stream + 1)
    means, places = getattr(trials, measure)[rows].mean(axis=0), np.arange(len(trials.values))
    if verdict.uncertainty:
        bounds = verdict.uncertainty.bounds[measure][:, -1 if stream is None else stream]
        panel.fill_between(places, *bounds, color=BLUE, alpha=0.2, linewidth=0)
    panel.plot(places, means, color=BLUE, marker="o" if len(places) <= _MOST_MARKERS else "")
    best = trials.rho[rows].mean(axis=0).argmax()
    panel.plot(best, means[best], "D", color=VERMILION, markersize=5.5, clip_on=False)
    if measure == "rho":
        panel.set_ylim(0, 104)
    elif measure == "cost":
        panel.set_ylim(bottom=0)
    _value_ticks(panel, trials, ticks)


def _value_ticks(panel: Axes, trials: Trials, most: int) -> None:
    labels = [shortened(lambda_text(value), 10) for value in trials.values]
    fitting = min(most, max(2, 3 * most // (max(map(len, labels)) + 1)))
    step = -(-len(labels) // fitting)
    panel.set_xticks(range(0, len(labels), step), labels[::step])


def _lambda_legend(figure: Figure, verdict: Verdict, marked: str) -> None:
    best: canvas.Style = {"color": VERMILION, "marker": "D", "linestyle": ""}
    entries = canvas.keys({"mean over seeds": {"color": BLUE, "marker": "o"}, marked: best})
    if verdict.uncertainty:
        entries.insert(1, canvas.area_key("95% interval", BLUE, 0.2))
    legend(figure, entries)


def against_usual(gains: pd.DataFrame, basis: Basis) -> Figure:
    """The last row of `gains` is the average."""
    from matplotlib.figure import Figure

    height = 0.2 * len(gains) + 0.8
    figure = Figure((canvas.WIDTH, height))
    rows = np.arange(len(gains))
    saving = "Speed-up" if basis.is_timed else f"Saving in {basis.cost_name}"
    titles = f"{saving} (times)", f"Change in {basis.metric_name} (points)"
    for left, name, title, neutral in zip(
        (0.2, 0.61), ("speed_up", "change"), titles, (1, 0), strict=True
    ):
        panel = figure.add_axes((left, 0.3 / height, 0.37, 1 - 0.6 / height), title=title)
        shown = gains[[name, f"{name}_low", f"{name}_high"]]
        value, low, high = shown.where(np.isfinite(shown)).to_numpy().T
        panel.axvline(neutral, color=GREY, linewidth=0.8, linestyle="--")
        panel.hlines(rows, low, high, color=[BLUE] * (len(rows) - 1) + [VERMILION])
        panel.plot(value[:-1], rows[:-1], "o", color=BLUE, markersize=4.5)
        panel.plot(value[-1], rows[-1], "D", color=VERMILION, markersize=5)
        panel.set_ylim(len(rows) - 0.4, -0.6)
        panel.locator_params(axis="x", nbins=5)
        panel.set_yticks(
            rows, [shortened(s, 19) if name == "speed_up" else "" for s in gains.index]
        )
        panel.grid(axis="y", color="#e6e6e6", linewidth=0.5)
        panel.set_axisbelow(True)
    return figure


def pareto(front: pd.DataFrame, basis: Basis) -> Figure:
    from matplotlib.ticker import LogLocator

    names = [measure_name(measure, basis) for measure in ("cost", "score")]
    figure, (panel,) = panels([""], 1, 2.3, *names)
    best = front[front["on_front"]].sort_values("cost")
    (line,) = panel.step(best["cost"], best["score"], where="post", color=GREY, linewidth=0.8)
    styles = canvas.styles(front.index.unique("learner"), linestyle="")
    for learner, style in styles.items():
        points, colour = front.xs(learner), style["color"]
        fill = [colour if on else "white" for on in points["on_front"]]
        spots = points["cost"], points["score"]
        panel.scatter(*spots, 26, fill, marker=style["marker"], ec=colour, zorder=3)
    if front["cost"].max() > 30 * front["cost"].min() > 0:
        panel.set_xscale("log")
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 3), numticks=12))
        panel.xaxis.set_major_formatter(canvas.tick_text)
        panel.minorticks_off()
    panel.margins(0.05, 0.12)
    _label_points(panel, pd.concat([best, front[~front["on_front"]]])[:_MOST_MARKERS])
    legend(figure, [(line, "Pareto front"), *canvas.keys(styles)])
    return figure


def _label_points(panel: Axes, points: pd.DataFrame) -> None:
    """Each with its λ, unless that would cover an earlier label."""
    panel.autoscale_view()
    places, taken = points[["cost", "score"]].to_numpy(), np.empty((0, 2))
    spots = panel.transData.transform(places) * 72 / panel.figure.dpi
    for (_, value), place, spot in zip(points.index, places, spots, strict=True):
        if pd.notna(value):
            label = shortened(lambda_text(value), 12)
            if not (np.abs(taken - spot) < (3 + 4.5 * len(label), 8)).all(axis=1).any():
                panel.annotate(
                    label, place, (0, 5), textcoords="offset points", ha="center", size=7
                )
                taken = np.vstack([taken, spot])


def critical_difference(test: Friedman, joined: Sequence[tuple[float, float]]) -> Figure:
    """Demšar's diagram. `joined` holds the spans of mean rank that get a bar."""
    from matplotlib.figure import Figure

    count = len(test.ranks)
    half, first_row = (count + 1) // 2, 0.7 + 0.45 * len(joined)
    depth = first_row + half
    figure = Figure((canvas.WIDTH, 0.17 * (depth + 3.6)))
    names = [f" {shortened(str(name), 30)} ({rank:.2f}) " for name, rank in test.ranks.items()]
    side = max(0.2, 0.01 * max(map(cell_len, names)))
    panel = figure.add_axes((side, 0, 1 - 2 * side, 1), ylim=(depth, -3.6), xlim=(1, count))
    panel.set_axis_off()

    def line(x: Sequence[float], y: Sequence[float], colour: str = INK, width: float = 0.7) -> None:
        panel.plot(x, y, color=colour, linewidth=width, clip_on=False)

    line([1, count], [0, 0])
    for rank in range(1, count + 1, math.ceil(count * 0.04 / (1 - 2 * side))):
        line([rank, rank], [0, -0.3])
        panel.text(rank, -0.45, str(rank), ha="center", va="bottom")
    reach = min(count, 1 + test.critical_difference)
    line([1, 1, 1, reach, reach, reach], [-2.2, -1.8, -2, -2, -2.2, -1.8])
    beyond = ", longer than the axis" if test.critical_difference > count - 1 else ""
    panel.text(1, -2.45, f"critical difference {test.critical_difference:.2f}{beyond}", va="bottom")
    for at, (label, rank) in enumerate(zip(names, test.ranks, strict=True)):
        left = at < half
        row = first_row + (at if left else count - 1 - at)
        edge = 1 - 0.03 * (count - 1) if left else count + 0.03 * (count - 1)
        line([rank, rank, edge], [0, row, row], GREY)
        panel.text(edge, row, label, ha="right" if left else "left", va="center")
    for at, span in enumerate(joined):
        line(span, [0.5 + 0.45 * at] * 2, BLUE, 3)
    return figure
