"""The tables and plots of Deshpande and Rao (2018), for any sweep that has the block ensemble."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import pandas as pd

from rhosweep.analysis.page import canvas
from rhosweep.analysis.page.content import Item, Plot, Section
from rhosweep.analysis.page.papers.runs import (
    accuracy_with_alarms,
    by_stream,
    variation_table,
    variations,
)
from rhosweep.analysis.page.scope import Scope
from rhosweep.analysis.tables.by_stream import means_table
from rhosweep.analysis.tables.table import Table, number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_AXES = {
    "block": "Block size",
    "retraining": "Retraining",
    "missing": "Missing values",
    "mode": "Mode",
}
_MOST_DRIFTS = 3
_BLOCKS = ["10 before", "5 before", "At the drift", "5 after", "10 after"]
_ASSOCIATION = (
    "An attribute that changed with a drift need not have caused it. Divergence is Jensen and "
    "Shannon's, from 0 to 1, and a block of 100 shows about 0.02 by chance."
)


def block_ensemble_sections(scope: Scope, runs: pd.DataFrame) -> Iterator[Section]:
    if (runs := runs[runs["kind"] == "block-ensemble"]).empty:
        return
    members, compared = list(_member_tables(runs)), dict[str, pd.DataFrame]()
    items = list[Item](members)
    for key, title in _AXES.items():
        for found in variations(runs, [key]):
            items.append(variation_table(f"by-{key}", title, found))
            compared.setdefault(title, found)
    if compared:
        caption = "Accuracy as one setting changes and the others stay."
        items.append(Plot("settings", caption, lambda: _against_settings(compared)))
    drawn = compared.get("Retraining", runs[runs["contender"] == runs["contender"].iloc[0]])
    caption = "Accuracy per window in the first seed, with a mark at each alarm."
    alarms = Plot("alarms", caption, lambda: accuracy_with_alarms(scope, drawn, cumulative=False))
    drifts = list(_drift_tables(runs))
    items += [alarms, _paces(runs), *[_ASSOCIATION] * bool(drifts), *drifts]
    yield Section("Block ensemble", items, prefix="block-", summary=members[:1])


def _member_tables(runs: pd.DataFrame) -> Iterator[Table]:
    """Of the first learner in each mode."""
    modes = pd.Series([one["mode"] for one in runs["settings"]], runs.index)
    for name in runs["contender"].groupby(modes, sort=False).first():
        own = runs[(runs["contender"] == name) & (runs["findings"] != "{}")]
        of = f"of {name} and its members after the first training set"
        captions = {
            "accuracy": f"Accuracy {of}, in percent.",
            "error": f"Mean block error {of}: the square of 1 − p(true class).",
        }
        for key, caption in captions.items() if len(own) else ():
            seeds = pd.DataFrame([json.loads(text)[key] for text in own["findings"]], own["stream"])
            means = seeds.groupby("stream", sort=False).mean().T
            yield means_table(
                f"members-{key}", caption, "Member", means, lowest_wins=key == "error"
            )


def _paces(runs: pd.DataFrame) -> Table:
    sudden, gradual = (
        by_stream(runs, "contender", f"{pace}_drifts").map(partial(number, form=".1f"))
        for pace in ("sudden", "gradual")
    )
    caption = "Sudden and gradual drifts, as means over seeds."
    return Table.of(caption, "Learner", sudden + ", " + gradual, name="drifts")


def _drift_tables(runs: pd.DataFrame) -> Iterator[Table]:
    """On each stream, the attributes behind the drifts of the first run that has any."""
    for _, own in runs.groupby("stream", sort=False):
        described = ((run, json.loads(run.findings).get("drifts")) for run in own.itertuples())
        for run, drifts in islice(((run, drifts) for run, drifts in described if drifts), 1):
            for place, drift in enumerate(drifts[:_MOST_DRIFTS], 1):
                which = f"Drift {place} of {run.alarms:.0f} on {run.stream}"
                yield _attributes(f"{which} ({run.contender}, seed {run.seed})", drift)


def _attributes(which: str, drift: dict[str, Any]) -> Table:
    rows = [
        [
            a["name"],
            a["divergence"],
            f"{number(a['gain'], '.3f')} ({a['gain_rank']})",
            *a["missing"],
        ]
        for a in drift["attributes"]
    ]
    rows.append(["Accuracy (%)", "", "", *(number(value, ".1f") for value in drift["accuracy"])])
    caption = (
        f"{which}: {drift['pace']}, at instance {drift['index']:,}. How far each attribute "
        "diverges from the ten blocks before, its information gain, and its missing values in "
        "the blocks around the drift."
    )
    headings = ["Attribute", "Divergence", "Gain (rank)", *_BLOCKS]
    return Table(caption, headings, rows, [".3f", "", *[",.0f"] * len(_BLOCKS)], name="attributes")


def _against_settings(compared: dict[str, pd.DataFrame]) -> Figure:
    figure, axes = canvas.panels(list(compared), 2, 1.3, y_label="Accuracy (%)")
    styles = canvas.styles(pd.concat(compared)["stream"].unique())
    for panel, runs in zip(axes, compared.values(), strict=True):
        means = by_stream(runs, "place", "accuracy").reindex(columns=list(styles))
        for stream, style in styles.items():
            panel.plot(range(len(means)), means[stream], **style)
        step = len(means) // 8 + 1
        panel.set_xticks(range(0, len(means), step), means.index[::step])
        panel.set_xlim(-0.4, len(means) - 0.6)
    canvas.legend(figure, canvas.keys(styles))
    return figure
