"""The tables and plots on learners with detectors, as in Abdul Razak et al. (2022).

A family is a table of the sweep with one kind of detector.
"""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from rhosweep.analysis.basis import Basis, label_of, parse_label
from rhosweep.analysis.page import canvas
from rhosweep.analysis.page.content import Item, Plot, Section
from rhosweep.analysis.page.papers.runs import BASELINES, MOST_PANELS, by_stream
from rhosweep.analysis.page.scope import MOST_CONTENDERS, MOST_SEEDS, Scope
from rhosweep.analysis.stats.detection import (
    LEAST_TOLERANCE,
    TOLERATED_SHARE,
    alarms_of,
    detection_scores,
    with_detectors,
)
from rhosweep.analysis.stats.significance import LEVEL, mcnemar
from rhosweep.analysis.tables.table import Table
from rhosweep.analysis.wording import counted, p_cell

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PER_INSTANCES = 10_000
_MOST_LEADERS = 3
_MOST_FAMILIES = 12
_MARKS_ACROSS = 1000
_GRID = ["window", "share"]
_SCORES = {
    "delay": "Delay",
    "missed": "Missed",
    "false_alarms": "False alarms",
    "precision": "Precision (%)",
    "recall": "Recall (%)",
}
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


def detector_sections(scope: Scope, runs: pd.DataFrame) -> Iterator[Section]:
    runs = runs[runs["seed"].isin(runs["seed"].unique()[:MOST_SEEDS])]
    if with_detectors(runs).empty:
        return
    runs = runs.join(_families(runs.drop_duplicates("learner")), on="learner")
    watched = scope.parts.attach(with_detectors(runs), ["events"])
    known = [own for _, own in watched[watched["drifts"] != "[]"].groupby("stream", sort=False)]
    scores = [_scores(own) for own in known]
    items: list[Item] = []
    if len(runs) < len(scope.report.runs):
        items.append("Only the first learners and streams are shown, on the seeds that they share.")
    caption = "Alarms in the first seed, at each learner's most accurate setting on the stream."
    items += [*[_RULE] * bool(scores), *scores, _alarm_rates(watched)]
    items += [Plot("alarms", caption, lambda: _alarm_times(watched)), *_grids(runs)]
    if (runs.groupby("family")["window"].nunique() > 1).any():
        caption = (
            "Accuracy against the detector's window, at the best of the other settings. "
            "A learner with one window or none is a level line."
        )
        # Baselines can lie so far below that the other lines would merge.
        drawn = runs[~runs["kind"].isin(BASELINES)]
        items.append(Plot("windows", caption, lambda: _against_window(drawn)))
    tests = list(_mcnemar(scope, runs, watched["detector"].iloc[0]))
    items += [*[_CAUTION] * bool(tests), *tests]
    yield Section("Detectors", items, summary=[_scores(own, best_only=True) for own in known])


def _families(runs: pd.DataFrame) -> pd.DataFrame:
    """By learner. `rest` is its label without the axes of the grid."""
    rows = []
    for label, settings, kind in runs[["learner", "settings", "kind"]].itertuples(index=False):
        name, axes = parse_label(label)
        family = label_of(name, {key: axes[key] for key in axes if key.endswith("kind")})
        rest = {key: axes[key] for key in axes if key.removeprefix("detector.") not in _GRID}
        sizes = (settings.get(f"detector.{key}") for key in _GRID)
        rows.append((settings.get("detector.kind", kind), family, label_of(name, rest), *sizes))
    found = pd.DataFrame(rows, runs["learner"], ["detector", "family", "rest", *_GRID])
    return found.assign(**{key: pd.to_numeric(found[key], errors="coerce") for key in _GRID})


def _at_their_best(runs: pd.DataFrame) -> pd.DataFrame:
    """Of the runs on one stream, those of each family's most accurate contender."""
    means = runs.groupby(["family", "contender"], sort=False)["accuracy"].mean()
    best = [name for _, name in means.groupby(level="family", sort=False).idxmax()]
    return runs[runs["contender"].isin(best[:MOST_CONTENDERS])]


def _scores(runs: pd.DataFrame, best_only: bool = False) -> Table:
    """On one stream with known drifts."""
    shown, first = _at_their_best(runs) if best_only else runs, runs.iloc[0]
    scores = detection_scores(shown.assign(learner=shown["contender"])).set_index("learner")
    drifts = counted(len(json.loads(first["drifts"])), "known drift")
    caption = f"Alarms against the {drifts} of {first['stream']}. Counts are means over seeds."
    caption += " Of each grid, the most accurate setting." * (len(shown) < len(runs))
    scores, forms = scores[list(_SCORES)].rename(columns=_SCORES), [",.0f", *[",.1f"] * 4]
    return Table.of(caption, "Learner", scores, forms=forms, name="detection")


