"""Going on from a sweep's folder, and pooling several."""

import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest

import rhosweep
from rhosweep.analysis.reducer import reduce
from rhosweep.errors import InputError
from rhosweep.jobs.slurm.settings import slurm_settings
from rhosweep.learners.forest.settings import ForestSettings
from rhosweep.sweep.manifest import read_plan, write_manifest
from rhosweep.sweep.merge import merge_folders
from rhosweep.sweep.planner import make_plan
from tests.sweep.made_up import store
from tests.sweep.toys import LEARNER, toy_sweep

SWEEP = {
    "instances": 500,
    "seeds": [4, 2],
    "streams": ["SEA", {"path": "a.csv"}, {"kind": "led"}],
    "learners": [
        {"trees": [5, 20], "lambda": [1, 2.5], "preset": "2017"},
        {"kind": "dae", "base": {"kind": ["knn", "naive-bayes"]}},
        {"kind": "lfr", "drift_level": 0.001},
        {
            "kind": "river:ensemble.BaggingClassifier",
            "model": {"kind": "river:dummy.PriorClassifier"},
        },
    ],
    "slurm": {"partition": "short", "setup": "module load python"},
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("x,class\n" + "0.5,a\n1.5,b\n" * 3)


@pytest.mark.parametrize(
    "options",
    [{}, {"seeds": 3}, {"lambdas": "7"}, {"trees": 3}, {"instances": 4}, {"streams": "led,AGR"}],
)
def test_a_folder_stands_for_its_sweep(tmp_path, options):
    write_manifest(tmp_path / "out", plan := make_plan(SWEEP))
    assert [stream.instances for stream in plan.streams] == [500, 6, 500]
    assert make_plan("out", **options) == make_plan(SWEEP, **options)
    assert slurm_settings("out") == slurm_settings(SWEEP)


def test_a_file_that_was_read_whole_still_is(tmp_path):
    write_manifest(tmp_path / "out", make_plan(SWEEP | {"instances": 2}, streams="SEA,./a.csv"))
    assert [stream.instances for stream in make_plan("out").streams] == [2, 6]
    (tmp_path / "a.csv").write_text("x,class\n" + "0.5,a\n1.5,b\n" * 30)
    assert [stream.instances for stream in make_plan("out").streams] == [2, 60]


def test_a_frame_goes_with_its_folder(tmp_path):
    plan = make_plan("paper", tmp_path / "out", streams=(np.eye(4), [0, 1, 0, 1]))
    write_manifest(tmp_path / "out", plan)
    merge_folders([tmp_path / "out"], tmp_path / "merged")
    shutil.rmtree(tmp_path / "out")
    assert make_plan("merged").streams[0].fingerprint == plan.streams[0].fingerprint


def test_run_goes_on_in_the_folder_that_it_is_given():
    first = rhosweep.run(toy_sweep(), "out", workers=1, progress=False).report.runs
    runs = rhosweep.run("out", seeds=2, workers=1, progress=False).report.runs
    assert runs["seed"].tolist() == [1, 1, 1, 2, 2, 2]
    assert runs["attempt"][:3].equals(first["attempt"])
    for sweep, cause in [("./uot", "uot: No such file"), ("paper", "--out")]:
        with pytest.raises(InputError, match=cause):
            rhosweep.run(sweep)


def test_a_stream_that_is_left_out_need_not_load():
    sweep = {"streams": ["SEA", "absent:Flip", {"name": "LED", "kind": "led", "nois": 0}]}
    assert [stream.name for stream in make_plan(sweep, streams="sea").streams] == ["SEA"]
    for name, cause in [("flip", "absent"), ("LED", "nois")]:
        with pytest.raises(InputError, match=cause):
            make_plan(sweep, streams=name)


@pytest.fixture
def edit(tmp_path):
    """Writes the module `edited`, whose learner `Mine` has this default."""

    def write(decay, folder=tmp_path):
        source = "from tests.sweep.toys import GuessSettings\nclass Mine(GuessSettings): decay: int"
        (folder / "edited.py").write_text(f"{source} = {decay}")

    yield write
    sys.modules.pop("edited", None)


def test_a_default_that_was_edited_since_its_import_counts(edit):
    for decay in (1, 2):
        edit(decay)
        (learner,) = make_plan("paper", learners="edited:Mine").learners
        assert learner.variants[0].parameters["decay"] == decay
    edit("")
    with pytest.raises(InputError, match="syntax"):
        make_plan("paper", learners="edited:Mine")


def test_each_sweep_file_gets_the_module_beside_it(tmp_path, edit):
    for decay in (1, 2):
        (folder := tmp_path / str(decay)).mkdir()
        (folder / "s.toml").write_text('streams = "SEA"\nlearners = "edited:Mine"')
        edit(decay, folder)
    plans = [make_plan(f"{decay}/s.toml") for decay in (1, 2, 1)]
    assert [plan.learners[0].variants[0].parameters["decay"] for plan in plans] == [1, 2, 1]


def test_generate_writes_an_edited_stream_as_it_is_now(tmp_path):
    try:
        for value in (3, 4):
            source = f"def rows(): return [({{'x': {value}}}, 'a'), ({{'x': 0}}, 'b')]"
            (tmp_path / "edited_rows.py").write_text(source)
            rhosweep.generate("edited_rows:rows", "rows.csv")
            assert (tmp_path / "rows.csv").read_text().splitlines()[1].startswith(str(value))
    finally:
        sys.modules.pop("edited_rows", None)


def test_what_was_edited_since_the_last_plan_is_named(tmp_path, caplog):
    write_manifest(tmp_path / "out", make_plan(SWEEP))
    write_manifest(tmp_path / "out", make_plan(SWEEP, instances=9, lambdas="1,3"))
    assert "has changed" not in caplog.text
    (tmp_path / "a.csv").write_text("x,class\n" + "0.5,a\n2.5,b\n" * 3)
    write_manifest(tmp_path / "out", make_plan(SWEEP))
    assert caplog.text.count("has changed") == caplog.text.count("data of a has changed") == 1


def finished(folder, **options):
    plan = make_plan("paper", **{"streams": "SEA", "lambdas": "1,2", "seeds": 1, **options})
    write_manifest(folder, plan)
    store(folder, plan.blocks())
    return folder


def places(folder):
    return list(rhosweep.load(folder)[["stream", "seed", "lambda"]].itertuples(index=False))


def test_folders_with_parts_of_one_sweep_are_pooled(tmp_path):
    laptop, cluster = finished(tmp_path / "a"), finished(tmp_path / "b", seeds="2-3")
    reduce(cluster)
    shutil.rmtree(cluster / "attempts")
    for _ in range(2):
        merge_folders([laptop, cluster], both := tmp_path / "both")
        assert places(both) == [("SEA", seed, value) for seed in (1, 2, 3) for value in (1, 2)]
        assert (rhosweep.status(both).done, len(list(both.glob("attempts/*")))) == (6, 2)
    assert len(places(laptop)) == 2


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ({}, {"instances": 5}, "stream 'SEA'"),
        ({}, {"trees": 5, "lambdas": 3}, "learner 'arf'"),
        ({}, {"trees": 5}, "learner 'arf'"),
    ],
)
def test_folders_of_other_settings_are_not_pooled(tmp_path, first, second, cause):
    folders = [finished(tmp_path / "a", **first), finished(tmp_path / "b", **second)]
    with pytest.raises(InputError, match=cause):
        merge_folders(folders, tmp_path / "both")
    assert not (tmp_path / "both").exists()


