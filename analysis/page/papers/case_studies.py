"""The table of a case study of AlQabbany and Azmi (2021), with the baselines beside it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from rhosweep.analysis.findings import Report
from rhosweep.analysis.page.content import Item, Section
from rhosweep.analysis.page.papers.runs import BASELINES
from rhosweep.analysis.page.papers.tweets import tweet_plots
from rhosweep.analysis.page.scope import Scope
from rhosweep.analysis.stats.tradeoffs import USUAL_LAMBDA
from rhosweep.analysis.tables.table import MOST_ROWS, Table, marked, number
from rhosweep.analysis.wording import counted
from rhosweep.data_gen.case_studies import MADE_UP, STUDIES

PROPOSED_LAMBDA = 3.0


class Study(NamedTuple):
    """The results on one stream of a case study."""

    kind: str
    stream: str
    table: Table
    remarks: list[str]


def study_sections(scope: Scope, found: list[Study]) -> Iterator[Section]:
    several = len(found) > 1
    for place, study in enumerate(found, 1):
        items: list[Item] = [study.table, *study.remarks]
        if study.kind == "tweets" and scope.figures and place <= scope.streams:
            items += tweet_plots(scope.report.sweeps, study.stream)
        subject, prefix = study.stream * several, f"{place}-{study.kind}-" * several
        yield Section("Case study", items, subject, prefix, [study.table, *study.remarks])


def studies(report: Report) -> Iterator[Study]:
    """One for each stream of a case study that has a complete seed."""
    for run in report.runs.drop_duplicates("stream").itertuples():
        parameters = json.loads(run.stream_parameters)
        if (kind := parameters.get("kind")) not in STUDIES:
            continue
        used = report.means.used[report.means.used["stream"] == run.stream]
        if used.empty:
            continue
        caption = (
            f"The {kind} study on {run.stream}: {counted(run.instances, 'instance')}, "
            f"as the mean over {counted(used['seed'].nunique(), 'seed')}."
        )
        remarks = [*_speed_ups(report, used), *_against_baselines(report, run.stream)]
        if Path(parameters["path"]).name.startswith(MADE_UP):
            remarks.append("These figures are of a made-up sample, and say nothing of real data.")
        yield Study(kind, run.stream, _table(report, run.stream, caption), remarks)


def _table(report: Report, stream: str, caption: str) -> Table:
    means, basis, rho = report.means, report.means.basis, {}
    if report.rho and stream in report.rho.rho:
        best = {learner: report.rho.best(learner, stream) for learner in report.rho.learners}
        rho = {at: marked(one, at[1] in best[at[0]]) for at, one in report.rho.rho[stream].items()}
    both = pd.DataFrame({"score": means.score[stream], "cost": means.cost[stream]}).dropna()
    rows = [
        [basis.contender(*at), score, cost, rho.get(at)] for at, score, cost in both.itertuples()
    ]
    headings = ["Learner", basis.metric_heading, basis.cost_heading, "ρ"]
    forms = [".2f", ",.4f" if basis.is_timed else ",.0f", ".2f"]
    return Table(caption, headings, rows, forms, name="study")


def _speed_ups(report: Report, used: pd.DataFrame) -> Iterator[str]:
    basis, pair = report.means.basis, [PROPOSED_LAMBDA, USUAL_LAMBDA]
    compared = used[used["value"].isin(pair)] if basis.along == "lambda" else used[:0]
    for learner, runs in list(compared.groupby("learner", sort=False))[:MOST_ROWS]:
        if runs["value"].nunique() < 2 or not (runs["cost"] > 0).all():
            continue
        cost, score = (
            runs.pivot(index="seed", columns="value", values=m) for m in ("cost", "score")
        )
        ratios = cost[USUAL_LAMBDA] / cost[PROPOSED_LAMBDA]
        spread = f" (by seed, {ratios.min():.2f} to {ratios.max():.2f})" * (len(ratios) > 1)
        speed_up = cost[USUAL_LAMBDA].mean() / cost[PROPOSED_LAMBDA].mean()
        change = number((score[PROPOSED_LAMBDA] - score[USUAL_LAMBDA]).mean(), "+.2f")
        yield (
            f"Speed-up of {learner} at {basis.at(PROPOSED_LAMBDA)} against "
            f"{basis.at(USUAL_LAMBDA)}: {speed_up:.2f}{spread}, for {change} points of "
            f"{basis.metric_name}."
        )


def _against_baselines(report: Report, stream: str) -> Iterator[str]:
    runs = report.runs[report.runs["stream"] == stream].drop_duplicates("learner")
    kinds = runs["parameters"].map(lambda text: json.loads(text).get("kind"))
    scores = report.means.score[stream].dropna()
    is_baseline = scores.index.get_level_values(0).isin(runs["learner"][kinds.isin(BASELINES)])
    if is_baseline.any() and not is_baseline.all():
        baselines, others = scores[is_baseline], scores[~is_baseline]
        lead = others.max() - baselines.max()
        learner, value = others.idxmax()
        best = report.means.basis.contender(learner, value)
        gap = f"{abs(lead):.2f} points {'above' if lead > 0 else 'below'}"
        yield (
            f"The highest-scoring learner, {best}, is {gap if round(lead, 2) else 'level with'} "
            f"the better baseline, {baselines.idxmax()[0]}."
        )
