"""Starting commands and waiting for jobs."""

import json
import subprocess
import sys
import time
from pathlib import Path

import rhosweep

REPOSITORY = Path(__file__).parents[2]
RHOSWEEP = [sys.executable, "-m", "rhosweep"]
PATIENCE = 240


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def command(*words):
    return subprocess.run([*map(str, words)], capture_output=True, text=True, timeout=PATIENCE)


def slurm(*words):
    done = command(*words)
    assert done.returncode == 0, done.stderr
    return done.stdout


def drained(folder):
    """The status, once the cluster is idle."""
    eventually(lambda: not slurm("squeue", "-h"))
    return rhosweep.status(folder)


def submit(sweep, folder, reducer=False, **slurm_table):
    """With a task per block and, unless asked, a reducer that draws no report."""
    if not reducer:
        templates = Path("templates").absolute()
        templates.mkdir(exist_ok=True)
        (templates / "reduce.sbatch.j2").write_text("#!/bin/sh\n{{ directives }}\n")
        slurm_table["templates"] = str(templates)
    return rhosweep.submit(sweep, folder, slurm=slurm_table, pilot=False, progress=False)


def accuracies(folder):
    runs = rhosweep.load(folder)
    found = runs.set_index(["stream", "seed", "lambda"])["accuracy"].to_dict()
    assert len(found) == len(runs)
    return found


def causes(status):
    return {run.failure.cause.partition(":")[0] for run in status.failures}


def as_file(sweep, path):
    """A sweep of one stream and one learner, given as a dict, in TOML."""

    def table(keys):
        return ", ".join(f"{k} = {json.dumps(v)}" for k, v in keys.items() if v is not None)

    Path(path).write_text(
        f"instances = {sweep['instances']}\nseeds = {sweep['seeds']}\n"
        f"streams = [{{ {table(sweep['streams'][0])} }}]\n"
        f"learners = [{{ {table(sweep['learners'][0])} }}]\n"
    )
    return path
