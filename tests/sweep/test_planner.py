import itertools
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rhosweep.errors import InputError
from rhosweep.sweep.axes import grid, grid_size
from rhosweep.sweep.plan import Plan
from rhosweep.sweep.planner import make_plan

ARFF = "@relation r\n@attribute c {p,q}\n@attribute x numeric\n@attribute y {a,b}\n@data\n"
ARFF += "p,1,a\nq,2,b\n" * 10


def lambdas_of(plan):
    return [variant.lambda_value for variant in plan.learners[0].variants]


def ids_of(plan):
    return {run_id for block in plan.blocks() for run_id in block.run_ids()}


def test_the_paper_sweep_is_the_papers_experiment():
    plan = make_plan("paper")
    assert [stream.name for stream in plan.streams] == ["LED", "SEA", "AGR", "RTG", "RBF", "HYPER"]
    assert {stream.instances for stream in plan.streams} == {1_000_000}
    assert lambdas_of(plan) == list(plan.seeds) == list(range(1, 11))
    assert plan.learners[0].variants[0].parameters["trees"] == 10
    assert len(ids_of(plan)) == plan.run_count == 600
    assert Plan.from_json(plan.to_json()) == plan


@pytest.mark.parametrize(
    ("text", "values"),
    [("1-3", [1, 2, 3]), ("6, 1,3", [1, 3, 6]), ("0.5,2..3", [0.5, 2, 3]), (4, [4])],
)
def test_lambdas_as_typed(text, values):
    assert lambdas_of(make_plan("paper", lambdas=text)) == values


@pytest.mark.parametrize(
    ("text", "seeds"),
    [("2", (1, 2)), ("3,5-6", (3, 5, 6)), ("7,", (7,)), ("4-4", (4,)), ("1e2", range(1, 101))],
)
def test_seeds_as_typed(text, seeds):
    assert make_plan("paper", seeds=text).seeds == tuple(seeds)


@pytest.mark.parametrize("text", ["20000", "20_000", "20,000", "2e4", 2e4])
def test_instances_as_typed(text):
    assert make_plan("paper", instances=text).streams[0].instances == 20_000


def test_streams_may_come_in_several_lists_and_any_letter_case():
    plan = make_plan("paper", streams=["sea,led_A", "RTG"])
    assert [stream.name for stream in plan.streams] == ["SEA", "LED_a", "RTG"]


def test_other_axes_go_into_labels_and_overrides_replace_them():
    sweep = {"streams": ["SEA"], "learners": [{"trees": [5, 20], "lambda": [1, 2]}]}
    assert [one.label for one in make_plan(sweep).learners] == ["arf(trees=5)", "arf(trees=20)"]
    (only,) = make_plan(sweep, trees=3).learners
    assert (only.label, only.variants[0].parameters["trees"]) == ("arf", 3)


@given(st.dictionaries(st.sampled_from("abcd"), st.lists(st.integers(), min_size=1, max_size=3)))
def test_a_grid_is_the_product_of_its_lists(table):
    points = [dict(zip(table, point, strict=True)) for point in itertools.product(*table.values())]
    assert [point for point, _ in grid(table)] == points
    assert grid_size(table) == len(points)


def test_a_run_id_follows_what_decides_the_result_and_nothing_else():
    def ids(stream="SEA", instances=100, seeds=(1,), **learner):
        sweep = {"streams": [stream], "learners": [learner], "instances": instances}
        return frozenset(ids_of(make_plan(sweep, seeds=seeds)))

    assert ids() == ids("SEA_g") == ids(name="mine", kind="ARF") == ids(trees=10, lambda_value=6)
    changed = [ids(), ids("SEA_a"), ids(instances=101), ids(seeds=[2]), ids(trees=9)]
    assert len(set(changed)) == len(changed)


