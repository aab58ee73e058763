"""The page's section on drift detectors, with its plots."""

import itertools
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from rhosweep.analysis.detector_tables import DetectorTables
from rhosweep.analysis.page.content import Item, Section
from rhosweep.analysis.page.scope import Scope
from rhosweep.analysis.stats.detection import (
    LEAST_TOLERANCE,
    TOLERATED_SHARE,
    alarms_of,
    with_detectors,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_FAMILIES = 12
_MOST_PANELS = 6
_MARKS_ACROSS = 1000
_RULE = (
    "A drift counts as detected if an alarm comes between its onset and "
    f"{LEAST_TOLERANCE:,} instances after its end, or {TOLERATED_SHARE:.0%} of the way to the next "
    "drift if that is more. The delay is in instances from its centre. Further alarms while it "
    "lasts are ignored, and all others are false."
)
_CAUTION = (
    "In McNemar's test, each learner stands at its most accurate setting on that stream, which "
    "flatters one with a large grid. Errors that come in runs make p too small. On a data file "
    "the seeds share their instances, so they are not independent tests."
)


def detector_sections(scope: Scope) -> Iterator[Section]:
    if with_detectors(scope.report.runs).empty:
        return
    if (found := DetectorTables(scope.report)).watched.empty:
        return
    scores, tests = list(found.scores()), list(found.mcnemar())
    items: list[Item] = ["Only the first learners, streams and seeds are shown."] * found.is_cut
    items += [*[_RULE] * bool(scores), *scores, found.alarm_rates()]
    caption = "Alarms in the first seed, at each learner's most accurate setting on the stream."
    items += scope.draw(None, "alarms", caption, lambda _: alarm_times(found))
    items += found.grids()
    if (found.runs.groupby("family")["window"].nunique() > 1).any():
        caption = (
            "Accuracy against the detector's window, at the best of the other settings. "
            "A learner with one window or none is a level line."
        )
        # Baselines can lie so far below that the other lines would merge.
        drawn = found.runs[~found.runs["detector"].isin(["majority", "no-change"])]
        items += scope.draw(None, "windows", caption, lambda _: against_window(drawn))
    yield Section("Detectors", [*items, *[_CAUTION] * bool(tests), *tests])


def alarm_times(found: DetectorTables) -> "Figure":
    from matplotlib.lines import Line2D

    from rhosweep.analysis.page import canvas

    streams = list(found.watched.groupby("stream", sort=False))[:_MOST_PANELS]
    height = 0.15 * min(found.watched["family"].nunique(), _MOST_FAMILIES) + 0.1
    figure, panels = canvas.panels([name for name, _ in streams], 1, height, "Instances")
    true_drift: dict = {"color": canvas.VERMILION, "linewidth": 0.8, "linestyle": ":"}
    for panel, (_, runs) in zip(panels, streams, strict=True):
        shown = found.at_their_best(runs).sort_values("seed", kind="stable")
        shown = found.parts.attach(shown.drop_duplicates("family")[:_MOST_FAMILIES], ["events"])
        length = shown["instances"].max()
        for row, events in enumerate(shown["events"]):
            # Of marks that would print on top of each other, one is enough.
            alarms = pd.Series(alarms_of(events))
            apart = alarms[~(alarms * _MARKS_ACROSS // length).duplicated()]
            panel.vlines(apart, row - 0.35, row + 0.35, color=canvas.BLUE, linewidth=0.6)
        centres = [drift["position"] for drift in json.loads(shown["drifts"].iloc[0])]
        panel.vlines(centres, -0.6, len(shown) - 0.4, **true_drift)
        panel.set_yticks(range(len(shown)), [canvas.shortened(f, 24) for f in shown["family"]])
        panel.set(xlim=(0, length), ylim=(len(shown) - 0.4, -0.6))
        left, bottom, width, tall = panel.get_position().bounds
        panel.set_position((left + 0.15, bottom, width - 0.15, tall))
    alarm = Line2D([], [], color=canvas.BLUE, marker="|", markersize=7, linestyle="")
    canvas.legend(figure, [(alarm, "alarm"), (Line2D([], [], **true_drift), "true drift")])
    return figure


def against_window(runs: pd.DataFrame) -> "Figure":
    from rhosweep.analysis.page import canvas

    streams = list(runs.groupby("stream", sort=False))[:_MOST_PANELS]
    titles, columns = [name for name, _ in streams], 2 if len(streams) == 4 else 3
    figure, panels = canvas.panels(titles, columns, 1.9, "Window", "Accuracy (%)")
    windows = sorted(runs["window"].dropna().unique())
    colours = itertools.cycle((*canvas.COLOURS, canvas.INK, canvas.GREY))
    looks = zip(colours, itertools.cycle(canvas.MARKERS), itertools.cycle(canvas.DASHES[1:]))
    styles = dict(zip(runs["family"].unique()[:_MOST_FAMILIES], looks, strict=False))
    lines = {}
    for panel, (_, own) in zip(panels, streams, strict=True):
        keys = ["family", "window", "contender"]
        means = own.groupby(keys, dropna=False)["accuracy"].mean().reset_index()
        for family, settings in means[means["family"].isin(styles)].groupby("family"):
            colour, marker, dashes = styles[family]
            if len(best := settings.groupby("window")["accuracy"].max()) > 1:
                places = [windows.index(window) for window in best.index]
                (lines[family],) = panel.plot(places, best, color=colour, marker=marker)
            else:
                level = settings["accuracy"].max()
                lines[family] = panel.axhline(level, color=colour, linestyle=dashes, linewidth=1)
        panel.set_xticks(range(len(windows)), map(canvas.tick_text, windows))
    canvas.legend(figure, [(lines[family], family) for family in styles if family in lines])
    return figure
