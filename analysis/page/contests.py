"""The parts of the page that set contenders against each other."""

import pandas as pd

from rhosweep.analysis.page import plots
from rhosweep.analysis.page.content import Item, Plot
from rhosweep.analysis.page.scope import Scope
from rhosweep.analysis.stats import significance
from rhosweep.analysis.stats.significance import LEVEL, Friedman
from rhosweep.analysis.stats.tradeoffs import front_of
from rhosweep.analysis.tables.table import Table
from rhosweep.analysis.wording import counted, listed, p_cell, p_text


def tests(scope: Scope, rows: pd.DataFrame, leader: str = "") -> list[Item]:
    """Of `rows` from `scope.used`. Wilcoxon's are against `leader`, or else the best ranked."""
    scores = significance.pair_up(rows, scope.basis)
    if min(scores.shape) < 2:
        return ["These tests need two streams or seeds that all contenders have finished."]
    friedman, metric = significance.friedman_of(scores), scope.basis.metric_name
    finding = "differ in rank" if friedman.p < LEVEL else "cannot be told apart by rank"
    test = "Friedman's test" if scores.shape[1] > 2 else "the sign test"
    summary = f"On {metric} alone, the contenders {finding}: {test} gives {p_text(friedman.p)} "
    summary += f"over {_blocks(scores)}. "
    if not significance.friedman_can_tell(*scores.shape):
        summary += "With so few, no difference could be significant. "
    elif scores.index.nlevels == 1:
        summary += "That asks whether the streams agree on an order, not whether each has one. "
    joined = joined_ranks(friedman)
    if friedman.p < LEVEL and joined == [(friedman.ranks.min(), friedman.ranks.max())]:
        summary += "Nemenyi's test cannot say which of them differ. "
    summary += "One-way ANOVA, which ignores the pairing, gives "
    summary += f"{p_text(significance.anova_of(scores).p)}."
    caption = (
        f"Critical-difference diagram of mean ranks by {metric}, where 1 is best. "
        "A bar joins contenders that Nemenyi's test cannot tell apart at the 5% level."
    )
    return [
        summary,
        Plot("ranks", caption, lambda: plots.critical_difference(friedman, joined)),
        _wilcoxon(scope, rows, scores, leader or friedman.ranks.index[0]),
    ]


def _wilcoxon(scope: Scope, used: pd.DataFrame, scores: pd.DataFrame, leader: str) -> Item:
    """Over each stream's seeds, if over streams it could find nothing."""
    pairs = [(leader, other) for other in scores if other != leader]
    if not significance.wilcoxon_can_tell(len(scores), len(pairs)):
        by_seed = significance.pair_up(used, scope.basis, "seeds")
        scores = by_seed if len(by_seed) > len(scores) else scores
    metric = scope.basis.metric_name
    caption = f"Wilcoxon's signed-rank test of {metric} against {leader}, over {_blocks(scores)}."
    if not significance.wilcoxon_can_tell(len(scores), len(pairs)):
        caption += f" With so few, no Holm's p can fall below {LEVEL}."
    found = significance.wilcoxon_of(scores, pairs)
    rows = [[row.Index[1], -row.difference, row.p, row.p_holm] for row in found.itertuples()]
    headings = ["Contender", "Difference (points)", "p", "Holm's p"]
    return Table(caption, headings, rows, ["+.2f", p_cell, p_cell], name="wilcoxon")


def _blocks(scores: pd.DataFrame) -> str:
    if scores.index.nlevels == 1:
        return counted(len(scores), "stream")
    return f"{counted(len(scores), 'pair')} of stream and seed, which speaks for these streams only"


def joined_ranks(test: Friedman) -> list[tuple[float, float]]:
    """The widest spans of mean rank that hold no difference. Nemenyi's test awaits Friedman's."""
    ranks = test.ranks.to_numpy()
    reach = test.critical_difference if test.p < LEVEL else len(ranks)
    firsts: dict[int, int] = {}
    for first, rank in enumerate(ranks):
        firsts.setdefault(int((ranks <= rank + reach).sum()) - 1, first)
    return [(ranks[first], ranks[last]) for last, first in firsts.items() if last > first]


def front(scope: Scope, learners: list[str]) -> list[Item]:
    points = front_of(scope.compared, learners)
    if len(points) < 2:
        return ["The learners have no complete stream in common."] if points.empty else []
    basis, several = scope.basis, len(learners) > 1
    names = (
        basis.contender(learner * several, value)
        for learner, value in points[points["on_front"]].sort_values("cost").index
    )
    caption = (
        f"Mean {basis.metric_name} against mean {basis.cost_name}, labelled by {basis.symbol}. "
        "A hollow point is beaten on both by another. The means carry noise."
    )
    return [
        *scope.unlike_seeds(),
        f"On the Pareto front, cheapest first: {listed(names)}.",
        Plot("pareto", caption, lambda: plots.pareto(points, basis)),
    ]
