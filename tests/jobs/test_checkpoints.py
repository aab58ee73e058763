import numpy as np
import pytest

import rhosweep
from rhosweep.jobs.supervisor import Conditions, Working
from rhosweep.jobs.worker import run_task
from rhosweep.sweep.manifest import write_manifest
from rhosweep.sweep.planner import make_plan
from rhosweep.sweep.store import read_runs
from tests.sweep.toys import GuessSettings, toy_sweep

FOREST = {"streams": ["RBF_f"], "instances": 8000, "learners": [{"kind": "arf", "lambda": 6}]}
TOY = toy_sweep(instances=8000, **{"lambda": 1})


def started(folder, sweep, **conditions):
    plan = make_plan(sweep)
    write_manifest(folder, plan)
    return run_task(folder, list(plan.blocks()), Conditions(**conditions))


def after_a_step(task):
    next(message for message in task if isinstance(message, Working) and message.position)
    return task


def finished(folder, sweep):
    list(started(folder, sweep))
    assert not list(folder.glob("checkpoints/*"))
    return read_runs(folder, ["curves", "events", "correct"])


def test_a_forest_stopped_twice_ends_as_if_unbroken(tmp_path):
    unbroken = finished(tmp_path / "a", FOREST)
    for _ in range(2):
        after_a_step(started(tmp_path / "b", FOREST)).close()
    resumed = finished(tmp_path / "b", FOREST)
    assert (resumed.columns["resumes"][0], resumed.columns["split"][0]) == (2, "")
    for column in ("accuracy", "kappa", "work", "warnings"):
        assert resumed.columns[column] == unbroken.columns[column]
    for part, (expected,) in unbroken.parts.items():
        assert resumed.parts[part][0].tobytes() == expected.tobytes()


def test_cpu_time_is_summed_over_the_starts(tmp_path, monkeypatch):
    """The clock moves only in the toy's first step."""
    slept = []
    monkeypatch.setattr("time.sleep", slept.append)
    monkeypatch.setattr("time.process_time", lambda: sum(slept))
    sweep = toy_sweep(instances=8000, seconds_on_clock=7, **{"lambda": 1})
    after_a_step(started(tmp_path, sweep)).close()
    assert finished(tmp_path, sweep).columns["cpu_seconds"].tolist() == [7] == [sum(slept)]


def test_a_resumed_run_has_its_learner_compiled_off_the_clock(tmp_path, monkeypatch):
    after_a_step(started(tmp_path, TOY)).close()
    built, build = [], GuessSettings.build
    monkeypatch.setattr(GuessSettings, "build", lambda *given: built.append(1) or build(*given))
    assert (finished(tmp_path, TOY).columns["resumes"][0], built) == (1, [1])


@pytest.mark.parametrize(("seconds", "files"), [(0, 1), (600, 0)])
def test_the_timer_saves_a_run_that_goes_on(tmp_path, seconds, files):
    task = after_a_step(started(tmp_path, TOY, checkpoint_seconds=seconds))
    assert len(list(tmp_path.glob("checkpoints/*"))) == files
    assert len(rhosweep.status(tmp_path).notes) == files
    task.close()


@pytest.mark.parametrize("spoiled", ["cut short", "other kernels"])
def test_an_unusable_checkpoint_means_a_fresh_start(tmp_path, monkeypatch, spoiled):
    after_a_step(started(tmp_path, TOY)).close()
    (path,) = tmp_path.glob("checkpoints/*")
    if spoiled == "cut short":
        path.write_bytes(path.read_bytes()[:-50])
    else:
        monkeypatch.setattr("tests.sweep.toys.GuessSettings.engine", lambda _: "edited")
    runs = finished(tmp_path, TOY)
    assert (runs.columns["resumes"][0], runs.columns["instances"][0]) == (0, 8000)


@pytest.mark.parametrize(("moved", "split"), [("host_name", "host"), ("cpu_model", "cpu_model")])
def test_a_run_resumed_elsewhere_is_marked(tmp_path, monkeypatch, moved, split):
    after_a_step(started(tmp_path, TOY)).close()
    monkeypatch.setattr(f"rhosweep.jobs.worker.{moved}", lambda: "another")
    runs = finished(tmp_path, TOY)
    assert runs.columns[split][0].endswith(" + another")
    assert runs.columns["split"][0] == split


def test_a_lambda_added_later_is_flagged_and_retime_redoes_only_that_block(tmp_path):
    def run(**options):
        return rhosweep.run(toy_sweep(), tmp_path, workers=1, progress=False, **options)

    run(lambdas="1,2")
    added = run(seeds=2)
    before = added.report.runs
    assert before["split"].tolist() == ["attempt"] * 3 + [""] * 3
    assert (added.status.split, "--retime" in added.status.notes[0]) == (1, True)
    retimed = run(seeds=2, retime=True)
    after = retimed.report.runs
    assert (retimed.status.split, retimed.status.notes) == (0, [])
    assert (after["finished"] > before["finished"]).tolist() == [True] * 3 + [False] * 3
    assert np.array_equal(after["accuracy"], before["accuracy"])
    assert run(seeds=2, lambdas="1-4", retime=True).status.split == 0


def test_threads_are_given_when_asked_for(tmp_path):
    runs = rhosweep.run(toy_sweep(), tmp_path, threads=2, progress=False).report.runs
    assert set(runs["threads"]) == set(runs["thread_limit"]) == {2}
