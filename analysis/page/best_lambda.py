"""The sections on one learner's λs."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from rhosweep.analysis.basis import COSTS, METRICS
from rhosweep.analysis.page import contests, drifts, plots
from rhosweep.analysis.page.content import Item, Plot, Section
from rhosweep.analysis.page.scope import Scope
from rhosweep.analysis.stats.tradeoffs import USUAL_LAMBDA, winners_by_basis
from rhosweep.analysis.stats.verdict import Verdict
from rhosweep.analysis.tables.by_stream import means_table, score_and_cost_tables
from rhosweep.analysis.tables.table import NOTHING, Table, marked, number
from rhosweep.analysis.wording import capitalised, lambda_text, listed, share_text

_FILES = {"score": "accuracy", "cost": "time", "rho": "rho"}


def lambda_sections(scope: Scope, learner: str) -> Iterator[Section]:
    verdict, basis = scope.report.verdicts[learner], scope.basis
    subject, of, prefix = "", "", ""
    if len(scope.all_learners) > 1:
        words = [str(scope.learners.index(learner) + 1), *re.findall("[a-z0-9]+", learner.lower())]
        subject, of, prefix = learner, f" of {learner}", "-".join(words)[:42] + "-"
    used = scope.used[(scope.used["learner"] == learner) & scope.used["value"].notna()]
    each = {basis.at(value): used[used["value"] == value] for value in scope.values(learner)}
    own = {
        "Tables": list(_paper_tables(verdict, used, of)),
        f"Against {basis.symbol}": list(_against_lambda(scope, verdict)),
        "How sure": [*_certainty(verdict, of), *_other_bases(scope, used, of)],
        f"Against λ={lambda_text(USUAL_LAMBDA)}": list(_against_usual(scope, verdict, of)),
        "Drifts": _drifts(scope, verdict, each, of),
        "Tests": contests.tests(scope, pd.concat(each.values()), basis.at(verdict.best)),
    }
    return (Section(title, items, subject, prefix) for title, items in own.items())


def _paper_tables(verdict: Verdict, used: pd.DataFrame, of: str) -> Iterator[Item]:
    trials, basis = verdict.trials, verdict.trials.basis
    names = [lambda_text(value) for value in trials.values]
    score, cost, rho = (
        pd.DataFrame(means.T, names, trials.streams)
        for means in (trials.score, trials.cost, trials.rho)
    )
    seeds = used.assign(contender=used["value"].map(lambda_text))
    yield from score_and_cost_tables(basis, basis.symbol, score, cost, seeds, of=of)
    yield means_table("rho", f"Resampling effectiveness ρ{of}, from 10 to 100.", basis.symbol, rho)


def _against_lambda(scope: Scope, verdict: Verdict) -> Iterator[Item]:
    trials, basis = verdict.trials, scope.basis
    where = trials.streams[0] if len(trials.streams) == 1 else "average over the streams"
    caption = f"{capitalised(basis.metric_name)}, {basis.cost_name} and ρ on {where}."
    caption += "" if verdict.uncertainty else " There are too few seeds for intervals."
    yield Plot("average", caption, partial(plots.averages, verdict))
    if (streams := min(scope.streams, len(trials.streams))) == 1:
        return
    scale = "on each stream. Each panel has its own scale."
    paired = " Seeds move all values alike, so these can differ where their intervals overlap."
    captions = {
        "score": f"{capitalised(basis.metric_name)} {scale}{paired * bool(verdict.uncertainty)}",
        "cost": f"{basis.cost_heading} {scale}",
        "rho": "ρ on each stream.",
    }
    for measure, caption in captions.items():
        yield Plot(_FILES[measure], caption, partial(plots.per_stream, verdict, measure, streams))


def _certainty(verdict: Verdict, of: str) -> Iterator[Item]:
    basis = verdict.trials.basis
    if verdict.uncertainty:
        rows = [
            [
                lambda_text(row.Index),
                marked(row.rho, row.Index == verdict.best),
                _span(row.low, row.high, ".1f"),
                row.p_best,
                "yes" if row.contends else "no",
            ]
            for row in verdict.intervals.itertuples()
        ]
        caption = (
            f"How sure mean ρ{of} is, from resampling whole seeds. On a stream whose differences "
            "are near noise, the interval allows for any order of them."
        )
        headings = [basis.symbol, "Mean ρ", "95% interval", "Probability best", "May be best"]
        yield Table(caption, headings, rows, [".2f", "", share_text, ""], name="certainty")
    if len(verdict.grids):
        # Grouped by winner, as most grids agree.
        winners = verdict.grids["best"].map(lambda best: listed(map(lambda_text, best)))
        rows = [[best, "; ".join(of.index)] for best, of in winners.groupby(winners, sort=False)]
        caption = f"The winner{of} on smaller grids that still hold {basis.at(verdict.best)}."
        yield Table(caption, [f"Best {basis.symbol}", "Grids"], rows, text_columns=2)


def _other_bases(scope: Scope, used: pd.DataFrame, of: str) -> Iterator[Item]:
    if not (winners := winners_by_basis(used, scope.report.expected)):
        return
    metrics, costs = (dict.fromkeys(names) for names in zip(*winners, strict=True))
    rows = [
        [
            capitalised(METRICS[metric]),
            *(listed(map(lambda_text, winners.get((metric, c), []))) or NOTHING for c in costs),
        ]
        for metric in metrics
    ]
    caption = f"The {scope.basis.symbol} with the highest mean ρ{of} under each score and cost."
    yield Table(caption, ["Score", *(capitalised(COSTS[c]) for c in costs)], rows, name="winners")


def _against_usual(scope: Scope, verdict: Verdict, of: str) -> Iterator[Item]:
    if verdict.gains is None:
        return
    basis, sure = scope.basis, bool(verdict.uncertainty)
    gains = verdict.gains[:1] if len(verdict.gains) == 2 else verdict.gains
    shown = pd.concat([gains[:-1][: scope.streams], gains[-1:]])
    caption = f"{basis.at(verdict.best)}{of} against {basis.at(USUAL_LAMBDA)}, the usual choice."
    drawn = caption + " Lines are 95% intervals." * sure
    yield Plot("against-6", drawn, partial(plots.against_usual, shown, basis))
    headings, forms, columns = ["Stream"], [], [gains.index]
    saving = "Speed-up" if basis.is_timed else "Saving"
    for name, heading, form in (("speed_up", saving, ".2f"), ("change", "Change (points)", "+.2f")):
        spans = [*map(partial(_span, form=form), gains[f"{name}_low"], gains[f"{name}_high"])]
        headings += [heading, "95% interval"][: 1 + sure]
        columns += [gains[name], spans][: 1 + sure]
        forms += [form] * (1 + sure)
    caption += f" The change is in {basis.metric_name}."
    yield Table(caption, headings, list(zip(*columns, strict=True)), forms, name="against-6")


def _span(low: float, high: float, form: str) -> str:
    return f"{number(low, form)} to {number(high, form)}" if np.isfinite(high) else NOTHING


def _drifts(scope: Scope, verdict: Verdict, each: drifts.Contenders, of: str) -> list[Item]:
    basis = scope.basis
    rivals = [basis.at(USUAL_LAMBDA)] * (basis.along == "lambda") + list(each)[::-1]
    best = basis.at(verdict.best)
    rival = next(name for name in rivals if name in each and name != best)
    drawn = {name: each[name] for name in (best, rival)}
    return [*drifts.curves(scope, drawn), *drifts.dips(scope, each, of)]
