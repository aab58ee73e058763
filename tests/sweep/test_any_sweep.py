"""Any sweep gives the plan that nested loops give, or a short `InputError`."""

import datetime
import functools
import itertools
import json
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rhosweep
from rhosweep.data_gen import registry as streams
from rhosweep.errors import InputError
from rhosweep.jobs.slurm.settings import SlurmSettings, slurm_settings
from rhosweep.learners import registry as learners
from rhosweep.sweep.overrides import Overrides
from rhosweep.sweep.plan import Plan
from rhosweep.sweep.planner import make_plan
from rhosweep.sweep.sweep_file import BUILT_IN, SweepFile


def some(values):
    return st.lists(values, min_size=1, max_size=3, unique=True)


def one_or_some(values):
    return values | some(values)


def listed(value):
    return value if isinstance(value, list) else [value]


LAMBDAS = st.sampled_from([0.5, 1, 2, 6, 10])
FORESTS = st.fixed_dictionaries(
    {},
    optional={
        "lambda": one_or_some(LAMBDAS),
        "trees": one_or_some(st.integers(1, 100)),
        "leaf_prediction": one_or_some(st.sampled_from(["adaptive", "majority"])),
    },
)
SEEDS = st.integers(1, 3) | some(st.integers(0, 2**31 - 1))


@given(
    forests=st.lists(FORESTS, min_size=1, max_size=2),
    names=some(st.sampled_from(["SEA", "LED", "AGR"])),
    seeds=SEEDS,
    options=st.fixed_dictionaries(
        {}, optional={"lambdas": some(LAMBDAS), "trees": st.integers(1, 9), "seeds": SEEDS}
    ),
)
def test_a_valid_sweep_expands_as_nested_loops_do(tmp_path_factory, forests, names, seeds, options):
    lines = [f"streams = {names}", f"seeds = {seeds}"]
    for at, forest in enumerate(forests):
        lines += ["[[learners]]", f"name = 'f{at}'", *(f"{k} = {v!r}" for k, v in forest.items())]
    path = tmp_path_factory.getbasetemp() / "valid.toml"
    path.write_text("\n".join(lines))

    expected, seeds = [], options.get("seeds", seeds)
    for at, forest in enumerate(forests):
        table = {**forest, **{key: options[key] for key in options.keys() & {"trees"}}}
        lambdas = options.get("lambdas", table.pop("lambda", 6))
        for point in itertools.product(*map(listed, table.values())):
            setting = dict(zip(table, point, strict=True))
            place = ", ".join(f"{k}={v}" for k, v in setting.items() if isinstance(table[k], list))
            for name in names:
                for seed in seeds if isinstance(seeds, list) else range(1, seeds + 1):
                    for value in sorted(listed(lambdas)):
                        result = (setting.get("trees", 10), setting.get("leaf_prediction"))
                        result = (result[0], result[1] or "adaptive", value, name, seed)
                        expected.append((f"f{at}({place})".removesuffix("()"), result))

    plan = make_plan(path, **options)
    found, ids = [], []
    for block in plan.blocks():
        for variant in block.variants:
            own = [variant.parameters[key] for key in ("trees", "leaf_prediction", "lambda")]
            found.append((block.learner.label, (*own, block.stream.name, block.seed)))
        ids += block.run_ids()
    assert (found, plan.run_count) == (expected, len(expected))
    results = [result for _, result in expected]
    assert len(set(ids)) == len(set(results)) == len(set(zip(ids, results, strict=True)))


def plan_or_refusal(sweep, **options):
    try:
        plan = make_plan(sweep, **options)
        slurm_settings(sweep)
    except InputError as error:
        assert 0 < len(str(error)) <= 1000 and "\n" not in str(error)
        return None
    assert Plan.from_json(json.loads(json.dumps(plan.to_json()))).id == plan.id
    assert all(learner.label for learner in plan.learners)
    return plan


DEEP = functools.reduce(lambda inner, _: {"kind": "dae", "base": [inner]}, range(2000), "knn")
WRONG = [
    *(None, True, -1, 0, 2**63, 10**5000, 0.5, 1e308, float("nan"), float("-inf")),
    *("", "x", "9" * 5000, "a\0b", "a\nb:c", datetime.date(2020, 1, 1), object()),
    *([], [[]], [None], [1, "x"], [datetime.time(1)], range(10**30), DEEP),
    *({}, {"value": [[]]}, {"kind": 3}, {"kind": "x"}, {"path": 3}, {1: 2}),
]


def refuses_or_takes_each(keys, try_out):
    for key, (at, value) in itertools.product(keys, enumerate(WRONG)):
        try:
            try_out({key: value})
        except Exception as error:
            raise AssertionError(f"{key} = WRONG[{at}]") from error


def keys_of(settings):
    return ["name", *(field.alias or name for name, field in settings.model_fields.items())]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("x,class\n" + "0.5,a\n1.5,b\n" * 3)


