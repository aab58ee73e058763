import os
import time
from collections import Counter

import pytest

import rhosweep
from rhosweep.jobs.backlog import take_backlog
from rhosweep.jobs.progress import ProgressMeter
from rhosweep.jobs.tasks import local_tasks
from rhosweep.sweep.manifest import write_manifest
from rhosweep.sweep.planner import make_plan
from tests.sweep.test_planner import ARFF
from tests.sweep.toys import coin, guesses, toy_sweep


def run(sweep, folder, workers=1, **overrides):
    return rhosweep.run(sweep, folder, workers=workers, progress=False, **overrides)


def tried(log):
    """How often each seed and λ was started."""
    return Counter(tuple(line.split()[:2]) for line in log.read_text().splitlines())


def test_a_pool_gives_every_run_its_own_result(tmp_path):
    outcome = run(toy_sweep(seeds=4), tmp_path, workers=2)
    assert (outcome.status.total, outcome.status.done) == (12, 12)
    for row in rhosweep.load(tmp_path).to_dict("records"):
        x, labels = coin(row["seed"], 1000)
        assert row["accuracy"] == pytest.approx(100 * (guesses(x, row["lambda"]) == labels).mean())
        assert row["threads"] == 1
    assert rhosweep.rho(outcome.report.runs).rho.equals(outcome.report.rho.rho)


@pytest.mark.parametrize("fault", ["none", "raise", "kill"])
def test_progress_ends_at_the_total_and_never_passes_it(tmp_path, monkeypatch, fault):
    shown = []
    monkeypatch.setattr(ProgressMeter, "update", lambda _, *counts: shown.append(counts))
    run(toy_sweep(seeds=2, fault=fault), tmp_path)
    assert shown[-1] == (6, 6000)
    assert max(instances for _, instances in shown) == 6000


def test_running_again_does_only_what_is_missing(tmp_path):
    log, out = tmp_path / "log", tmp_path / "out"
    sweep = toy_sweep(log=str(log))
    for overrides, runs in [({}, 3), ({}, 3), ({"seeds": 2}, 6), ({"lambdas": "1-4"}, 4)]:
        assert len(run(sweep, out, **overrides).report.runs) == runs
    assert list(tried(log).values()) == [1] * 7
    summary = take_backlog(out, make_plan(sweep)).summary("here")
    assert "4 runs of other settings. `rhosweep merge" in summary
    assert rhosweep.status(out).others == 3


def test_a_damaged_result_file_is_made_good(tmp_path):
    run(toy_sweep(seeds=2), tmp_path)
    victim = min((tmp_path / "attempts").iterdir())
    victim.write_bytes(victim.read_bytes()[:900])
    status = rhosweep.status(tmp_path)
    assert (status.done, status.missing, status.damaged) == (3, 3, [victim])
    assert run(toy_sweep(seeds=2), tmp_path).status.done == 6


@pytest.mark.parametrize(("fault", "cause"), [("raise", "a bad idea"), ("kill", "signal 9")])
def test_a_failed_run_stops_no_other_and_is_tried_again(tmp_path, fault, cause):
    cure, out = tmp_path / "cure", tmp_path / "out"
    sweep = toy_sweep(seeds=3, fault=fault, faulty_seed=2, cure=str(cure))
    status = run(sweep, out).status
    assert status.counts == {"done": 8, "running": 0, "queued": 0, "failed": 1, "missing": 0}
    (failed,) = status.failures
    assert str(failed) == "guess on coin, λ=2, seed 2"
    assert cause in failed.failure.cause
    cure.touch()
    status = run(sweep, out).status
    assert (status.done, status.failures) == (9, [])


def test_a_sweep_in_which_every_run_fails_still_ends_in_a_report(tmp_path):
    outcome = run(toy_sweep({"broken_seed": 1}), tmp_path)
    assert (outcome.status.failed, outcome.report.rho, len(outcome.report.runs)) == (3, None, 0)


def test_other_data_or_length_neither_reuses_nor_mixes_nor_deletes(tmp_path):
    data, log, out = tmp_path / "d.arff", tmp_path / "log", tmp_path / "out"
    sweep = {**toy_sweep(log=str(log)), "streams": [str(data)]}

    def results(text, **overrides):
        data.write_text(text)
        return run(sweep, out, **overrides).report.runs

    first = results(ARFF)
    assert first["accuracy"].tolist() == [100] * 3
    assert results(ARFF.replace("2,b", "2,a", 2))["accuracy"].tolist() == [90] * 3
    assert results(ARFF, instances=8)["instances"].tolist() == [8] * 3
    assert results(ARFF).equals(first)
    assert tried(log).total() == 9


def test_files_that_a_killed_process_left_are_removed_once_old(tmp_path):
    run(toy_sweep(), tmp_path)
    names = [".results.h5.0123456789ab.tmp", ".notes.tmp", "attempts/.a.h5.0123456789ab.tmp"]
    for name, age in zip(names, (9999, 9999, 0), strict=True):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (time.time() - age,) * 2)
    run(toy_sweep(), tmp_path)
    assert [(tmp_path / name).exists() for name in names] == [False, True, True]


def test_a_store_that_cannot_be_written_stops_the_sweep(tmp_path):
    run(toy_sweep(), tmp_path)
    (tmp_path / "failures").touch()
    with pytest.raises(OSError, match="cannot save results in"):
        run(toy_sweep(fault="raise"), tmp_path)


def test_tasks_hold_every_block_once_and_grow_slower_than_runs():
    blocks = list(make_plan("paper", seeds=500).blocks())
    tasks = local_tasks(blocks, workers=2)
    packed = [(block.stream.name, block.seed) for task in tasks for block in task]
    assert sorted(packed) == sorted((block.stream.name, block.seed) for block in blocks)
    assert 16 <= len(tasks) <= 200


def test_the_pilot_scales_with_the_sweep_and_reports_what_fails():
    sweep = toy_sweep(seeds=100, seconds_on_clock=0.05)
    sweep["streams"].append({**sweep["streams"][0], "name": "bent", "broken_seed": 1})
    preview = rhosweep.plan(sweep)
    assert preview.estimate.core_hours >= 600 * 0.05 / 3600
    assert preview.estimate.memory_bytes > 10**7
    assert preview.estimate.replay_bytes == 1000 * (8 + 4)
    (problem,) = preview.problems
    assert problem.startswith("guess on bent: RuntimeError: no such coin")
    assert rhosweep.plan(sweep, pilot=False).estimate is None


def test_a_run_that_two_learners_share_is_counted_for_each(tmp_path):
    sweep = toy_sweep(fault="raise")
    sweep["learners"].append({**sweep["learners"][0], "name": "usual", "lambda": 2})
    write_manifest(tmp_path, make_plan(sweep))
    assert rhosweep.status(tmp_path).missing == 4
    status = run(sweep, tmp_path).status
    assert status.counts == {"done": 2, "running": 0, "queued": 0, "failed": 2, "missing": 0}