def _alarm_rates(runs: pd.DataFrame) -> Table:
    runs = runs.assign(rate=_PER_INSTANCES * runs["alarms"] / runs["instances"])
    caption = f"Alarms per {_PER_INSTANCES:,} instances, as the mean over seeds."
    rates = by_stream(runs, "contender", "rate")
    return Table.of(caption, "Learner", rates, forms=",.1f", name="alarm-rates")


def _grids(runs: pd.DataFrame) -> Iterator[Table]:
    """Accuracy by window and share, where both vary."""
    runs = runs.dropna(subset=_GRID)
    runs = runs[runs.groupby("rest")["learner"].transform("nunique") > 1]
    if runs.empty or runs[_GRID].nunique().min() < 2:
        return
    runs = runs.assign(rest=[*map(Basis().contender, runs["rest"], runs["lambda"])])
    for stream, own in runs.groupby("stream", sort=False):
        means = own.pivot_table("accuracy", _GRID, "rest")[own["rest"].unique()]
        means.index = [f"{window:g}, {share:g}" for window, share in means.index]
        caption = f"Accuracy on {stream} in percent, by the detector's window and share."
        yield Table.of(caption, "Window, share", means, name="windows")


def _mcnemar(scope: Scope, runs: pd.DataFrame, detector: str) -> Iterator[Table]:
    """The families with this detector against the others, each at its best."""
    headings = ["A", "B", "A − B (points)", "Only A", "Only B", "p", "Seeds won, lost"]
    for stream, on_stream in runs.groupby("stream", sort=False):
        chosen = scope.parts.attach(_at_their_best(on_stream), ["correct"])
        leaders, others = (
            [own for _, own in chosen[side].groupby("contender", sort=False)]
            for side in (chosen["detector"] == detector, chosen["detector"] != detector)
        )
        rows = [
            _test(one, other)
            for one, other in itertools.product(leaders[:_MOST_LEADERS], others)
            if one["seed"].isin(other["seed"]).any()
        ]
        caption = (
            f"McNemar's test on {stream}. The instances that only A or only B got right, "
            f"and p, are of the first seed. A wins or loses a seed where p<{LEVEL}."
        )
        if rows:
            yield Table(caption, headings, rows, ["+.2f", ",.0f", ",.0f", p_cell, ""], 2, "mcnemar")


def _test(one: pd.DataFrame, other: pd.DataFrame) -> list[Any]:
    tests = mcnemar(one, other).sort_index()
    leads = tests["only_first"] - tests["only_second"]
    decided = leads[tests["p"] < LEVEL]
    return [
        one["contender"].iloc[0],
        other["contender"].iloc[0],
        100 * leads.mean() / one["instances"].iloc[0],
        *tests.iloc[0],
        f"{(decided > 0).sum()}, {(decided < 0).sum()} of {len(tests)}",
    ]


def _alarm_times(watched: pd.DataFrame) -> Figure:
    streams = list(watched.groupby("stream", sort=False))[:MOST_PANELS]
    height = 0.15 * min(watched["family"].nunique(), _MOST_FAMILIES) + 0.1
    figure, panels = canvas.panels([name for name, _ in streams], 1, height, "Instances")
    true_drift: canvas.Style = {"color": canvas.VERMILION, "linewidth": 0.8, "linestyle": ":"}
    for panel, (_, runs) in zip(panels, streams, strict=True):
        shown = _at_their_best(runs).sort_values("seed", kind="stable")
        shown = shown.drop_duplicates("family")[:_MOST_FAMILIES]
        length = shown["instances"].max()
        for row, events in enumerate(shown["events"]):
            # Of marks that would print on top of each other, one is enough.
            alarms = pd.Series(alarms_of(events))
            apart = alarms[~(alarms * _MARKS_ACROSS // length).duplicated()]
            panel.vlines(apart, row - 0.35, row + 0.35, color=canvas.BLUE, linewidth=0.6)
        centres = [drift["position"] for drift in json.loads(shown["drifts"].iloc[0])]
        panel.vlines(centres, -0.6, len(shown) - 0.4, **true_drift)
        panel.set_xlim(0, length)
        canvas.name_rows(panel, shown["family"].tolist(), 24)
    alarm = {"color": canvas.BLUE, "marker": "|", "markersize": 7, "linestyle": ""}
    canvas.legend(figure, canvas.keys({"alarm": alarm, "true drift": true_drift}))
    return figure


def _against_window(runs: pd.DataFrame) -> Figure:
    streams = list(runs.groupby("stream", sort=False))[:MOST_PANELS]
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
