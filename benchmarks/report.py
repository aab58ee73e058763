"""Time `rhosweep report` on a sweep of the paper's shape: `python -m benchmarks.report`.

The runs are made up, with the curves, events and predictions that real ones would store.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.process import RHOSWEEP, measure
from rhosweep.learners.learner import EVENT, EventKind
from rhosweep.sweep.attempt import Attempt, RunResult
from rhosweep.sweep.manifest import write_manifest
from rhosweep.sweep.plan import Block, Plan, PlannedLearner, PlannedStream, Variant
from rhosweep.sweep.result_file import DOCUMENTS, as_records

WINDOWS = 200
LIMIT_SECONDS = 15


def fill(folder: Path, streams: int, seeds: int, instances: int) -> int:
    variants = tuple(Variant(float(value), {}, str(value)) for value in range(1, 11))
    names = [f"stream {number}" for number in range(1, streams + 1)]
    plan = Plan(
        (PlannedLearner("arf", {}, variants),),
        tuple(PlannedStream(name, {}, instances, name) for name in names),
        tuple(range(1, seeds + 1)),
    )
    write_manifest(folder, plan)
    random = np.random.default_rng(0)
    for block in plan.blocks():
        attempt = Attempt(folder)
        for variant in block.variants:
            attempt.add(made_up_run(block, variant, random))
        attempt.publish()
    return plan.run_count


def made_up_run(block: Block, variant: Variant, random: np.random.Generator) -> RunResult:
    """Accuracy dips at three drifts, and recovers sooner with a larger λ."""
    instances, value = block.stream.instances, variant.lambda_value or 1
    width = instances // WINDOWS
    since_drift = np.arange(WINDOWS) % (WINDOWS // 4)
    chance = 0.9 + random.normal(0, 0.001) - 0.2 * np.exp(-since_drift * value**0.5 / 4)
    correct = random.random((WINDOWS, width), np.float32) < chance[:, None]
    drifts = [instances * quarter // 4 for quarter in (1, 2, 3)]
    events = np.zeros(30, EVENT)
    events["index"] = np.sort(np.repeat(drifts, 10) + random.exponential(width, 30))
    events["kind"] = EventKind.REPLACEMENT
    seconds = (2 + value) * random.normal(1, 0.02)
    scores = ("accuracy", "last_accuracy", "kappa", "balanced_accuracy", "f1")
    row = {
        "id": block.run_id(variant),
        **block.names(variant),
        "instances": instances,
        **dict.fromkeys(scores, 100 * correct.mean()),
        **dict.fromkeys(("cpu_seconds", "wall_seconds", "work"), seconds),
        **dict.fromkeys(("host", "cpu_model", "engine"), "made up"),
        "finished": time.time(),
        **dict.fromkeys(DOCUMENTS, "{}"),
        "drifts": json.dumps([{"position": at, "width": 50} for at in drifts]),
    }
    ends = width * np.arange(1, WINDOWS + 1)
    curves = as_records({"instances": ends, "accuracy": 100 * correct.mean(axis=1)})
    return RunResult(row, curves, events, np.packbits(correct))


def seconds_to_report(folder: Path, *options: str) -> float:
    return measure(*RHOSWEEP, "report", folder, *options).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"streams": 6, "seeds": 10, "instances": 10**6, "repeats": 3}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        runs = fill(folder, asked.streams, asked.seeds, asked.instances)
        pairs = [
            (seconds_to_report(folder), seconds_to_report(folder, "--no-figures"))
            for _ in range(asked.repeats)
        ]
    whole, bare = np.median(pairs, axis=0)
    print(f"{runs:,} runs of {asked.instances:,} instances, median of {asked.repeats}")
    print(f"with figures    {whole:5.1f} s  (the aim for 600 runs is {LIMIT_SECONDS} s)")
    print(f"without         {bare:5.1f} s  ({bare / whole:.0%} of that)")


if __name__ == "__main__":
    main()
