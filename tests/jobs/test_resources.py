"""What a worker process takes of memory and leaves on disk."""

import tempfile
from collections import deque
from functools import partial

import numpy as np

import rhosweep
from rhosweep.jobs.pool import Died, Pool
from rhosweep.jobs.worker import run_task
from rhosweep.machine import peak_memory
from rhosweep.sweep.manifest import write_manifest
from rhosweep.sweep.planner import make_plan
from tests.sweep.toys import toy_sweep

KEPT = []


def in_a_worker(job):
    """Its first message."""
    with Pool(1) as pool:
        return next(message for sender, message in list(pool.run(deque([job]))) if sender)


def run_and_measure(folder, plan):
    list(run_task(folder, list(plan.blocks())))
    yield peak_memory()


def workers_peak(folder, sweep, **overrides):
    plan = make_plan(sweep, **overrides)
    write_manifest(folder, plan)
    peak = in_a_worker(partial(run_and_measure, folder, plan))
    assert rhosweep.status(folder).done == plan.run_count
    return peak


def keep_a_temporary_folder(parent):
    KEPT.append(tempfile.TemporaryDirectory(dir=parent))
    yield KEPT[-1].name


def fail():
    yield 1 / 0


def test_the_papers_largest_forest_stays_under_one_and_a_half_gigabytes(tmp_path):
    peak = workers_peak(tmp_path, "paper", streams="RTG", lambdas=10, seeds=1)
    assert rhosweep.load(tmp_path)["model_bytes"][0] < peak < 1.5e9


def test_a_longer_stream_costs_a_worker_under_two_bytes_an_instance(tmp_path):
    short, long = (
        workers_peak(tmp_path / str(n), toy_sweep(instances=n, **{"lambda": 1}))
        for n in (2_000_000, 20_000_000)
    )
    assert long - short < 2 * 18_000_000


def test_the_pilot_does_not_count_the_memory_of_its_caller():
    held = np.ones(2**29, np.uint8)
    assert rhosweep.plan(toy_sweep()).estimate.memory_bytes < held.nbytes


def test_a_worker_removes_its_temporary_folders(tmp_path):
    assert in_a_worker(partial(keep_a_temporary_folder, tmp_path)).startswith(str(tmp_path))
    assert not list(tmp_path.iterdir())


def test_a_worker_that_ends_with_an_exception_does_not_say_that_all_is_well():
    assert in_a_worker(fail) == Died("the worker process exited with status 1")
