import csv
import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rhosweep
from rhosweep.data_gen.registry import parse_stream
from rhosweep.errors import InputError
from rhosweep.learners.peers.jvm import moa_jar
from rhosweep.learners.registry import parse_learner
from tests.learners.made_up import drifting
from tests.peers.running import MOA, built, predictions, require_moa, schema_of


@pytest.fixture(autouse=True)
def _moa():
    require_moa()


def accuracy(table, stream, instances):
    opened = parse_stream(stream, Path())[1].open(1, instances)
    features, labels = opened.read(instances)
    return 100 * np.mean(predictions(built(table, opened.schema), features, labels) == labels)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, "-s 10"),
        (
            {"trees": 3, "lambda": 2.5, "preset": "2017", "grace_period": 30, "thresholds": 4},
            "-s 3 -a 2.5 -o (sqrt(M)+1) -x (ADWINChangeDetector -a 1e-5) "
            "-p (ADWINChangeDetector -a 1e-4) "
            "-l (ARFHoeffdingTree -g 30 -c 0.01 -n (GaussianNumericAttributeClassObserver -n 4))",
        ),
    ],
)
def test_with_shared_seeds_it_scores_exactly_as_moas_own_command_line(tmp_path, ours, theirs):
    rhosweep.generate("AGR", tmp_path / "agr.arff", instances=4000)
    task = (
        f"EvaluateInterleavedTestThenTrain -l (meta.AdaptiveRandomForest {theirs}) "
        "-s (ArffFileStream -f agr.arff)"
    )
    command = ["java", "-cp", moa_jar(), "moa.DoTask", task]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    *_, last = csv.DictReader(io.StringIO(printed.stdout.strip()))
    expected = float(last["classifications correct (percent)"])
    assert accuracy(MOA | ours | {"tree_seeds": "shared"}, "AGR", 4000) == pytest.approx(expected)


def test_own_seeds_give_the_roots_different_subspaces():
    # Each of ten features tells the label a little. A root that never splits sees only one.
    random = np.random.default_rng(1)
    labels = random.integers(2, size=2000, dtype=np.int32)
    features = random.normal(labels[:, None], size=(2000, 10))
    table = MOA | {"trees": 30, "subspace": 1, "grace_period": 10**6}
    own, shared = (
        np.mean(
            predictions(built(table | seeds, schema_of([None] * 10)), features, labels) == labels
        )
        for seeds in ({}, {"tree_seeds": "shared"})
    )
    assert shared < 0.73 < 0.85 < own


def test_the_model_size_is_this_forests_alone():
    def size(trees):
        learner = built(MOA | {"trees": trees}, schema_of([None] * 4))
        predictions(learner, *drifting([None] * 4, rows=3000))
        return learner.counters()["model_bytes"]

    size(1)  # Loads classes, which stay.
    small, large, small_again = size(4), size(40), size(4)
    assert small_again == pytest.approx(small, rel=0.1)
    assert 6 < large / small < 15


def test_warming_up_changes_no_prediction():
    warmed = MOA | {"warm_up_seconds": 0.2}
    assert accuracy(warmed, "LED", 500) == accuracy(MOA, "LED", 500)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"lambda": 0.5}, "lambda: should be greater than or equal to 1"),
        ({"max_depth": 3}, "max_depth: moa-arf cannot set this"),
        ({"grace_period": 2.5}, "grace_period"),
    ],
)
def test_what_moa_cannot_do_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        parse_learner(MOA | table)


def test_without_capymoa_planning_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "capymoa", None)
    with pytest.raises(InputError, match=r"pip install '\.\[moa\]'"):
        rhosweep.plan("paper", pilot=False, learners=["moa-arf"])


def test_the_workers_signals_stay_its_own():
    code = """
import os, signal
from rhosweep.learners.peers.jvm import chunk_loop_class
wanted, caught = [signal.SIGUSR1, signal.SIGUSR2, signal.SIGTERM, signal.SIGINT], []
for number in wanted:
    signal.signal(number, lambda number, _: caught.append(number))
chunk_loop_class()
for number in wanted:
    os.kill(os.getpid(), number)
assert caught == wanted, caught
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_sweep_stores_moas_own_time_beside_the_processs(tmp_path):
    sweep = {"instances": 2000, "streams": ["SEA"], "learners": [MOA | {"lambda": [1, 6]}]}
    outcome = rhosweep.run(sweep, tmp_path, workers=1, progress=False)
    assert outcome.status.done == 2
    assert outcome.report.rho.rho.loc["moa-arf"].index.tolist() == [1, 6]
    runs = rhosweep.load(tmp_path)
    assert runs["engine"].str.startswith("MOA").all()
    assert (runs["loop_microseconds"] / 1e6).between(1e-6, runs["cpu_seconds"]).all()


def test_measuring_a_tree_prints_no_complaint():
    """A tree measures itself after a weight of two million. MOA complains once in a process."""
    script = (
        "import jpype; from rhosweep.learners.peers.jvm import chunk_loop_class; "
        "chunk_loop_class(); jpype.JClass('moa.core.SizeOf').fullSizeOf('a tree')"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout + done.stderr == b""


def test_a_file_still_converts_once_java_has_started(tmp_path):
    script = """
import rhosweep
from rhosweep.learners.peers.jvm import chunk_loop_class
rhosweep.generate("SEA", "sea.csv", instances=2000)
chunk_loop_class()
rhosweep.inspect("sea.csv")
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
