"""What planning, `status`, reducing and a task's start-up cost.

    python -m benchmarks.orchestration [--runs 100000] [--instances 10000]

Each is a fresh process, as a user would start it, and needs no Slurm. The large folder holds copies
of one real run's result under every id, with accuracies and times drawn at random.
"""

import argparse
import dataclasses
import os
import random
import statistics
import tempfile
from pathlib import Path

import rhosweep
from benchmarks.process import RHOSWEEP, Cost, measure
from rhosweep.jobs.slurm.submission import read_submissions
from rhosweep.sweep.attempt import Attempt, RunResult
from rhosweep.sweep.result_file import PARTS
from rhosweep.sweep.store import read_runs

RUNS_PER_SEED = 60
REDUCE = "import sys, pathlib, rhosweep.analysis.reducer as r; r.reduce(pathlib.Path(sys.argv[1]))"


def show(what: str, cost: Cost, bare: Cost, target: str = "") -> None:
    times = f"{cost.seconds:8.2f}{cost.seconds / bare.seconds:9.1f}"
    print(f"{what:<46}{times}{cost.peak_bytes / 1e9:7.2f}  {target}", flush=True)


def fill(folder: Path, sample: Path) -> None:
    """Give each task of the folder's submission a result file."""
    real = read_runs(sample, PARTS)
    row = {name: column[0] for name, column in real.columns.items() if name != "split"}
    result = RunResult(row, *(real.parts[part][0] for part in PARTS))
    (submission,) = read_submissions(folder)
    noise = random.Random(1)
    for task in range(len(submission.terms.tasks)):
        attempt = Attempt(folder)
        for block in submission.blocks(task):
            for variant in block.variants:
                seconds = noise.uniform(1, 2)
                own = {"id": block.run_id(variant), "accuracy": noise.gauss(80, 1)}
                own |= {"cpu_seconds": seconds, "wall_seconds": seconds, **block.names(variant)}
                attempt.add(dataclasses.replace(result, row=row | own))
        attempt.publish()


def start_up(scratch: Path, through_submitit: bool) -> Cost:
    """A whole task of one run on 100 instances, from its first process's start to its end."""
    costs = []
    for repeat in range(5):
        folder = scratch / f"task-{through_submitit}-{repeat}"
        tiny = {"streams": "RBF", "lambdas": 6, "seeds": 1, "instances": 100}
        rhosweep.sbatch("paper", folder, pilot=False, progress=False, **tiny)
        path = read_submissions(folder)[0].path
        job = {"SLURM_JOB_ID": "1", "SUBMITIT_EXECUTOR": "slurm"}
        if through_submitit:
            from submitit.core.utils import DelayedSubmission

            from rhosweep.jobs.slurm.in_job import run_element

            DelayedSubmission(run_element, path, 0).dump(path / "1_submitted.pkl")
            costs.append(measure("-m", "submitit.core._submit", path, **job))
        else:
            costs.append(measure("-m", "rhosweep.jobs.slurm", "task", path, 0, **job))
    return statistics.median_low(costs)


def main() -> None:
    parser = argparse.ArgumentParser(description="What the orchestration of a large sweep costs.")
    parser.add_argument("--runs", type=int, default=100_000)
    parser.add_argument("--instances", type=int, default=10_000, help="sets each result's size")
    asked = parser.parse_args()
    seeds = -(-asked.runs // RUNS_PER_SEED)
    runs = f"{seeds * RUNS_PER_SEED:,} runs"
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["PATH"] = name  # No cluster is asked anything.
        large, sample = scratch / "large", scratch / "sample"
        sweep = ("paper", f"--seeds={seeds}", f"--instances={asked.instances}", "--no-pilot")
        bare = statistics.median_low(measure("-c", "import numpy") for _ in range(5))
        print(f"{'':<46}{'seconds':>8}{'× numpy':>9}{'GB':>7}  target")
        show("python -c 'import numpy'", bare, bare)
        show(f"plan, {runs}", measure(*RHOSWEEP, "plan", *sweep), bare, "5 s")
        too_many = measure(*RHOSWEEP, "plan", "paper", "--seeds=20000", status=2)
        show("plan, refusing 1,200,000 runs", too_many, bare, "at once")
        show(f"sbatch, {runs}", measure(*RHOSWEEP, "sbatch", *sweep, "--out", large), bare)
        show(f"status, {runs} to do", measure(*RHOSWEEP, "status", large), bare, "5 s")
        one = ("--streams=RBF", "--lambdas=6", "--seeds=1", f"--instances={asked.instances}")
        measure(*RHOSWEEP, "run", "paper", *one, "--out", sample)
        # In a child, since a process starts with its parent's peak memory as its own.
        filling = "import sys, pathlib, benchmarks.orchestration as o; "
        measure("-c", f"{filling}o.fill(*map(pathlib.Path, sys.argv[1:]))", large, sample)
        stored = f"{runs} in {len(list(large.glob('attempts/*'))):,} files"
        show(f"status, {stored}", measure(*RHOSWEEP, "status", large), bare, "5 s")
        show("reducing them to results.h5", measure("-c", REDUCE, large), bare, "60 s, 2 GB")
        show("the whole report on them", measure(*RHOSWEEP, "report", large), bare)
        show("a task's start-up, sbatch", start_up(scratch, False), bare, "2 s")
        show("a task's start-up, submitit", start_up(scratch, True), bare, "2 s")


if __name__ == "__main__":
    main()
