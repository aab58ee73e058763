"""Whatever befalls a task on a real Slurm, one more `submit` at most gives the same accuracies."""

import os
import signal
from pathlib import Path
from typing import NamedTuple

import pytest

import rhosweep
from rhosweep.sweep.manifest import read_plan
from tests.cluster.driving import accuracies, causes, drained, eventually, slurm, submit
from tests.cluster.stalling import stalled_workers, stalling_sweep
from tests.sweep.toys import toy_sweep

pytestmark = pytest.mark.usefixtures("cluster")


class Held(NamedTuple):
    """A sweep whose first task is held in mid-run."""

    sweep: dict
    job: str
    worker: int

    def shown(self):
        return slurm("scontrol", "show", "job", self.job)

    def await_checkpoint(self):
        """Of the held run, since others come and go."""
        block = next(read_plan(Path("out")).blocks())
        eventually(Path("out/checkpoints", f"{block.run_ids()[1]}.pickle").exists)

    def release(self):
        Path("open").touch()
        return drained("out")


def hold(tmp_path, table=(), **learner):
    sweep = stalling_sweep(tmp_path, **learner)
    array = submit(sweep, "out", **dict(table)).jobs[0]
    held = Held(sweep, f"{array}_0", *stalled_workers(tmp_path))
    assert rhosweep.status("out").running >= 1
    return held


def submit_again(sweep):
    status = rhosweep.status("out")
    assert submit(sweep, "out").runs == status.total - status.done > 0
    assert drained("out").done == status.total
    assert not list(Path("out").glob("checkpoints/*"))
    return accuracies("out")


def resumes(folder="out"):
    return rhosweep.load(folder).set_index(["seed", "lambda"])["resumes"][1, 2]


def parent_of(pid):
    return int(slurm("ps", "-o", "ppid=", "-p", pid))


@pytest.mark.parametrize("victim", ["worker", "whole task"])
def test_kill_9_loses_only_the_time_since_the_last_checkpoint(tmp_path, unbroken, victim):
    held = hold(tmp_path, {"checkpoint_minutes": 0.001})
    held.await_checkpoint()
    victims = [held.worker]
    if victim == "whole task":
        victims.append(parent_of(held.worker))
        os.kill(victims[-1], signal.SIGSTOP)  # Neither may see the other die.
    for pid in victims:
        os.kill(pid, signal.SIGKILL)
    status = held.release()
    assert causes(status) == {"killed, cause unknown"}
    assert status.failed == 1 or victim == "whole task"
    assert Path(status.failures[0].failure.log).name == f"{held.job}.log"
    assert submit_again(held.sweep) == unbroken
    assert resumes() == 1


def test_scancel_leaves_a_checkpoint(tmp_path, unbroken):
    held = hold(tmp_path)
    slurm("scancel", held.job)
    eventually(lambda: "JobState=CANCELLED" in held.shown())
    assert causes(held.release()) == {"cancelled"}
    assert submit_again(held.sweep) == unbroken
    assert resumes() == 1


def test_a_requeued_task_needs_no_second_submit(tmp_path, unbroken):
    """Side by side, since Slurm keeps a requeued job waiting for ten seconds."""
    cases = {
        "time limit": ("scancel --signal=USR2", True),
        "pre-empted and cannot be saved": ("scancel --signal=TERM", False),
        "requeued": ("scontrol requeue", True),
    }
    jobs = {
        name: submit(stalling_sweep(tmp_path, pickles=pickles), name, max_jobs=2).jobs[0]
        for name, (_, pickles) in cases.items()
    }
    stalled_workers(tmp_path, 3)
    for name, (interruption, _) in cases.items():
        slurm(*interruption.split(), f"{jobs[name]}_0")
    stalled_workers(tmp_path, 6)
    assert [rhosweep.status(name).failed for name in cases] == [0, 0, 0]
    (tmp_path / "open").touch()
    for name, (_, pickles) in cases.items():
        assert (drained(name).done, accuracies(name), resumes(name)) == (6, unbroken, pickles)


def test_a_task_that_may_not_be_requeued_has_timed_out(tmp_path, unbroken):
    held = hold(tmp_path, {"directives": {"no-requeue": True}, "launcher": ""})
    slurm("scancel", "--batch", "--signal=USR2", held.job)
    eventually(lambda: "JobState=FAILED" in held.shown())
    assert causes(held.release()) == {"time-out"}
    assert submit_again(held.sweep) == unbroken


def test_a_lost_node_splits_a_block_until_it_is_retimed(tmp_path, unbroken):
    held = hold(tmp_path, {"checkpoint_minutes": 0.001})
    held.await_checkpoint()
    eventually(lambda: slurm("squeue", "-h", "-t", "R,CG").count("\n") == 1)
    node = slurm("squeue", "-h", "-j", held.job, "-o", "%N").strip()
    slurm("scontrol", "update", f"NodeName={node}", "State=DOWN", "Reason=test")
    try:
        stalled_workers(tmp_path, 2)
        status = held.release()
    finally:
        slurm("scontrol", "update", f"NodeName={node}", "State=RESUME")
    assert (status.done, accuracies("out")) == (6, unbroken)
    runs = rhosweep.load("out")
    assert (status.split, set(runs["split"][runs["seed"] == 1])) == (1, {"host"})

    again = rhosweep.submit(held.sweep, "out", retime=True, pilot=False, progress=False)
    assert (again.runs, drained("out").split, accuracies("out")) == (3, 0, unbroken)


def test_two_writers_of_one_run_and_then_a_truncated_file(tmp_path, unbroken):
    sweep = stalling_sweep(tmp_path)
    array = rhosweep.sbatch(sweep, "out", pilot=False, progress=False)[1]
    slurm("sbatch", array)
    slurm("sbatch", "--array=0", array)
    stalled_workers(tmp_path, 2)
    (tmp_path / "open").touch()
    assert (drained("out").done, accuracies("out")) == (6, unbroken)
    files = sorted(Path("out").glob("attempts/*"))
    assert len(files) == 3

    files[-1].write_bytes(files[-1].read_bytes()[:2000])
    status = rhosweep.status("out")
    assert (status.done, status.missing, status.damaged) == (3, 3, files[-1:])
    assert submit_again(sweep) == unbroken


def test_a_write_that_finds_no_space():
    """A limit on file size that the replayed stream is under, and a result file over."""
    sweep = toy_sweep(instances=200)
    submit(sweep, "out", setup="ulimit -f 4")
    status = drained("out")
    assert status.failed == 3
    assert "cannot save results" in status.failures[0].failure.cause
    assert not list(Path("out").glob("attempts/*"))
    rhosweep.run(sweep, "local", progress=False)
    assert submit_again(sweep) == accuracies("local")