def test_paths_start_at_the_sweep_file_and_options_at_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.arff").write_text(ARFF)
    (tmp_path / "b, c.arff").write_text(ARFF)
    (tmp_path / "in" / "s.toml").write_text('instances = 5\nstreams = ["a.arff"]')
    monkeypatch.chdir(tmp_path)

    def planned(**overrides):
        (stream,) = make_plan("in/s.toml", **overrides).streams
        return stream.name, stream.instances

    assert planned() == ("a", 5)
    assert planned(instances=1000) == ("a", 20)
    assert planned(streams="b, c.arff") == ("b, c", 20)
    assert planned(streams="b, c.arff", instances=7) == ("b, c", 7)
    targets = [ids_of(make_plan("in/s.toml", target=target)) for target in (None, "y", "C", "1")]
    assert targets[0] == targets[1] != targets[2] == targets[3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('streams = ["SEA"]\nseed = 2', "unknown key 'seed'. Did you mean 'seeds'?"),
        ('streams = ["SEA"]\n[[learners]]\nlamda = [1]', "Did you mean 'lambda'?"),
        ('streams = ["SEA"]\n[[learners]]\nkind = "arff"', "Did you mean 'arf'?"),
        ('streams = ["SEA"]\n[[learners]]\nkind = "no.module:X"', "No module named 'no'"),
        ('streams = ["SEA"]\n[[learners]]\nlambda = [0, 1]', "lambda: should be greater than 0"),
        ('streams = ["SEA"]\n[[learners]]\nlambda = [1, 1.0]', "listed twice"),
        ('streams = ["SEA"]\n[[learners]]\nlambda = []', "empty list"),
        ('streams = ["SEA"]\n[[learners]]\n[[learners]]', "2 learners are called 'arf'"),
        ('[[learners]]\nstreams = ["SEA"]', "belongs above the first [[learners]]"),
        ('streams = ["HYPR"]', "Did you mean 'HYPER'?"),
        ('streams = [{kind = "sea", nois = 0}]', "Did you mean 'noise'?"),
        ('streams = ["SEA", "sea"]', "2 streams are called 'SEA'"),
        ('streams = ["absent.arff"]', "no such file"),
        ('streams = ["SEA"]\ninstances = 0', "instances: should be greater"),
        ('streams = ["SEA"]\nseeds = [1, 1]', "seeds: a seed is listed twice"),
        ("streams = [SEA]", "not TOML"),
        ("", "no streams"),
    ],
)
def test_a_faulty_sweep_file_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(InputError, match=re.escape(message)):
        make_plan(tmp_path / "s.toml")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"lambdas": "3-1"}, "runs backwards"),
        ({"lambdas": "one"}, "like 1-10"),
        ({"lambdas": "nan"}, "finite"),
        ({"lambda": [1]}, "Did you mean 'lambdas'?"),
        ({"seeds": "0"}, "seeds: should be a count"),
        ({"instances": "1.5"}, "instances: should be a valid integer"),
        ({"trees": 0}, "trees: should be greater"),
        ({"target": "y"}, "no stream here is a file"),
        ({"seeds": 2_000_000_000}, "120,000,000,000 runs, and the limit is 1,000,000"),
        ({"lambdas": "1-99999999999"}, "at most 1,000,000 runs"),
    ],
)
def test_a_faulty_option_is_refused_with_its_cause(overrides, message):
    with pytest.raises(InputError, match=re.escape(message)):
        make_plan("paper", **overrides)


def test_a_million_runs_are_the_limit_and_a_larger_grid_is_never_expanded():
    assert make_plan("paper", streams="SEA", seeds=100_000).run_count == 1_000_000
    axis = list(range(1, 1001))
    learner = {"trees": axis, "max_depth": axis, "grace_period": axis}
    with pytest.raises(InputError, match="1,000,000,000 runs"):
        make_plan({"streams": ["SEA"], "learners": [learner]})


def test_a_sweep_file_saved_on_windows_is_the_same_sweep(tmp_path):
    text = 'seeds = 2\nstreams = ["SEA"] # λ\n'
    (tmp_path / "a.toml").write_bytes(text.encode())
    (tmp_path / "b.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert make_plan(tmp_path / "a.toml") == make_plan(tmp_path / "b.toml")


OWN_PARTS = """
from rhosweep.data_gen.generators.base import GeneratorSettings
from tests.sweep.toys import CoinSettings

class Concept(GeneratorSettings):
    bias: int
    def stream_schema(self): return CoinSettings(kind="").open(1, 1).schema
    def start(self, seed): ...

class Member:
    def learn_one(self, x, y): ...
    def predict_one(self, x): ...
"""
OWN_CONCEPTS = [{"kind": "own_parts:Concept", "bias": bias} for bias in (1, 2)]
OWN_MEMBER = {"kind": "river:ensemble.BaggingClassifier", "model": {"kind": "own_parts:Member"}}


@pytest.mark.parametrize(
    "sweep",
    [
        {"streams": [{"kind": "drift", "concepts": OWN_CONCEPTS}]},
        {"streams": ["SEA"], "learners": [OWN_MEMBER]},
    ],
)
def test_editing_a_class_of_ones_own_inside_another_gives_new_ids(tmp_path, monkeypatch, sweep):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "own_parts.py").write_text(OWN_PARTS)
    try:
        before = ids_of(make_plan(sweep))
        assert ids_of(make_plan(sweep)) == before
        (tmp_path / "own_parts.py").write_text(f"{OWN_PARTS}# An edit.")
        assert ids_of(make_plan(sweep)).isdisjoint(before)
    finally:
        sys.modules.pop("own_parts", None)
