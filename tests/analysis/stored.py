"""Sweep folders filled with made-up results, through the real store."""

import csv
import functools

import numpy as np

from rhosweep.analysis import report as reporting
from rhosweep.learners.learner import EVENT
from rhosweep.sweep.attempt import Attempt, RunResult
from rhosweep.sweep.manifest import write_manifest
from rhosweep.sweep.plan import Plan, PlannedLearner, PlannedStream, Variant
from rhosweep.sweep.result_file import DOCUMENTS

CURVE = np.array([(500, 60), (1000, 70)], [("instances", np.int64), ("accuracy", np.float64)])

report = functools.partial(reporting.report, figures=False)


def table_in(found, name):
    """The rows of one of a report's tables, by their first cell."""
    with (found.out / "tables" / f"{name}.csv").open(newline="") as file:
        return {row[0]: [*map(_number_or_text, row[1:])] for row in list(csv.reader(file))[1:]}


def _number_or_text(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def make_plan(learners=None, streams=("SEA", "LED"), seeds=2, instances=1000):
    return Plan(
        tuple(
            PlannedLearner(name, {}, tuple(Variant(v, {}, f"{name}{v}") for v in lambdas))
            for name, lambdas in (learners or {"arf": [1.0, 2.0, 3.0]}).items()
        ),
        tuple(PlannedStream(name, {}, instances, name) for name in streams),
        tuple(range(1, seeds + 1)),
    )


def measured(names):
    """At λ = 1, 2, 3 accuracy ranks 10, 82, 100 and time 100, 82, 10, whatever the seed."""
    accuracy, seconds = {1: (70, 10), 2: (74, 20), 3: (75, 60)}.get(names["lambda"], (50, 5))
    return {"accuracy": float(accuracy + names["seed"]), "cpu_seconds": seconds * names["seed"] / 2}


def store(folder, plan, measure=measured, skip=lambda names: False, runs_per_file=1):
    write_manifest(folder, plan)
    attempt, held = Attempt(folder), 0
    for block in plan.blocks():
        for variant in block.variants:
            if not skip(names := block.names(variant)):
                row = {
                    "id": block.run_id(variant),
                    **names,
                    "instances": block.stream.instances,
                    "wall_seconds": 1.0,
                    "host": "node",
                    "finished": 0.0,
                    **dict.fromkeys(DOCUMENTS, "{}"),
                    **measure(names),
                }
                attempt.add(
                    RunResult(
                        row, CURVE, np.empty(0, EVENT), np.full(125, block.seed % 256, np.uint8)
                    )
                )
                held += 1
        if held >= runs_per_file:
            attempt.publish()
            attempt, held = Attempt(folder), 0
    attempt.publish()
    return folder
