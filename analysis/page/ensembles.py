"""The page's sections on DAE and on the block ensemble, with their plots."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rhosweep.analysis import block_tables, dae_tables
from rhosweep.analysis.ensemble_runs import Variation
from rhosweep.analysis.page.content import Item, Section
from rhosweep.analysis.page.scope import Scope
from rhosweep.analysis.stats.detection import alarms_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_SERIES = 6
_MOST_METHODS = 12
_MOST_MARKS = 300
_ASSOCIATION = (
    "An attribute that changed with a drift need not have caused it. Divergence is Jensen and "
    "Shannon's, from 0 to 1, and a block of 100 shows about 0.02 by chance."
)


def ensemble_sections(scope: Scope) -> Iterator[Section]:
    if (runs := dae_tables.dae_runs(scope.report)) is not None:
        yield Section("DAE", _dae(scope, runs))
    if (runs := block_tables.block_runs(scope.report)) is not None:
        yield Section("Block ensemble", _block_ensemble(scope, runs))


def _dae(scope: Scope, runs: pd.DataFrame) -> list[Item]:
    items: list[Item] = [*dae_tables.score_tables(runs)]
    named = runs[runs["method"].notna() & (runs["base"] != "")]
    if named["method"].nunique() > 1:
        caption = "Each method with each base learner, as the mean over streams and seeds."
        items += scope.draw(None, "dae-scores", caption, lambda _: scores_by_method(named))
    items += [*dae_tables.anova_tables(runs), *dae_tables.setting_tables(runs)]
    first = runs[runs["kind"] == "dae"].drop_duplicates("base")["contender"][:_MOST_SERIES]
    drawn = runs[runs["contender"].isin(first)]
    caption = "DAE's accuracy so far in the first seed, with a mark at each alarm."
    return items + scope.draw(
        None, "dae-alarms", caption, lambda _: accuracy_with_alarms(scope, drawn, cumulative=True)
    )


def _block_ensemble(scope: Scope, runs: pd.DataFrame) -> list[Item]:
    items: list[Item] = [*block_tables.member_tables(runs), *block_tables.setting_tables(runs)]
    if compared := dict(reversed(list(block_tables.compared_settings(runs)))):
        caption = "Accuracy as one setting changes and the others stay."
        items += scope.draw(None, "block-settings", caption, lambda _: against_settings(compared))
    first = runs[runs["contender"] == runs["contender"].iloc[0]]
    drawn = compared["Retraining"].runs if "Retraining" in compared else first
    caption = "Accuracy per window in the first seed, with a mark at each alarm."
    items += scope.draw(
        None,
        "block-alarms",
        caption,
        lambda _: accuracy_with_alarms(scope, drawn, cumulative=False),
    )
    paces, *attributes = block_tables.drift_tables(runs)
    return [*items, paces, *[_ASSOCIATION] * bool(attributes), *attributes]


def scores_by_method(runs: pd.DataFrame) -> "Figure":
    from rhosweep.analysis.page import canvas

    methods = list(runs["method"].unique()[:_MOST_METHODS])
    titles = [f"{name} (%)" for name in dae_tables.SCORES.values()]
    figure, axes = canvas.panels(titles, 2, 0.15 * len(methods) + 0.2)
    styles = _styles(runs["base"].unique(), linestyle="")
    for panel, score in zip(axes, dae_tables.SCORES, strict=True):
        means = runs.pivot_table(score, "method", "base").reindex(methods)
        for base, style in styles.items():
            panel.plot(means[base], range(len(methods)), **style)
        left, bottom, width, height = panel.get_position().bounds
        panel.set_position((left + 0.07, bottom, width - 0.07, height))
        panel.set_yticks(range(len(methods)), [canvas.shortened(name, 14) for name in methods])
        panel.set_ylim(len(methods) - 0.5, -0.5)
        panel.grid(axis="y", linewidth=0.3)
    return _with_legend(figure, styles)


def against_settings(compared: dict[str, Variation]) -> "Figure":
    from rhosweep.analysis.page import canvas

    titles = [title for title in block_tables.AXES.values() if title in compared]
    figure, axes = canvas.panels(titles, 2, 1.3, y_label="Accuracy (%)")
    styles = _styles(pd.concat([one.runs for one in compared.values()])["stream"].unique())
    for panel, title in zip(axes, titles, strict=True):
        means = compared[title].means("accuracy").reindex(columns=list(styles))
        for stream, style in styles.items():
            panel.plot(range(len(means)), means[stream], **style)
        step = len(means) // 8 + 1
        panel.set_xticks(range(0, len(means), step), means.index[::step])
        panel.set_xlim(-0.4, len(means) - 0.6)
    return _with_legend(figure, styles)


def accuracy_with_alarms(scope: Scope, runs: pd.DataFrame, cumulative: bool) -> "Figure":
    from rhosweep.analysis.page import canvas

    streams = list(runs["stream"].unique()[:_MOST_SERIES])
    styles = _styles(runs["contender"].unique())
    runs = runs[runs["stream"].isin(streams) & runs["contender"].isin(styles)]
    runs = scope.parts.attach(runs.drop_duplicates(["contender", "stream"]), ["curves", "events"])
    columns = 2 if cumulative else 1
    figure, axes = canvas.panels(streams, columns, 1.2, "Instances", "Accuracy (%)")
    for run in runs.itertuples():
        panel, style = axes[streams.index(run.stream)], styles[run.contender]
        ends, accuracy = run.curves["instances"], run.curves["accuracy"]
        if cumulative:
            accuracy = np.cumsum(accuracy * np.diff(ends, prepend=0)) / ends
        alarms = alarms_of(run.events)
        alarms = alarms[:: len(alarms) // _MOST_MARKS + 1]
        colour, heights = style["color"], np.interp(alarms, ends, accuracy)
        panel.plot(ends, accuracy, color=colour, linestyle=style["linestyle"], linewidth=0.9)
        panel.plot(alarms, heights, color=colour, linestyle="", marker=style["marker"])
    return _with_legend(figure, styles)


def _styles(names: Sequence[str], **changes: Any) -> dict[str, dict[str, Any]]:
    from rhosweep.analysis.page import canvas

    looks = zip(names, canvas.COLOURS, canvas.MARKERS, canvas.DASHES, strict=False)
    return {
        name: {"color": colour, "marker": marker, "linestyle": dashes, **changes}
        for name, colour, marker, dashes in looks
    }


def _with_legend(figure: "Figure", styles: dict[str, dict[str, Any]]) -> "Figure":
    from matplotlib.lines import Line2D

    from rhosweep.analysis.page import canvas

    canvas.legend(figure, [(Line2D([], [], **style), name) for name, style in styles.items()])
    return figure
