"""A report's runs by their parameters, so that a table needs no particular names in the sweep."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rhosweep.analysis.basis import Basis
from rhosweep.analysis.findings import Report
from rhosweep.analysis.means import of_shared_seed
from rhosweep.analysis.page import canvas
from rhosweep.analysis.page.scope import MOST_STREAMS, Scope
from rhosweep.analysis.stats.detection import alarms_of
from rhosweep.analysis.tables.table import MOST_ROWS, Table, number
from rhosweep.analysis.wording import lambda_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BASELINES = ("majority", "no-change")
MOST_PANELS = 6
_MOST_VARIATIONS = 6
_MOST_MARKS = 300


def described_runs(report: Report) -> pd.DataFrame:
    """Those of the first learners and streams, on the seeds that the learners share.

    `settings` are by dotted key, and a `contender` is a learner at one λ.
    """
    runs = report.runs
    for column, most in (("learner", MOST_ROWS), ("stream", MOST_STREAMS)):
        runs = runs[runs[column].isin(runs[column].unique()[:most])]
    flat = {text: _flattened(json.loads(text)) for text in runs["parameters"].unique()}
    settings = [flat[text] for text in runs["parameters"]]
    runs = runs.assign(
        settings=settings,
        kind=[one.get("kind") for one in settings],
        contender=[*map(Basis().contender, runs["learner"], runs["lambda"])],
    )
    return runs[of_shared_seed(runs["contender"], runs)]


def _flattened(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        is_table = isinstance(value, Mapping)
        flat |= _flattened(value, f"{prefix}{key}.") if is_table else {prefix + key: value}
    return flat


def by_stream(runs: pd.DataFrame, rows: str, column: str) -> pd.DataFrame:
    """Means over seeds, in the order of the runs."""
    means = runs.groupby([rows, "stream"])[column].mean().unstack()
    return means.loc[runs[rows].unique(), runs["stream"].unique()]


def variations(runs: pd.DataFrame, keys: Sequence[str]) -> Iterator[pd.DataFrame]:
    """The runs of each set of two or more learners that are equal but for `keys`.

    They are in order of those values, which `place` has as text.
    """
    rest = [json.dumps({k: v for k, v in one.items() if k not in keys}) for one in runs["settings"]]

    def every() -> Iterator[pd.DataFrame]:
        for _, alike in runs.groupby(pd.Series(rest, runs.index), sort=False):
            values = pd.DataFrame([map(one.get, keys) for one in alike["settings"]], alike.index)
            if len(values.drop_duplicates()) > 1:
                places = values.map(lambda_text).agg(", ".join, axis="columns")
                order = values.sort_values(list(values), kind="stable").index
                yield alike.assign(place=places).loc[order]

    return islice(every(), _MOST_VARIATIONS)


def variation_table(name: str, corner: str, runs: pd.DataFrame) -> Table:
    accuracy, alarms = (by_stream(runs, "place", column) for column in ("accuracy", "alarms"))
    cells = accuracy.map(number) + alarms.map(lambda count: f" ({number(count, '.1f')})")
    caption = (
        f"{runs['contender'].loc[runs.index.min()]} with other settings. "
        "Accuracy in percent, and in brackets the alarms, as means over seeds."
    )
    return Table.of(caption, corner, cells, name=name)


def accuracy_with_alarms(scope: Scope, runs: pd.DataFrame, cumulative: bool) -> Figure:
    """Of each contender's first seed."""
    streams = list(runs["stream"].unique()[:MOST_PANELS])
    styles = canvas.styles(runs["contender"].unique())
    runs = runs[runs["stream"].isin(streams) & runs["contender"].isin(styles)]
    runs = scope.parts.attach(runs.drop_duplicates(["contender", "stream"]), ["curves", "events"])
    figure, axes = canvas.panels(streams, 2 if cumulative else 1, 1.2, "Instances", "Accuracy (%)")
    for run in runs.itertuples():
        panel, style = axes[streams.index(run.stream)], styles[run.contender]
        ends, accuracy = run.curves["instances"], run.curves["accuracy"]
        if cumulative:
            accuracy = np.cumsum(accuracy * np.diff(ends, prepend=0)) / ends
        alarms = alarms_of(run.events)
        alarms = alarms[:: len(alarms) // _MOST_MARKS + 1]
        line: canvas.Style = {**style, "marker": "", "linewidth": 0.9}
        marks: canvas.Style = {**style, "linestyle": ""}
        panel.plot(ends, accuracy, **line)
        panel.plot(alarms, np.interp(alarms, ends, accuracy), **marks)
    canvas.legend(figure, canvas.keys(styles))
    return figure
