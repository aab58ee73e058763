"""The parts of the page that read runs' curves, events and predictions."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from rhosweep.analysis.page import tables
from rhosweep.analysis.page.content import Item
from rhosweep.analysis.page.scope import MOST_SEEDS, Scope
from rhosweep.analysis.stats.recovery import drift_recovery
from rhosweep.learners.learner import EVENT, EventKind

_PREDICTIONS_AT_ONCE = 2**29


class Curves(NamedTuple):
    """One stream's panel."""

    stream: str
    drifts: list[dict[str, int]]
    lines: dict[str, tuple[np.ndarray, np.ndarray]]
    """By contender: where the windows end, and their mean accuracy."""
    detections: np.ndarray
    """Where the first contender replaced a tree, in all seeds."""


def curves(scope: Scope, learner: str | None, contenders: dict[str, pd.DataFrame]) -> list[Item]:
    """`contenders` holds the rows of `scope.used` for each line."""
    if not scope.figures:
        return []
    panels: dict[str, Curves] = {}
    for at, (name, rows) in enumerate(contenders.items()):
        for stream, runs in _by_stream(scope, rows):
            runs = scope.parts.attach(runs, ["curves"] if at else ["curves", "events"])
            events = np.empty(0, EVENT) if at else np.concatenate(runs["events"].tolist())
            replaced = events["index"][events["kind"] == EventKind.REPLACEMENT]
            drifts = json.loads(runs["drifts"].iloc[0])
            panel = panels.setdefault(stream, Curves(stream, drifts, {}, replaced))
            mean = np.mean([curve["accuracy"] for curve in runs["curves"]], axis=0)
            panel.lines[name] = runs["curves"].iloc[0]["instances"], mean
    caption = "Accuracy along each stream, as the mean over seeds."
    if any(panel.drifts for panel in panels.values()):
        caption += " Dotted lines mark true drifts, shaded over their width."
    if any(len(panel.detections) for panel in panels.values()):
        first = next(iter(contenders))
        caption += f" The bars count the trees that {first} replaced, scaled to each panel."
    shown = list(panels.values())[: scope.streams]
    return scope.draw(
        learner, "curves", caption, lambda plots: plots.accuracy_curves(shown, list(contenders))
    )


def dips(scope: Scope, contenders: dict[str, pd.DataFrame], of: str = "") -> list[Item]:
    by_stream = defaultdict(list)
    for name, rows in contenders.items():
        for stream, runs in _by_stream(scope, rows):
            if json.loads(runs["drifts"].iloc[0]):
                by_stream[stream].append(runs.assign(learner=name))
    found = []
    for each in by_stream.values():
        # A stream's λs share their files, so they are read together as far as memory allows.
        step = max(1, _PREDICTIONS_AT_ONCE // max(1, int(each[0]["instances"].sum())))
        for start in range(0, len(each), step):
            runs = scope.parts.attach(pd.concat(each[start : start + step]), ["correct"])
            found.append(drift_recovery(runs).rename(columns={"learner": "contender"}))
    return list(tables.recovery(pd.concat(found), of)) if found else []


def _by_stream(scope: Scope, rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for stream in rows["stream"].unique()[: scope.streams]:
        yield stream, scope.report.runs.iloc[rows.loc[rows["stream"] == stream, "run"][:MOST_SEEDS]]
