import doctest
import pickle

import numpy as np
import pytest

from rhosweep.errors import InputError
from rhosweep.learners.ensembles import ensemble
from rhosweep.learners.registry import parse_learner
from tests.ensembles import twins
from tests.learners.made_up import drifting
from tests.peers.running import built, predictions, schema_of

LEVELS = [None, 3, None]
EAGER = {"kind": "lfr", "warning_level": 0.3, "drift_level": 0.02}
DAE = {"kind": "dae", "base": "naive-bayes", "detector": EAGER, "max_experts": 6, "gamma": 0.27}
CASES = {
    "dae": DAE,
    "dae of trees": DAE | {"base": {"kind": "hoeffding-tree", "grace_period": 20}, "gamma": 0.6},
    "dae of neighbours": DAE | {"base": {"kind": "knn", "window": 70}, "max_replay": 60},
    "dae at drift": DAE | {"training": "at-drift"},
    "dae, newcomer only": DAE | {"training": "newcomer-only", "min_replay": 5},
    "dae, weakest": DAE | {"experts": 1, "max_experts": 3, "gamma": 0.2},
    "dae, oldest": DAE | {"experts": 1, "max_experts": 3, "gamma": 0.2, "pruning": "oldest"},
    "aee": {"kind": "aee", "base": "naive-bayes"},
    "aee, oldest": {"kind": "aee", "base": "knn", "pruning": "oldest", "beta": 0.53},
    "awe": {"kind": "awe", "base": "naive-bayes", "block": 50, "kept": 4, "voters": 3},
    "oza-adwin": {"kind": "oza-adwin", "models": 3, "base": "naive-bayes"},
    "oza-adwin of neighbours": {"kind": "oza-adwin", "models": 2, "base": "knn", "lambda": 0.4},
}


@pytest.mark.parametrize("case", CASES)
def test_slices_give_what_the_definition_gives_an_instance_at_a_time(case):
    settings, schema = parse_learner(CASES[case]), schema_of(LEVELS, 3)
    features, labels = drifting(LEVELS, 3, 900, missing=0.02)
    twin = getattr(twins, settings.kind.replace("-", "_"))
    expected, events = twin(settings, schema, 5, features, labels)
    learner = settings.build(schema, 5)
    assert predictions(learner, features, labels, step=401).tolist() == expected
    assert learner.events()["index"].tolist() == events
    assert bool(events) == (settings.kind in ("dae", "oza-adwin"))


def test_the_pruning_rules_keep_different_experts():
    features, labels = drifting(LEVELS, 3, 900)
    both = [built(CASES[case], schema_of(LEVELS, 3)) for case in ("dae, weakest", "dae, oldest")]
    assert not np.array_equal(*(predictions(one, features, labels) for one in both))
    assert [len(one.members) for one in both] == [3, 3]


# Bagging resets one member per alarm, so the others outvote the new ones for a while.
@pytest.mark.parametrize(
    ("kind", "delay"), [("dae", 100), ("aee", 100), ("awe", 200), ("oza-adwin", 1200)]
)
def test_it_recovers_from_a_drift_that_ruins_its_base(kind, delay):
    features, labels = drifting(LEVELS, rows=4000, noise=0)

    def after_the_drift(table):
        predicted = predictions(built(table, schema_of(LEVELS)), features, labels)
        return np.mean((predicted == labels)[2000 + delay :][:500])

    assert after_the_drift({"kind": "naive-bayes"}) < 0.3
    assert after_the_drift({"kind": kind, "base": "naive-bayes"}) > 0.9


def test_bagging_resets_nobody_when_accuracy_rises():
    features, labels = drifting(LEVELS, rows=8000, noise=0)
    features, labels = features[:4000], labels[:4000]
    labels[:2000] ^= np.random.default_rng(1).random(2000) < 0.35
    learner = built({"kind": "oza-adwin", "base": "naive-bayes"}, schema_of(LEVELS))
    predictions(learner, features, labels)
    assert not np.any(learner.events()["index"] >= 2000)


@pytest.mark.parametrize(
    "base", [{"kind": "arf", "trees": 2}, {"kind": "river:tree.HoeffdingTreeClassifier"}]
)
def test_other_learners_serve_as_members_and_can_be_saved(base):
    table = {"kind": "dae", "base": base, "experts": 2, "detector": "ddm"}
    features, labels = drifting(LEVELS, rows=900, noise=0)
    whole, broken = (built(table, schema_of(LEVELS)) for _ in range(2))
    expected = predictions(whole, features, labels)
    predictions(broken, features[:300], labels[:300])
    rest = predictions(pickle.loads(pickle.dumps(broken)), features[300:], labels[300:])
    np.testing.assert_array_equal(rest, expected[300:])
    assert np.mean(expected[200:450] == labels[200:450]) > 0.75


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"kind": "dae", "base": "awe"}, "base: awe cannot be a member"),
        ({"kind": "dae", "base": "naive-base"}, "Did you mean 'naive-bayes'"),
        ({"kind": "dae", "base": {"grace_period": 5}}, "base: should .* kind"),
        ({"kind": "aee", "base": {"kind": "knn", "neighbors": 3}}, "Did you mean 'neighbours'"),
        ({"kind": "dae", "experts": 11}, r"experts \(11\) is more than max_experts \(10\)"),
        ({"kind": "dae", "gamma": 0}, "gamma: should be greater than 0"),
        ({"kind": "awe", "block": 3}, r"folds \(5\) is more than block \(3\)"),
        ({"kind": "block-ensemble", "warm_up": 5000}, "is more than max_rows"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(table, message):
    with pytest.raises(InputError, match=message):
        parse_learner(table)


def test_a_new_version_of_the_base_makes_new_runs(monkeypatch):
    settings = parse_learner({"kind": "dae"})
    before = settings.identity()
    monkeypatch.setattr(type(settings.base), "algorithm_version", 99)
    assert settings.identity() != before


def test_the_docstring():
    assert doctest.testmod(ensemble) == (0, 1)