@pytest.mark.parametrize("kind", [*learners.KINDS, "river:forest.ARFClassifier"])
def test_wrong_values_for_each_key_of_a_learner(kind):
    refuses_or_takes_each(
        keys_of(learners.settings_class(kind)) + ["n_models"] * (":" in kind),
        lambda wrong: plan_or_refusal({"streams": ["SEA"], "learners": [{"kind": kind, **wrong}]}),
    )


@pytest.mark.parametrize("kind", streams.KINDS)
def test_wrong_values_for_each_key_of_a_stream(kind, folder):
    keys = keys_of(streams.settings_class(kind))
    # Any other kind of file is refused, quickly, once its settings have passed.
    stream = {"kind": kind, "path": "absent.csv"} if "path" in keys else {"kind": kind}
    stream |= {"path": "a.csv"} if kind == "file" else {}
    stream |= (
        {"concepts": [{"kind": "sea"}, {"kind": "sea", "noise": 0}]} if kind == "drift" else {}
    )
    refuses_or_takes_each(
        keys, lambda wrong: plan_or_refusal({"streams": [stream | wrong], "learners": "majority"})
    )


def test_wrong_values_for_each_other_key_and_option(folder):
    sweep = {"streams": ["SEA"], "learners": ["arf"]}
    refuses_or_takes_each(keys_of(SweepFile), lambda wrong: plan_or_refusal(sweep | wrong))
    refuses_or_takes_each(keys_of(SlurmSettings), lambda w: plan_or_refusal(sweep | {"slurm": w}))
    sweep["streams"] = [{"path": "a.csv"}]
    refuses_or_takes_each(keys_of(Overrides), lambda wrong: plan_or_refusal(sweep, **wrong))
    refuses_or_takes_each(["sweep"], lambda wrong: plan_or_refusal(wrong["sweep"]))


def test_a_mistyped_file_is_a_plan_or_refused(folder, tmp_path):
    chance, path = random.Random(1), tmp_path / "s.toml"
    texts = [BUILT_IN["paper"].read_bytes(), BUILT_IN["window-forest"].read_bytes()]
    texts[1] = b"[[streams]]" + texts[1].split(b"[[streams]]", 3)[3]  # Less its data files.
    typed = [*(bytes([key]) for key in b"[]{}\"'=,.#\n\0\xff -0"), b"nan", b"1e9", b"true", b""]
    outcomes = set()
    for _ in range(200):
        text = bytearray(chance.choice(texts))
        for _ in range(chance.randint(1, 2)):
            at = chance.randrange(len(text))
            text[at : at + chance.choice([0, 1, 5])] = chance.choice(typed)
        path.write_bytes(text)
        outcomes.add(plan_or_refusal(path) is None)
    assert outcomes == {True, False}


AXIS = list(range(1, 1001))
SEA = 'streams = ["SEA"]\n'
PAST_LIMITS = [
    ("#" * 2**21, "over 1 MiB"),
    ("a." * 400_000 + "a = 1", "nested more than 20 deep"),
    ("[" + '"a" . ' * 100_000 + "a]", "nested more than 20 deep"),
    ("seeds = " + "[" * 400_000, "nested more than 20 deep"),
    ("seeds = " + "9" * 900_000, "not TOML"),
    ("seeds = 0x" + "f" * 900_000, "64 bits"),
    (f"{SEA}seeds = 2_000_000_000", "limit is 1,000,000"),
    (f"{SEA}instances = 2_000_000_001", "2000000000"),
    ("streams = [" + '"SEA",' * 10_001 + "]", "at most 10,000 streams"),
    (f"{SEA}[[learners]]\ntrees = 10_001", "10000"),
    (f"{SEA}[[learners]]\ntrees = {AXIS}\nlambda = {AXIS}", "limit is 100,000"),
    (f"{SEA}[[learners]]\nx = {{a = {AXIS}, b = {AXIS}, c = {AXIS}}}\ny = []", "limit is"),
    (f"{SEA}[[learners]]\nname = '{'n' * 500_000}'", "over 500 characters"),
    (
        f"{SEA}[[learners]]\nkind = 'tests.sweep.toys:GuessSettings'\nlambda = {AXIS}\n"
        f"log = '{'n' * 900_000}'",
        "over 128 MiB",
    ),
]
CAPPED = """
import resource, sys
import rhosweep, rhosweep.sweep.planner, tests.sweep.toys
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**29,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sys.argv[1:]:
    try:
        print(rhosweep.plan(path, pilot=False).plan.run_count)
    except rhosweep.InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_each_limit_is_enforced_within_half_a_gigabyte(tmp_path):
    paths = [tmp_path / f"{at}.toml" for at in range(len(PAST_LIMITS))]
    for path, (text, _) in zip(paths, PAST_LIMITS, strict=True):
        path.write_text(text)
    done = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for message, (_, cause) in zip(done.stdout.splitlines(), PAST_LIMITS, strict=True):
        assert cause in message and len(message) <= 1000


def test_a_dict_that_holds_itself_is_refused():
    sweep = {"streams": []}
    sweep["streams"] += [sweep, sweep]
    with pytest.raises(InputError, match="nested"):
        rhosweep.plan(sweep)
