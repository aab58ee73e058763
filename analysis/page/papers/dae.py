"""The tables and plots of Kumar et al. (2021), for any sweep that has DAE."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd
import scipy

from rhosweep.analysis.page import canvas
from rhosweep.analysis.page.content import Item, Plot, Section
from rhosweep.analysis.page.papers.runs import (
    accuracy_with_alarms,
    by_stream,
    variation_table,
    variations,
)
from rhosweep.analysis.page.scope import Scope
from rhosweep.analysis.stats.significance import LEVEL, anova_of
from rhosweep.analysis.tables.by_stream import means_table
from rhosweep.analysis.tables.table import Table
from rhosweep.analysis.wording import p_cell

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SCORES = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1"}
_OF_TREES = ("arf", "moa-arf", "river-arf", "river:ensemble.SRPClassifier")
_SINGLE = ("hoeffding-tree", "naive-bayes", "knn")
_AXES = {
    "levels": ("Warning level, drift level", ("detector.warning_level", "detector.drift_level")),
    "training": ("Training", ("training",)),
    "weights": ("Beta, gamma", ("beta", "gamma")),
    "pruning": ("Pruning", ("pruning",)),
}
_MOST_METHODS = 12


def dae_sections(scope: Scope, runs: pd.DataFrame) -> Iterator[Section]:
    if "dae" not in set(runs["kind"]):
        return
    runs = _with_methods(runs)
    own, items = runs[runs["kind"] == "dae"], list[Item](_score_tables(runs))
    named = runs[runs["method"].notna() & (runs["base"] != "")]
    if named["method"].nunique() > 1:
        caption = "Each method with each base learner, as the mean over streams and seeds."
        items.append(Plot("scores", caption, lambda: _scores_by_method(named)))
    tests = list(_anova(runs))
    settings = [
        variation_table(name, corner, found)
        for name, (corner, keys) in _AXES.items()
        for found in variations(own, keys)
    ]
    drawn = own[own["contender"].isin(own.drop_duplicates("base")["contender"])]
    caption = "DAE's accuracy so far in the first seed, with a mark at each alarm."
    alarms = Plot("alarms", caption, lambda: accuracy_with_alarms(scope, drawn, cumulative=True))
    items += [*tests, *settings, alarms]
    yield Section("DAE", items, prefix="dae-", summary=[*tests, *settings[:1]])


def _with_methods(runs: pd.DataFrame) -> pd.DataFrame:
    """With each run's `base` and `method`: its table's name, or None if that has a base twice."""
    runs = runs.assign(
        base=[*map(_base, runs["settings"])], method=runs["learner"].str.partition("(")[0]
    )
    repeats = runs.groupby(["method", "base"])["contender"].transform("nunique")
    return runs.assign(method=runs["method"].where(repeats == 1))


def _base(settings: dict[str, object]) -> object:
    if settings.get("kind") in _OF_TREES and "model.kind" not in settings:
        return "hoeffding-tree"
    return settings.get("base.kind", settings["kind"] if settings.get("kind") in _SINGLE else "")


def _score_tables(runs: pd.DataFrame) -> Iterator[Table]:
    for score, name in _SCORES.items():
        over = "seeds" if score == "accuracy" else "classes and seeds"
        caption = f"{name} of DAE and its rivals in percent, as the mean over {over}."
        yield means_table(score, caption, "Learner", by_stream(runs, "contender", score))


def _anova(runs: pd.DataFrame) -> Iterator[Table]:
    """The first DAE against each other method, on the streams and bases that both have."""
    ours = runs.loc[runs["kind"] == "dae", "method"].dropna()
    if ours.empty:
        return
    dae, rows = ours.iloc[0], []
    scores = runs.pivot_table("accuracy", ["stream", "base"], "method", sort=False)
    for rival in scores.columns.drop(dae):
        if len(pairs := scores[[dae, rival]].dropna()) > 1:
            test, leads = anova_of(pairs), pairs[dae] - pairs[rival]
            ahead = f"{(leads > 0).sum()} of {len(leads)}"
            critical = scipy.stats.f.isf(LEVEL, 1, 2 * len(pairs) - 2)
            rows.append([rival, leads.mean(), ahead, test.statistic, critical, test.p])
    caption = (
        f"One-way ANOVA of accuracy between {dae} and each rival. An observation is the mean over "
        "seeds on one stream with one base learner. ANOVA ignores that these come in pairs."
    )
    headings = ["Rival", f"Lead of {dae} (points)", "Ahead in", "F", "Critical F", "p"]
    if rows:
        yield Table(caption, headings, rows, ["+.2f", "", ".2f", ".2f", p_cell], name="anova")


def _scores_by_method(runs: pd.DataFrame) -> Figure:
    methods = list(runs["method"].unique()[:_MOST_METHODS])
    titles = [f"{name} (%)" for name in _SCORES.values()]
    figure, axes = canvas.panels(titles, 2, 0.15 * len(methods) + 0.2)
    styles = canvas.styles(runs["base"].unique(), linestyle="")
    for panel, score in zip(axes, _SCORES, strict=True):
        means = runs.pivot_table(score, "method", "base").reindex(methods)
        for base, style in styles.items():
            panel.plot(means[base], range(len(methods)), **style)
        canvas.name_rows(panel, methods, 14)
        panel.grid(axis="y", linewidth=0.3)
    canvas.legend(figure, canvas.keys(styles))
    return figure
