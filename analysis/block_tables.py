"""The tables of Deshpande and Rao (2018), for any sweep that has the block ensemble."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pandas as pd

from rhosweep.analysis.ensemble_runs import Variation, described_runs, variations
from rhosweep.analysis.findings import Report
from rhosweep.analysis.page.content import Table, plain_table
from rhosweep.analysis.page.tables import NOTHING, capped, means_table, number

AXES = {
    "block": "Block size",
    "retraining": "Retraining",
    "missing": "Missing values",
    "mode": "Mode",
}
_MOST_DRIFTS = 3
_BLOCKS = ["10 before", "5 before", "At the drift", "5 after", "10 after"]


def block_runs(report: Report) -> pd.DataFrame | None:
    runs = described_runs(report, "block-ensemble")
    return None if runs is None else runs[runs["kind"] == "block-ensemble"]


def member_tables(runs: pd.DataFrame) -> Iterator[Table]:
    """Of the first learner in each mode."""
    modes = pd.Series([one["mode"] for one in runs["settings"]], runs.index)
    for name in runs["contender"].groupby(modes, sort=False).first():
        own = runs[(runs["contender"] == name) & (runs["findings"] != "{}")]
        if own.empty:
            continue
        findings = [json.loads(text) for text in own["findings"]]
        accuracy, error = (
            pd.DataFrame([one[key] for one in findings], own["stream"])
            .groupby("stream", sort=False)
            .mean()
            .T
            for key in ("accuracy", "error")
        )
        of = f"of {name} and its members after the first training set"
        average = accuracy.mean(axis="columns")
        yield means_table(f"Accuracy {of}, in percent.", "Member", accuracy, average)
        caption = f"Mean block error {of}: the square of 1 − p(true class)."
        yield means_table(caption, "Member", error, error.mean(axis="columns"), lowest_wins=True)


def compared_settings(runs: pd.DataFrame) -> Iterator[tuple[str, Variation]]:
    for key, title in AXES.items():
        yield from ((title, found) for found in variations(runs, [key]))


def setting_tables(runs: pd.DataFrame) -> Iterator[Table]:
    for title, found in compared_settings(runs):
        first = found.runs["contender"].loc[found.runs.index.min()]
        yield found.table(f"{first} with other settings.", title)


def drift_tables(runs: pd.DataFrame) -> Iterator[Table]:
    """Their paces, and on each stream the attributes behind those of the first run that has any."""
    paces = runs.groupby(["contender", "stream"], sort=False)[["sudden_drifts", "gradual_drifts"]]
    texts = paces.mean().map(lambda count: number(count, ".1f")).agg(", ".join, axis="columns")
    texts = texts.unstack(sort=False).fillna(NOTHING)
    rows = [list(row) for row in texts.itertuples()]
    caption = "Sudden and gradual drifts, as means over seeds."
    yield capped(plain_table(caption, ["Learner", *texts.columns], rows))
    for _, own in runs.groupby("stream", sort=False):
        described = ((run, json.loads(run.findings).get("drifts")) for run in own.itertuples())
        for run, drifts in islice(((run, drifts) for run, drifts in described if drifts), 1):
            for place, drift in enumerate(drifts[:_MOST_DRIFTS], 1):
                which = f"Drift {place} of {run.alarms:.0f} on {run.stream}"
                yield _attributes(f"{which} ({run.contender}, seed {run.seed})", drift)


def _attributes(which: str, drift: dict[str, Any]) -> Table:
    def cells(values: list[float | None], form: str) -> list[str]:
        return [NOTHING if value is None else number(value, form) for value in values]

    rows = [
        [
            one["name"],
            number(one["divergence"], ".3f"),
            f"{number(one['gain'], '.3f')} ({one['gain_rank']})",
            *cells(one["missing"], ",.0f"),
        ]
        for one in drift["attributes"]
    ]
    rows.append(["Accuracy (%)", "", "", *cells(drift["accuracy"], ".1f")])
    caption = (
        f"{which}: {drift['pace']}, at instance {drift['index']:,}. How far each attribute "
        "diverges from the ten blocks before, its information gain, and its missing values in "
        "the blocks around the drift."
    )
    return plain_table(caption, ["Attribute", "Divergence", "Gain (rank)", *_BLOCKS], rows)


def summary_tables(report: Report) -> list[Table]:
    """What the terminal shows."""
    runs = block_runs(report)
    return [] if runs is None else list(islice(member_tables(runs), 1))
