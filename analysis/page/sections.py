"""What each section of the page holds."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from rhosweep.analysis.basis import COSTS, METRICS, Value
from rhosweep.analysis.means import BLOCK, seed_means, shared_average
from rhosweep.analysis.page import contests, drifts, tables
from rhosweep.analysis.page.case_studies import study_sections
from rhosweep.analysis.page.content import Item, Section
from rhosweep.analysis.page.detectors import detector_sections
from rhosweep.analysis.page.ensembles import ensemble_sections
from rhosweep.analysis.page.scope import MOST_CONTENDERS, MOST_LEARNERS, Scope
from rhosweep.analysis.rho import rho_of_means
from rhosweep.analysis.stats.audit import audit_notes
from rhosweep.analysis.stats.significance import contender
from rhosweep.analysis.stats.tradeoffs import USUAL_LAMBDA
from rhosweep.analysis.stats.verdict import Verdict
from rhosweep.analysis.wording import capitalised, counted, lambda_text, listed


def sections(scope: Scope) -> Iterator[Section]:
    report = scope.report
    yield from study_sections(scope)
    yield from detector_sections(scope)
    yield from ensemble_sections(scope)
    elsewhere = _winners_on_other_bases(scope)
    for learner in scope.learners:
        verdict = report.verdicts[learner]
        of = f" of {learner}" if len(scope.all_learners) > 1 else ""
        rows = scope.used[scope.used["learner"] == learner]
        rows = rows[rows["value"].isin(scope.values(learner))]
        leader = scope.basis.at(verdict.best)
        own = {
            "Tables": _paper_tables(verdict, of),
            f"Against {scope.basis.symbol}": _against_lambda(scope, verdict),
            "How sure": _certainty(verdict, elsewhere[learner], of),
            f"Against λ={lambda_text(USUAL_LAMBDA)}": _against_usual(scope, verdict, of),
            "Drifts": _drifts(scope, verdict, rows, of),
            "Tests": contests.tests(scope, learner, rows, leader),
        }
        yield from (Section(title, items, learner * bool(of)) for title, items in own.items())
    if scope.compares_learners:
        yield Section("Learners", _learners(scope))
    if scope.all_learners:
        yield Section("Pareto front", contests.front(scope, scope.all_learners[:MOST_LEARNERS]))
    if len(report.runs):
        yield Section("Timing audit", _audit(scope))
        names = [sweep.resolve().name for sweep in report.sweeps]
        yield Section("Provenance", [tables.provenance(report.runs, names)])


def _paper_tables(verdict: Verdict, of: str) -> list[Item]:
    trials, basis = verdict.trials, verdict.trials.basis
    captions = {
        "score": f"{capitalised(basis.metric_name)}{of} in percent, as the mean over seeds.",
        "cost": f"{capitalised(basis.cost_name)}{of}, as the mean over seeds.",
        "rho": f"Resampling effectiveness ρ{of}, from 10 to 100.",
    }
    items: list[Item] = []
    for measure, caption in captions.items():
        means = pd.DataFrame(
            getattr(trials, measure).T, map(lambda_text, trials.values), trials.streams
        )
        average = means.mean(axis="columns")
        items.append(tables.means_table(caption, basis.symbol, means, average, measure == "cost"))
    return items


def _against_lambda(scope: Scope, verdict: Verdict) -> list[Item]:
    trials, basis = verdict.trials, scope.basis
    where = trials.streams[0] if len(trials.streams) == 1 else "average over the streams"
    caption = f"{capitalised(basis.metric_name)}, {basis.cost_name} and ρ on {where}."
    caption += "" if verdict.uncertainty else " There are too few seeds for intervals."
    items = scope.draw(trials.learner, "average", caption, lambda plots: plots.averages(verdict))
    streams = min(scope.streams, len(trials.streams))

    def per_stream(measure: str, name: str, caption: str) -> list[Item]:
        return scope.draw(
            trials.learner, name, caption, lambda plots: plots.per_stream(verdict, measure, streams)
        )

    if streams > 1:
        scale = "on each stream. Each panel has its own scale."
        paired = " Seeds move all values alike, so these can differ where their intervals overlap."
        caption = f"{capitalised(basis.metric_name)} {scale}{paired * bool(verdict.uncertainty)}"
        items += per_stream("score", "accuracy", caption)
        items += per_stream("cost", "time", f"{capitalised(basis.cost_name)} {scale}")
        items += per_stream("rho", "rho", "ρ on each stream.")
    return items


def _certainty(verdict: Verdict, elsewhere: dict[str, dict[str, str]], of: str) -> list[Item]:
    items: list[Item] = [tables.certainty(verdict, of)] if verdict.uncertainty else []
    if len(verdict.grids):
        items.append(tables.grids(verdict, of))
    return [*items, tables.other_bases(elsewhere, verdict.trials.basis, of)] if elsewhere else items


def _winners_on_other_bases(scope: Scope) -> dict[str, dict[str, dict[str, str]]]:
    """By learner, metric and cost."""
    winners: dict[str, dict[str, dict[str, str]]] = {name: {} for name in scope.learners}
    rows = scope.used[scope.used["learner"].isin(scope.learners)]
    runs = scope.report.expected.iloc[rows.index]
    measured = set(runs.columns[runs.notna().any()])
    for metric, cost in itertools.product(METRICS, COSTS):
        if {metric, cost} <= measured:
            table = rho_of_means(seed_means(runs, replace(scope.basis, metric=metric, cost=cost)))
            for name, found in winners.items():
                best: list[Value] = table.best(name) if name in table.learners else []
                text = listed(map(lambda_text, best)) or tables.NOTHING
                found.setdefault(METRICS[metric], {})[COSTS[cost]] = text
    return winners


def _against_usual(scope: Scope, verdict: Verdict, of: str) -> list[Item]:
    if verdict.gains is None:
        return []
    basis = scope.basis
    shown = pd.concat([verdict.gains[:-1][: scope.streams], verdict.gains[-1:]])
    shown = shown[:1] if len(shown) == 2 else shown
    caption = f"{basis.at(verdict.best)}{of} against {basis.at(USUAL_LAMBDA)}, the usual choice."
    drawn = caption + " Lines are 95% intervals." * bool(verdict.uncertainty)
    learner = verdict.trials.learner
    return [
        *scope.draw(learner, "against-6", drawn, lambda plots: plots.against_usual(shown, basis)),
        tables.gains(shown, f"{caption} The change is in {basis.metric_name}.", basis),
    ]


def _drifts(scope: Scope, verdict: Verdict, rows: pd.DataFrame, of: str) -> list[Item]:
    basis, learner = scope.basis, verdict.trials.learner
    each = {basis.at(value): rows[rows["value"] == value] for value in scope.values(learner)}
    rivals = [basis.at(USUAL_LAMBDA)] * (basis.along == "lambda") + list(each)[::-1]
    best = basis.at(verdict.best)
    rival = next(name for name in rivals if name in each and name != best)
    drawn = {name: each[name] for name in (best, rival)}
    return [*drifts.curves(scope, learner, drawn), *drifts.dips(scope, each, of)]


def _learners(scope: Scope) -> list[Item]:
    """Each at its best λ, or its only one."""
    report, basis = scope.report, scope.basis
    places = report.means.score.index
    best = {name: verdict.best for name, verdict in report.verdicts.items()}
    alone = ~places.get_level_values(0).duplicated(keep=False)
    chosen = alone | np.array([best.get(name) == value for name, value in places])
    chosen &= report.means.score.notna().any(axis="columns").to_numpy()
    names = [contender(learner, value, basis) for learner, value in places[chosen]]
    items, compared = scope.unlike_seeds(), scope.compared
    if best:
        items.append(
            f"A learner with a grid stands here at the {basis.symbol} with its highest ρ, which "
            "need not be its most accurate. The Pareto front shows them all."
        )
    for caption, means in (
        (f"{capitalised(basis.metric_name)} in percent", compared.score),
        (capitalised(basis.cost_name), compared.cost),
    ):
        shown = means[chosen].set_axis(names).dropna(axis="columns", how="all")
        caption, cheap = f"{caption}, as the mean over seeds.", means is compared.cost
        items.append(tables.means_table(caption, "Learner", shown, shared_average(shown), cheap))
    each, used = {}, scope.used.loc[compared.used.index]
    for name, (learner, value) in zip(names[:MOST_CONTENDERS], places[chosen], strict=False):
        rows = used[used["learner"] == learner]
        each[name] = rows if pd.isna(value) else rows[rows["value"] == value]
    if len(each) > 1:
        items += contests.tests(scope, None, pd.concat(each.values()))
    drawn = dict(itertools.islice(each.items(), MOST_LEARNERS))
    return [*items, *drifts.curves(scope, None, drawn), *drifts.dips(scope, each)]


def _audit(scope: Scope) -> list[Item]:
    report = scope.report
    blocks = counted(len(scope.basis.select(report.runs).drop_duplicates(BLOCK)), "block")
    meaning = "A block is the runs that ρ compares: one learner's, on one stream with one seed."
    if report.audit.empty:
        passed = (
            f"Nothing is flagged in {blocks}: each was timed side by side on one CPU model, no "
            "wall time was far above its CPU time, and no run was too short to time."
        )
        return [meaning, passed]
    return [meaning, *audit_notes(report.audit, scope.basis), tables.audit(report.audit)]
