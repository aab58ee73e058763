"""The tables of Kumar et al. (2021), for any sweep that has DAE."""

from collections.abc import Iterator
from itertools import islice

import pandas as pd
from scipy import stats

from rhosweep.analysis.ensemble_runs import described_runs, variations
from rhosweep.analysis.findings import Report
from rhosweep.analysis.page.content import Table, plain_table
from rhosweep.analysis.page.tables import capped, means_table, number
from rhosweep.analysis.stats.significance import LEVEL, anova_of
from rhosweep.analysis.wording import p_text

SCORES = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1"}
_OF_TREES = ("arf", "moa-arf", "river-arf", "river:ensemble.SRPClassifier")
_SINGLE = ("hoeffding-tree", "naive-bayes", "knn")
_AXES = {
    "Warning level, drift level": ("detector.warning_level", "detector.drift_level"),
    "Training": ("training",),
    "Beta, gamma": ("beta", "gamma"),
    "Pruning": ("pruning",),
}


def dae_runs(report: Report) -> pd.DataFrame | None:
    """With each run's `base` and `method`: its table's name, or None if that has a base twice."""
    if (runs := described_runs(report, "dae")) is None:
        return None
    runs = runs.assign(
        base=[*map(_base, runs["settings"])], method=runs["learner"].str.partition("(")[0]
    )
    repeats = runs.groupby(["method", "base"])["contender"].transform("nunique")
    return runs.assign(method=runs["method"].where(repeats == 1))


def _base(settings: dict[str, object]) -> object:
    if settings.get("kind") in _OF_TREES and "model.kind" not in settings:
        return "hoeffding-tree"
    return settings.get("base.kind", settings["kind"] if settings.get("kind") in _SINGLE else "")


def score_tables(runs: pd.DataFrame) -> Iterator[Table]:
    for score, name in SCORES.items():
        means = runs.groupby(["contender", "stream"], sort=False)[score].mean().unstack(sort=False)
        over = "seeds" if score == "accuracy" else "classes and seeds"
        caption = f"{name} of DAE and its rivals in percent, as the mean over {over}."
        yield means_table(caption, "Learner", means, means.mean(axis="columns", skipna=False))


def anova_tables(runs: pd.DataFrame) -> Iterator[Table]:
    """The first DAE against each other method, on the streams and bases that both have."""
    ours = runs.loc[runs["kind"] == "dae", "method"].dropna()
    if ours.empty:
        return
    dae, rows = ours.iloc[0], []
    means = runs.groupby(["stream", "base", "method"], sort=False)["accuracy"].mean()
    scores = means.unstack(sort=False)
    for rival in scores.columns.drop(dae):
        if len(pairs := scores[[dae, rival]].dropna()) < 2:
            continue
        test, leads = anova_of(pairs), pairs[dae] - pairs[rival]
        rows.append(
            [
                rival,
                number(leads.mean(), "+.2f"),
                f"{(leads > 0).sum()} of {len(leads)}",
                number(test.statistic),
                number(stats.f.isf(LEVEL, 1, 2 * len(pairs) - 2)),
                p_text(test.p).removeprefix("p").removeprefix("="),
            ]
        )
    caption = (
        f"One-way ANOVA of accuracy between {dae} and each rival. An observation is the mean over "
        "seeds on one stream with one base learner. ANOVA ignores that these come in pairs."
    )
    headings = ["Rival", f"Lead of {dae} (points)", "Ahead in", "F", "Critical F", "p"]
    if rows:
        yield capped(plain_table(caption, headings, rows))


def setting_tables(runs: pd.DataFrame) -> Iterator[Table]:
    """The table of significance levels, and its like for the other settings."""
    for corner, keys in _AXES.items():
        for found in variations(runs[runs["kind"] == "dae"], keys):
            first = found.runs["contender"].loc[found.runs.index.min()]
            yield found.table(f"{first} with other settings.", corner)


def summary_tables(report: Report) -> list[Table]:
    """What the terminal shows."""
    runs = dae_runs(report)
    return [] if runs is None else [*anova_tables(runs), *islice(setting_tables(runs), 1)]
