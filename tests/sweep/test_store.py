import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rhosweep.errors import InputError
from rhosweep.sweep import result_file
from rhosweep.sweep.attempt import Attempt
from rhosweep.sweep.manifest import read_plan, write_manifest
from rhosweep.sweep.plan import PlannedLearner, Variant
from rhosweep.sweep.result_file import PARTS
from rhosweep.sweep.store import finished_ids, read_runs, write_results
from tests.sweep.made_up import made_up_plan, made_up_result, store


def started(folder, **factors):
    plan = made_up_plan(**factors)
    write_manifest(folder, plan)
    return list(plan.blocks())


@settings(max_examples=20)
@given(st.lists(st.sets(st.integers(0, 8), min_size=1), min_size=1, max_size=4))
def test_each_run_comes_once_with_its_own_parts_however_attempts_overlap(attempts):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        blocks = started(folder, seeds=(1, 2, 3), streams=("é <b>",))
        singles = [b._replace(variants=(v,)) for b in blocks for v in b.variants]
        for held in attempts:
            store(folder, [singles[at] for at in held])
        expected = [(at // 3 + 1, at % 3 + 1) for at in sorted(set().union(*attempts))]

        runs = read_runs(folder, PARTS)
        assert list(zip(runs.columns["seed"], runs.columns["lambda"], strict=True)) == expected
        assert [bits.tolist() for bits in runs.parts["correct"]] == [[s] * n for s, n in expected]
        with h5py.File(write_results(folder, runs)) as file:
            for row, (seed, size) in zip(file["runs"][:], expected, strict=True):
                curves = file["curves"][row["curves_start"] : row["curves_stop"]]
                events = file["events"][row["events_start"] : row["events_stop"]]
                assert curves["instances"].tolist() == [seed] * size
                assert events["index"].tolist() == [seed] * (size - 1)
                assert (row["stream"].decode(), row["accuracy"]) == ("é <b>", 80 + size)
                assert json.loads(file["documents"][row["parameters"]]) == {}


def test_the_attempt_with_the_whole_block_wins_and_then_the_latest(tmp_path):
    (block,) = started(tmp_path)
    store(tmp_path, [block], host="whole", finished=2.0)
    store(tmp_path, [block._replace(variants=block.variants[:2])], host="part", finished=9.0)
    store(tmp_path, [block], host="older", finished=1.0)
    assert read_runs(tmp_path).columns["host"].tolist() == ["whole"] * 3


def test_runs_of_another_plan_are_kept_but_not_mixed_in(tmp_path):
    store(tmp_path, started(tmp_path))
    first = read_plan(tmp_path)
    started(tmp_path, instances=2000)
    assert len(read_runs(tmp_path)) == 0
    assert read_plan(tmp_path, first.id) == first
    started(tmp_path, streams=("renamed",))
    assert read_runs(tmp_path).columns["stream"].tolist() == ["renamed"] * 3


def test_a_run_that_went_on_elsewhere_is_split_only_if_it_has_a_lambda(tmp_path):
    plan = made_up_plan(lambdas=(1,))
    lone = PlannedLearner("knn", {}, (Variant(None, {}, "knn"),))
    write_manifest(tmp_path, plan := replace(plan, learners=(*plan.learners, lone)))
    store(tmp_path, plan.blocks(), host="n1 + n2")
    assert read_runs(tmp_path).columns["split"].tolist() == ["host", ""]


def test_results_h5_is_written_again_only_for_other_runs_or_names(tmp_path):
    def written():
        return write_results(tmp_path, read_runs(tmp_path)).stat().st_ino

    store(tmp_path, blocks := started(tmp_path))
    first = written()
    assert written() == first
    store(tmp_path, blocks, finished=2.0)
    assert (retimed := written()) != first
    started(tmp_path, streams=("renamed",))
    assert written() != retimed


def test_a_counter_that_one_learner_lacks_is_nan(tmp_path):
    first, second = started(tmp_path, seeds=(1, 2), lambdas=(1,))
    store(tmp_path, [first], nodes=7)
    store(tmp_path, [second])
    np.testing.assert_array_equal(read_runs(tmp_path).columns["nodes"], [7, np.nan])


@pytest.mark.parametrize("counters", [{"": 1}, {7: 1}, {"n": 2**64}, dict.fromkeys(range(300), 1)])
def test_counters_that_cannot_be_stored_fail_their_own_run_alone(tmp_path, counters):
    (block,) = started(tmp_path)
    attempt, (good, bad, _) = Attempt(tmp_path), [made_up_result(block, v) for v in block.variants]
    bad.row.update(counters)
    attempt.add(good)
    with pytest.raises(InputError, match="counter"):
        attempt.add(bad)
    assert attempt.publish() == read_runs(tmp_path).columns["id"].tolist() == [good.row["id"]]


def test_the_most_counters_fit_in_a_file(tmp_path):
    counters = {f"{at:064}": at for at in range(230)}
    store(tmp_path, started(tmp_path), **counters)
    assert read_runs(tmp_path).columns[f"{229:064}"].tolist() == [229] * 3


def test_newer_formats_are_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(result_file, "FORMAT_VERSION", 2)
        store(tmp_path, started(tmp_path))
    with pytest.raises(InputError, match=r"format version 2.*upgrade"):
        finished_ids(tmp_path)
    (tmp_path / "manifest.json").write_text('{"format": "rhosweep-plan", "format_version": 2}')
    with pytest.raises(InputError, match=r"format version 2.*upgrade"):
        started(tmp_path)


@pytest.mark.parametrize("name", ["results.h5", "manifest.json", "report"])
def test_a_folder_whose_files_would_be_overwritten_is_refused(tmp_path, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(InputError, match=name):
        started(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ['{"mine": 1}']


def test_publishing_waits_in_proportion_to_its_cost(tmp_path, monkeypatch):
    (block,) = started(tmp_path)
    now = iter([0, 0, 1, 20, 21, 21, 22])  # The first publishing takes from 0 to 1.
    monkeypatch.setattr(time, "monotonic", lambda: next(now))
    attempt, published = Attempt(tmp_path), []
    for variant in block.variants:
        attempt.add(made_up_result(block, variant))
        published.append(len(attempt.publish_if_due()))
    assert published == [1, 0, 2]
