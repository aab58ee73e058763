"""The parts of the page that set contenders against each other."""

import pandas as pd

from rhosweep.analysis import significance
from rhosweep.analysis.page import tables
from rhosweep.analysis.page.content import Item
from rhosweep.analysis.page.scope import Scope
from rhosweep.analysis.significance import LEVEL, Friedman
from rhosweep.analysis.tradeoffs import front_of
from rhosweep.analysis.wording import counted, listed, p_text


def tests(scope: Scope, learner: str | None, rows: pd.DataFrame, leader: str = "") -> list[Item]:
    """Of `rows` from `scope.used`. Wilcoxon's are against `leader`, or else the best ranked."""
    scores = significance.pair_up(rows, scope.basis)
    if min(scores.shape) < 2:
        return ["These tests need two streams or seeds that all contenders have finished."]
    friedman, metric = significance.friedman_of(scores), scope.basis.metric_name
    blocks = counted(len(scores), "stream" if scores.index.nlevels == 1 else "pair")
    if scores.index.nlevels > 1:
        blocks += " of stream and seed, which speaks for these streams only"
    finding = "differ in rank" if friedman.p < LEVEL else "cannot be told apart by rank"
    summary = (
        f"On {metric} alone, the contenders {finding}: Friedman's test gives "
        f"{p_text(friedman.p)} over {blocks}. One-way ANOVA, which ignores the pairing, gives "
        f"{p_text(significance.anova_of(scores).p)}."
    )
    caption = (
        f"Critical-difference diagram of mean ranks by {metric}, where 1 is best. "
        "A bar joins contenders that Nemenyi's test cannot tell apart at the 5% level."
    )
    leader = leader or friedman.ranks.index[0]
    pairs = significance.wilcoxon_of(scores, [(leader, c) for c in scores if c != leader])
    joined = joined_ranks(friedman)
    return [
        summary,
        *scope.draw(learner, "ranks", caption, lambda p: p.critical_difference(friedman, joined)),
        tables.wilcoxon(pairs, f"Wilcoxon's signed-rank test of {metric} against {leader}."),
    ]


def joined_ranks(test: Friedman) -> list[tuple[float, float]]:
    """The widest spans of mean rank that hold no difference. Nemenyi's test awaits Friedman's."""
    ranks = test.ranks.to_numpy()
    reach = test.critical_difference if test.p < LEVEL else len(ranks)
    firsts: dict[int, int] = {}
    for first, rank in enumerate(ranks):
        firsts.setdefault(int((ranks <= rank + reach).sum()) - 1, first)
    return [(ranks[first], ranks[last]) for last, first in firsts.items() if last > first]


def front(scope: Scope, learners: list[str]) -> list[Item]:
    points = front_of(scope.report.means, learners)
    if len(points) < 2:
        return ["The learners have no complete stream in common."] if points.empty else []
    basis, several = scope.basis, len(learners) > 1
    names = (
        significance.contender(learner * several, value, basis)
        for learner, value in points[points["on_front"]].sort_values("cost").index
    )
    caption = (
        f"Mean {basis.metric_name} against mean {basis.cost_name}, labelled by {basis.symbol}. "
        "A hollow point is beaten on both by another. The means carry noise."
    )
    return [
        f"On the Pareto front, cheapest first: {listed(names)}.",
        *scope.draw(None, "pareto", caption, lambda plots: plots.pareto(points, basis)),
    ]