def test_other_lambdas_are_pooled_only_if_the_code_was_the_same(tmp_path, edit, monkeypatch):
    edit(1)
    options = {"learners": "arf,edited:Mine", "lambdas": 3}
    first = finished(tmp_path / "a", **options | {"lambdas": 2})
    merge_folders([first, finished(tmp_path / "b", **options)], tmp_path / "both")
    assert places(tmp_path / "both") == [("SEA", 1, 2), ("SEA", 1, 3)] * 2
    edit("1  # Another idea.")
    with pytest.raises(InputError, match="'Mine' has other settings or code"):
        merge_folders([first, finished(tmp_path / "c", **options)], first)
    monkeypatch.setattr(ForestSettings, "algorithm_version", 99)
    with pytest.raises(InputError, match="'arf' has other settings or code"):
        merge_folders([first, finished(tmp_path / "d", **options)], first)


def test_the_earliest_plans_need_a_lambda_in_common_for_a_users_class(tmp_path):
    plan = make_plan("paper", streams="SEA", lambdas=3, seeds=1, learners=f"arf,{LEARNER}")
    unnamed = tuple(replace(learner, family=None) for learner in plan.learners)
    write_manifest(old := tmp_path / "old", replace(plan, learners=unnamed))
    merge_folders([finished(tmp_path / "a"), old], tmp_path / "both")
    assert read_plan(tmp_path / "both").run_count == 4
    with pytest.raises(InputError, match="no λ in both"):
        merge_folders([old, finished(tmp_path / "b", learners=LEARNER)], old)


def test_one_folder_gets_back_the_earlier_plans_that_ran_and_fit(tmp_path, caplog):
    out = finished(tmp_path / "out", instances=5, seeds=4)
    finished(out)
    write_manifest(out, make_plan("paper", streams="LED"))
    finished(out, lambdas=8)
    merge_folders([out], out)
    assert places(out) == [("SEA", 1, value) for value in (1, 2, 8)]
    assert read_plan(out).run_count == 3
    assert "its stream 'SEA' has other settings" in caplog.text
