"""Plans and results that no learner had to run for."""

import numpy as np

from rhosweep.learners.learner import EVENT
from rhosweep.sweep.attempt import Attempt, RunResult
from rhosweep.sweep.plan import Plan, PlannedLearner, PlannedStream, Variant
from rhosweep.sweep.result_file import DOCUMENTS, as_records


def made_up_plan(lambdas=(1, 2, 3), streams=("SEA",), seeds=(1,), instances=1000):
    variants = tuple(Variant(float(value), {"lambda": value}, f"λ{value}") for value in lambdas)
    planned = tuple(PlannedStream(name, {}, instances, f"#{at}") for at, name in enumerate(streams))
    return Plan((PlannedLearner("arf", {}, variants),), planned, tuple(seeds))


def made_up_result(block, variant, **columns):
    """A result whose parts have as many entries as λ says, each holding the seed."""
    size = int(variant.lambda_value or 1)
    row = {
        "id": block.run_id(variant),
        **block.names(variant),
        "accuracy": 80.0 + size,
        "finished": 1.0,
        **dict.fromkeys(DOCUMENTS, "{}"),
        **columns,
    }
    events = np.zeros(size - 1, EVENT)
    events["index"] = block.seed
    curves = as_records({"instances": np.full(size, block.seed)})
    return RunResult(row, curves, events, np.full(size, block.seed % 256, np.uint8))


def store(folder, blocks, **columns):
    """Publish the runs of `blocks` as one attempt, last λ first, and return its file."""
    attempt = Attempt(folder)
    for block in blocks:
        for variant in reversed(block.variants):
            attempt.add(made_up_result(block, variant, **columns))
    attempt.publish()
    return folder / "attempts" / f"{attempt.name}.h5"
