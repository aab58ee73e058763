"""The page's sections, in their order."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from rhosweep.analysis.basis import Basis
from rhosweep.analysis.page import contests, drifts
from rhosweep.analysis.page.best_lambda import lambda_sections
from rhosweep.analysis.page.content import Item, Section
from rhosweep.analysis.page.papers.block_ensemble import block_ensemble_sections
from rhosweep.analysis.page.papers.case_studies import studies, study_sections
from rhosweep.analysis.page.papers.dae import dae_sections
from rhosweep.analysis.page.papers.detectors import detector_sections
from rhosweep.analysis.page.papers.runs import described_runs
from rhosweep.analysis.page.provenance import audit_section, provenance_section
from rhosweep.analysis.page.scope import MOST_CONTENDERS, MOST_LEARNERS, Scope
from rhosweep.analysis.tables.by_stream import means_table, score_and_cost_tables
from rhosweep.analysis.tables.table import Table


def sections(scope: Scope) -> Iterator[Section]:
    report = scope.report
    if report.runs.empty:
        return
    studied, runs = list(studies(report)), described_runs(report)
    yield from study_sections(scope, studied)
    for of_a_paper in (detector_sections, dae_sections, block_ensemble_sections):
        yield from of_a_paper(scope, runs)
    for learner in scope.learners:
        yield from lambda_sections(scope, learner)
    if scope.all_learners:
        yield _learners(scope, [one.stream for one in studied])
        yield Section("Pareto front", contests.front(scope, scope.all_learners[:MOST_LEARNERS]))
    yield audit_section(report)
    yield provenance_section(report)


def _learners(scope: Scope, studied: list[str]) -> Section:
    """Each at its best λ, or its only one."""
    report, basis, compared = scope.report, scope.basis, scope.compared
    places = report.means.score.index
    best = {name: verdict.best for name, verdict in report.verdicts.items()}
    alone = ~places.get_level_values(0).duplicated(keep=False)
    chosen = alone | np.array([best.get(name) == value for name, value in places])
    chosen &= report.means.score.notna().any(axis="columns").to_numpy()
    used = dict(iter(scope.used.loc[compared.used.index].groupby("learner")))
    each = {}
    for learner, value in places[chosen]:
        rows = used[learner]
        each[basis.contender(learner, value)] = (
            rows if pd.isna(value) else rows[rows["value"] == value]
        )
    score, cost = (
        means[chosen].set_axis(list(each)).dropna(axis="columns", how="all")
        for means in (compared.score, compared.cost)
    )
    remarks = scope.unlike_seeds()
    # A case study has a table of its own.
    summary = _scores(basis, score.drop(columns=studied, errors="ignore"), remarks)
    if not (scope.compares_learners and each):
        return Section("Learners", [], summary=summary)
    items = list[Item](remarks)
    if best:
        items.append(
            f"A learner with a grid stands here at the {basis.symbol} with its highest ρ, which "
            "need not be its most accurate. The Pareto front shows them all."
        )
    seeds = pd.concat(each, names=["contender"]).reset_index("contender")
    items += score_and_cost_tables(basis, "Learner", score, cost, seeds, prefix="learners-")
    tested, drawn = (dict(islice(each.items(), most)) for most in (MOST_CONTENDERS, MOST_LEARNERS))
    if len(tested) > 1:
        items += contests.tests(scope, pd.concat(tested.values()))
    items += [*drifts.curves(scope, drawn), *drifts.dips(scope, tested)]
    return Section("Learners", items, summary=summary)


def _scores(basis: Basis, means: pd.DataFrame, remarks: list[str]) -> list[str | Table]:
    if means.empty:
        return []
    return [means_table("", basis.metric_heading, "Learner", means), *remarks]
