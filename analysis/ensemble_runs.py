"""A report's runs by their parameters, so that a table needs no particular names in the sweep."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from rhosweep.analysis.findings import Report
from rhosweep.analysis.page.content import Table, plain_table
from rhosweep.analysis.page.scope import MOST_STREAMS
from rhosweep.analysis.page.tables import MOST_ROWS, capped, number
from rhosweep.analysis.wording import lambda_text

_MOST_VARIATIONS = 6


class Variation(NamedTuple):
    """The runs of learners that differ in some parameters only."""

    keys: Sequence[str]
    runs: pd.DataFrame
    """`place` has the values of `keys`, as text."""

    def means(self, column: str) -> pd.DataFrame:
        """Places × streams."""
        return self.runs.groupby(["place", "stream"], sort=False)[column].mean().unstack(sort=False)

    def table(self, caption: str, corner: str) -> Table:
        accuracy, alarms = self.means("accuracy"), self.means("alarms")
        cells = accuracy.map(number) + alarms.map(lambda count: f" ({number(count, '.1f')})")
        rows = [list(row) for row in cells.itertuples()]
        caption += " Accuracy in percent, and in brackets the alarms, as means over seeds."
        return capped(plain_table(caption, [corner, *cells.columns], rows))


def described_runs(report: Report, kind: str) -> pd.DataFrame | None:
    """The first learners' runs, with `settings` by dotted key. None unless one is of `kind`."""
    runs = report.runs
    if "parameters" not in runs:
        return None
    for column, most in (("learner", MOST_ROWS), ("stream", MOST_STREAMS)):
        runs = runs[runs[column].isin(runs[column].unique()[:most])]
    settings = {text: _flattened(json.loads(text)) for text in runs["parameters"].unique()}
    if all(one.get("kind") != kind for one in settings.values()):
        return None
    runs = runs.assign(settings=[settings[text] for text in runs["parameters"]])
    several = runs.groupby("learner")["lambda"].transform("nunique") > 1
    lambdas = (" λ=" + runs["lambda"].map(lambda_text)).where(several, "")
    return runs.assign(
        kind=[one.get("kind") for one in runs["settings"]], contender=runs["learner"] + lambdas
    )


def variations(runs: pd.DataFrame, keys: Sequence[str]) -> Iterator[Variation]:
    """Each set of two or more learners that are equal but for `keys`, in order of their values."""
    rest = [json.dumps({k: v for k, v in one.items() if k not in keys}) for one in runs["settings"]]
    found = 0
    for _, alike in runs.groupby(pd.Series(rest, runs.index), sort=False):
        values = pd.DataFrame(
            [[one.get(k) for k in keys] for one in alike["settings"]], alike.index
        )
        if len(values.drop_duplicates()) > 1 and (found := found + 1) <= _MOST_VARIATIONS:
            places = values.map(lambda_text).agg(", ".join, axis="columns")
            order = values.sort_values(list(values), kind="stable").index
            yield Variation(keys, alike.assign(place=places).loc[order])


def _flattened(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        is_table = isinstance(value, Mapping)
        flat |= _flattened(value, f"{prefix}{key}.") if is_table else {prefix + key: value}
    return flat
