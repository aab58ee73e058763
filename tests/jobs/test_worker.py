import json
import socket
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

from rhosweep import __version__
from rhosweep.jobs.worker import Saved, Working, run_task
from rhosweep.machine import cpu_model
from rhosweep.sweep.attempt import read_failures
from rhosweep.sweep.manifest import write_manifest
from rhosweep.sweep.planner import make_plan
from rhosweep.sweep.store import read_runs
from tests.sweep import toys
from tests.sweep.test_planner import ARFF
from tests.sweep.toys import coin, guesses, toy_sweep


def started(folder, sweep):
    plan = make_plan(sweep)
    write_manifest(folder, plan)
    return run_task(folder, list(plan.blocks()))


def worked(folder, sweep):
    list(started(folder, sweep))
    return read_runs(folder, ["curves", "events", "correct"])


def test_a_run_records_its_scores_curves_counters_and_provenance(tmp_path):
    runs = worked(tmp_path, toy_sweep(instances=3000, seeds=[4]))
    x, labels = coin(4, 3000)
    for row, lambda_value in enumerate([1, 2, 3]):
        found = {name: column[row] for name, column in runs.columns.items()}
        predicted = guesses(x, lambda_value)
        right = predicted == labels
        macro = metrics.precision_recall_fscore_support(labels, predicted, average="macro")
        repeated = np.mean(labels == np.append(0, labels[:-1]))
        expected = {
            "accuracy": right.mean(),
            "last_accuracy": right[-1000:].mean(),
            "kappa": metrics.cohen_kappa_score(labels, predicted),
            "kappa_temporal": (right.mean() - repeated) / (1 - repeated),
            "balanced_accuracy": metrics.balanced_accuracy_score(labels, predicted),
            **dict(zip(("precision", "recall", "f1"), macro[:3], strict=True)),
        }
        assert {name: found[name] / 100 for name in expected} == pytest.approx(expected)
        curves = runs.parts["curves"][row]
        assert set(curves.dtype.names) == expected.keys() - {"last_accuracy"} | {"instances"}
        assert curves["accuracy"] == pytest.approx(100 * right.reshape(30, 100).mean(axis=1))
        assert np.array_equal(np.unpackbits(runs.parts["correct"][row]), right)
        assert runs.parts["events"][row].tolist() == [(5, 0, 1), (7, 0, 3), (9, 1, 3)]
        assert (found["warnings"], found["replacements"]) == (2, 1)
        assert (found["instances"], found["model_bytes"]) == (3000, 8)
        assert (found["host"], found["cpu_model"]) == (socket.gethostname(), cpu_model())
        assert json.loads(found["versions"])["rhosweep"] == __version__
        assert json.loads(found["parameters"])["lambda"] == found["lambda"] == lambda_value
        assert json.loads(found["drifts"]) == [{"position": 1500, "width": 1}]


def test_only_testing_and_training_are_on_the_clocks(tmp_path, monkeypatch):
    """The clocks here move only when a toy sleeps."""
    slept = []
    monkeypatch.setattr("time.sleep", slept.append)
    monkeypatch.setattr("time.perf_counter", lambda: sum(slept))
    monkeypatch.setattr("time.process_time", lambda: sum(slept) / 2)
    runs = worked(tmp_path, toy_sweep({"seconds": 100}, seconds_off_clock=10, seconds_on_clock=1))
    assert sum(slept) > 100
    assert runs.columns["wall_seconds"].tolist() == [1, 1, 1]
    assert runs.columns["cpu_seconds"].tolist() == [0.5, 0.5, 0.5]


def test_a_blocks_stream_is_produced_once_and_its_order_follows_the_seed(tmp_path):
    def logged(name):
        log = tmp_path / f"{name}.log"
        sweep = toy_sweep({"log": str(tmp_path / "coins")}, seeds=6, log=str(log))
        worked(tmp_path / name, sweep)
        return [line.split()[1] for line in log.read_text().splitlines()]

    order = logged("a")
    assert (tmp_path / "coins").read_text().splitlines() == [f"coin {n}" for n in range(1, 7)]
    blocks = {tuple(order[start : start + 3]) for start in range(0, 18, 3)}
    assert len(blocks) > 1
    assert all(sorted(block) == ["1", "2", "3"] for block in blocks)
    assert logged("b") == order


def test_a_learner_that_writes_on_its_chunk_spoils_no_score(tmp_path):
    clean = worked(tmp_path / "a", toy_sweep(seeds=3))
    scribbled = worked(tmp_path / "b", toy_sweep(seeds=3, fault="scribble"))
    assert np.array_equal(clean.columns["accuracy"], scribbled.columns["accuracy"])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("raise", "ZeroDivisionError: a bad idea"), ("exit", "SystemExit"), ("short", "predictions")],
)
def test_a_failing_run_leaves_the_rest_of_its_block(tmp_path, fault, cause):
    assert worked(tmp_path, toy_sweep(fault=fault)).columns["lambda"].tolist() == [1, 3]
    (failure,) = read_failures(tmp_path).values()
    assert cause in failure.cause
    assert "Traceback" in failure.details


def test_a_failing_stream_fails_its_block_alone(tmp_path):
    runs = worked(tmp_path, toy_sweep({"broken_seed": 1}, seeds=2))
    assert runs.columns["seed"].tolist() == [2, 2, 2]
    causes = [failure.cause for failure in read_failures(tmp_path).values()]
    source = Path(toys.__file__).read_text()
    line = source[: source.index("no such coin")].count("\n") + 1
    assert causes == [f"RuntimeError: no such coin (at toys.py:{line})"] * 3


def test_a_file_edited_after_planning_is_not_run_under_the_old_ids(tmp_path):
    (tmp_path / "d.arff").write_text(ARFF)
    task = started(tmp_path, {**toy_sweep(), "streams": [str(tmp_path / "d.arff")]})
    (tmp_path / "d.arff").write_text(ARFF.replace("2,b", "3,b"))
    list(task)
    assert len(read_runs(tmp_path)) == 0
    assert ["has changed" in one.cause for one in read_failures(tmp_path).values()] == [True] * 3


def test_a_stopped_task_keeps_its_finished_runs(tmp_path):
    task, finished = started(tmp_path, toy_sweep(seeds=5)), []
    for message in task:
        if isinstance(message, Saved):
            assert set(message.run_ids) <= set(read_runs(tmp_path).columns["id"])
        if isinstance(message, Working) and message.position == 1000:
            finished += message.run_ids
        if len(finished) == 4:
            task.close()
    assert set(read_runs(tmp_path).columns["id"]) == set(finished)
