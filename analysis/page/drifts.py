"""The parts of the page that read runs' curves, events and predictions."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rhosweep.analysis.page import canvas
from rhosweep.analysis.page.content import Item, Plot
from rhosweep.analysis.page.scope import MOST_SEEDS, Scope
from rhosweep.analysis.stats.recovery import RECOVERED_SHARE, Dip, dips_of
from rhosweep.analysis.tables.table import Table, number
from rhosweep.learners.learner import EventKind

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Contenders = Mapping[str, pd.DataFrame]
"""By name, their rows of `Scope.used`."""

_PREDICTIONS_AT_ONCE = 2**29
_DETECTION_BINS = 100
_DETECTION_HEIGHT = 0.16
_FULL_BAR_AT_LEAST = 5  # Or one stray replacement would look like a drift.
_TRUE_DRIFT: canvas.Style = {"color": canvas.INK, "linewidth": 0.7, "linestyle": ":"}


def curves(scope: Scope, contenders: Contenders) -> list[Item]:
    if not (scope.figures and contenders):
        return []
    runs, first = scope.parts.attach(_runs(scope, contenders), ["curves"]), next(iter(contenders))
    own = scope.parts.attach(runs[runs["contender"] == first], ["events"])
    replaced = {}
    for stream, seeds in own.groupby("stream")["events"]:
        events = np.concatenate(seeds.tolist())
        if len(places := events["index"][events["kind"] == EventKind.REPLACEMENT]):
            replaced[stream] = places
    caption = "Accuracy along each stream, as the mean over seeds."
    if any(map(json.loads, runs["drifts"].unique())):
        caption += " Dotted lines mark true drifts, shaded over their width."
    if replaced:
        caption += f" The bars count the trees that {first} replaced, scaled to each panel."
    return [Plot("curves", caption, lambda: _accuracy_curves(runs, replaced))]


def dips(scope: Scope, contenders: Contenders, of: str = "") -> list[Item]:
    """Two tables with a row per known drift and a column per contender."""
    found: dict[str, dict[str, Dip]] = {}
    for stream, name, dip in _dips(scope, _runs(scope, contenders)) if contenders else ():
        found.setdefault(f"{stream} at {dip.drift:,}", {})[name] = dip
    if not found:
        return []
    depth = (
        f"Depth of the dip in accuracy{of} at each known drift, in points. "
        "A dip in brackets is no deeper than chance."
    )
    time = (
        f"Instances from the drift until accuracy{of} has made up {RECOVERED_SHARE:.0%} of the way "
        "to its old level, or to its new one if that is lower. A dash means no clear dip, and "
        "“no rise” that it stays down."
    )

    def rows(cell: Callable[[Dip], float | str]) -> list[list[Any]]:
        return [
            [drift, *(cell(each[name]) if name in each else None for name in contenders)]
            for drift, each in found.items()
        ]

    headings = ["Drift", *contenders]
    return [
        Table(depth, headings, rows(_depth), ".1f", name="dips"),
        Table(time, headings, rows(_wait), ",.0f", name="recovery"),
    ]


def _dips(scope: Scope, runs: pd.DataFrame) -> Iterator[tuple[str, str, Dip]]:
    for stream, own in runs.groupby("stream", sort=False):
        if not (drifts := json.loads(own["drifts"].iloc[0])):
            continue
        # A stream's λs share their files, so they are read together as far as memory allows.
        sizes = own.groupby("contender", sort=False)["instances"].sum().cumsum()
        for _, batch in own.groupby(own["contender"].map(sizes // _PREDICTIONS_AT_ONCE)):
            seeds = scope.parts.attach(batch, ["correct"]).groupby("contender", sort=False)
            for name, bits in seeds["correct"]:
                found = dips_of(bits.tolist(), int(own["instances"].min()), drifts)
                yield from ((stream, name, dip) for dip in found)


def _depth(dip: Dip) -> float | str:
    return dip.depth if dip.clear or np.isnan(dip.depth) else f"({number(dip.depth, '.1f')})"


def _wait(dip: Dip) -> float | str:
    return "no rise" if np.isinf(dip.recovery) else round(dip.recovery, -1)


def _runs(scope: Scope, contenders: Contenders) -> pd.DataFrame:
    """Those of the first streams and seeds, with a column `contender`."""
    rows = pd.concat(contenders, names=["contender"]).reset_index("contender")
    rows = rows[rows["stream"].isin(rows["stream"].unique()[: scope.streams])]
    rows = rows.groupby(["contender", "stream"], sort=False).head(MOST_SEEDS)
    runs = scope.report.runs.iloc[rows["run"]]
    return runs.assign(contender=rows["contender"].to_numpy())


def _accuracy_curves(runs: pd.DataFrame, replaced: dict[str, np.ndarray]) -> Figure:
    streams = dict(iter(runs.groupby("stream", sort=False)))
    columns = 1 if len(streams) < 3 else 2 if len(streams) <= 12 else 3
    height = (1.9, 1.25, 0.95)[columns - 1]
    figure, axes = canvas.panels(
        [*streams], columns, height, "Instances", "Accuracy per window (%)"
    )
    styles = canvas.styles(runs["contender"].unique(), marker="", linewidth=0.9)
    for panel, (stream, own) in zip(axes, streams.items(), strict=True):
        for at, (name, seeds) in enumerate(own.groupby("contender", sort=False)["curves"]):
            ends, mean = seeds.iloc[0]["instances"], np.mean([c["accuracy"] for c in seeds], axis=0)
            style: canvas.Style = {**styles[name], "marker": "o" * (len(ends) == 1)}
            panel.plot(ends, mean, zorder=9 - at, **style)
        panel.set_xlim(0, length := own["instances"].max())
        for drift in json.loads(own["drifts"].iloc[0]):
            centre, half = drift["position"], drift["width"] / 2
            panel.axvspan(centre - half, centre + half, color="#e4e4e4", linewidth=0)
            panel.axvline(centre, **_TRUE_DRIFT)
        if stream in replaced:
            _detections(panel, replaced[stream], length)
    entries = canvas.keys(styles)
    if any(map(json.loads, runs["drifts"].unique())):
        entries += canvas.keys({"true drift": _TRUE_DRIFT})
    if replaced:
        entries.append(canvas.area_key(f"trees replaced by {next(iter(styles))}", canvas.GREY))
    canvas.legend(figure, entries)
    return figure


def _detections(panel: Axes, positions: np.ndarray, length: int) -> None:
    """A histogram in a strip under the curves."""
    low, high = panel.get_ylim()
    floor = low - (high - low) * _DETECTION_HEIGHT / (1 - _DETECTION_HEIGHT)
    counts, edges = np.histogram(positions, _DETECTION_BINS, (0, length))
    tops = floor + (low - floor) * np.append(counts, 0) / max(_FULL_BAR_AT_LEAST, counts.max())
    panel.fill_between(edges, floor, tops, step="post", color=canvas.GREY, linewidth=0)
    panel.set_yticks([tick for tick in panel.get_yticks() if low <= tick <= min(high, 100)])
    panel.set_ylim(floor, high)
