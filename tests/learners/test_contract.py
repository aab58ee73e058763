"""What every kind of learner promises."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

from rhosweep.errors import InputError
from rhosweep.learners.learner import EVENT, EventKind, Predictor
from rhosweep.learners.registry import KINDS, parse_learner
from tests.learners.made_up import drifting
from tests.peers.running import MOA, built, predictions, require_moa, schema_of

LEVELS = [None, 3, None, 4]
ROWS = 1200
TABLES = {
    **{kind: {"kind": kind} for kind in KINDS},
    "moa-arf": MOA,
    "awe": {"kind": "awe", "block": 60},
    "block-ensemble": {"kind": "block-ensemble", "trees": 3, "warm_up": 130, "block": 270},
    "river-arf in Python": {"kind": "river-arf", "tree_engine": "python", "trees": 2},
    "river's tree": {"kind": "river:tree.HoeffdingTreeClassifier", "grace_period": 50},
    "river's nested": {
        "kind": "river:ensemble.BaggingClassifier",
        "n_models": 2,
        "nominal": "codes",
        "model": {"kind": "river:naive_bayes.GaussianNB"},
    },
    "own class": {"kind": "rhosweep:AdaptiveRandomForest"},
}


@pytest.fixture(params=TABLES)
def table(request):
    if request.param == "moa-arf":
        require_moa()
    return TABLES[request.param]


def stream(classes=2, **options):
    return schema_of(LEVELS, classes), *drifting(LEVELS, classes, ROWS, **options)


@pytest.mark.parametrize(("classes", "missing"), [(2, 0), (3, 0), (2, 0.05)])
def test_it_learns_and_answers_with_class_indices(table, classes, missing):
    schema, features, labels = stream(classes, missing=missing, noise=0)
    predicted = predictions(built(table, schema), features, labels)
    assert predicted.dtype == np.int32
    assert predicted.shape == labels.shape
    assert set(predicted) <= set(range(classes))
    if table["kind"] in ("majority", "no-change"):
        return  # They are the mark to beat. test_baselines.py holds them to their definitions.
    settled = slice(ROWS // 4, ROWS // 2)
    majority = np.bincount(labels[settled]).max() / len(labels[settled])
    assert np.mean(predicted[settled] == labels[settled]) > majority + 0.1


def test_a_prediction_knows_nothing_of_its_own_label_or_later_ones(table):
    schema, features, labels = stream()
    for changed in (0, 3, 100):
        other = np.concatenate([labels[:changed], 1 - labels[changed:]])
        both = [predictions(built(table, schema), features[:150], y[:150]) for y in (labels, other)]
        np.testing.assert_array_equal(*(predicted[: changed + 1] for predicted in both))
        assert not np.array_equal(*both)


def test_it_is_no_better_than_chance_on_random_labels(table):
    schema, features, _ = stream()
    labels = np.random.default_rng(2).integers(2, size=ROWS, dtype=np.int32)
    accuracy = np.mean(predictions(built(table, schema), features, labels) == labels)
    assert accuracy < 0.5 + 3.5 * np.sqrt(0.25 / ROWS)


def test_probabilities_foretell_the_next_prediction(table):
    schema, features, labels = stream(classes=3, missing=0.05)
    if not isinstance(learner := built(table, schema), Predictor):
        return
    predictions(learner, features[:395], labels[:395])
    for row in (slice(at, at + 1) for at in range(395, 425)):
        (shares,) = learner.predict_proba(features[row])
        assert shares.sum() == pytest.approx(1)
        assert shares[predictions(learner, features[row], labels[row])] == shares.max()


def test_chunks_and_saving_change_nothing(table):
    schema, features, labels = stream()
    whole, broken = built(table, schema), built(table, schema)
    expected = predictions(whole, features, labels, step=ROWS)
    first = predictions(broken, features[:650], labels[:650], step=7)
    resumed = pickle.loads(pickle.dumps(broken))
    rest = predictions(resumed, features[650:], labels[650:], step=100)
    np.testing.assert_array_equal(np.concatenate([first, rest]), expected)
    np.testing.assert_array_equal(resumed.events(), whole.events())


WIDENED = {
    **{kind: {"kind": kind} for kind in ("naive-bayes", "knn", "aee", "oza-adwin", "majority")},
    "tree": {"kind": "hoeffding-tree", "grace_period": 20, "split_delta": 0.1},
    "counts": {"kind": "naive-bayes", "likelihood": "multinomial"},
    "dae": {"kind": "dae", "detector": "ddm"},
    "adwin": {"kind": "adwin"},
    "blocks": TABLES["block-ensemble"] | {"missing": "leave"},
}


def widened_and_whole(table, levels, known):
    """Predictions, and labels, of a stream whose last features and third class come late."""
    features, labels = drifting(levels, 3, 2 * ROWS, missing=0.02, noise=0)
    features, labels, late = np.abs(features[:ROWS]), labels[:ROWS], 500
    features[:late, known:], labels[:late] = np.nan, np.minimum(labels[:late], 1)
    grown, whole = built(table, schema_of(levels[:known])), built(table, schema_of(levels, 3))
    predictions(grown, features[:late, :known], labels[:late])
    grown = pickle.loads(pickle.dumps(grown))
    grown.widen(schema_of(levels, 3))
    after = predictions(grown, features[late:], labels[late:])
    return after, predictions(whole, features, labels)[late:], labels[late:]


@pytest.mark.parametrize(("name", "known"), [("tree", 1), *((name, 7) for name in WIDENED)])
def test_a_widened_learner_is_one_that_always_had_room(name, known):
    levels = [None, 3, 40, None, 4, None, 2, None, None, 5, 50, None]
    np.testing.assert_array_equal(*widened_and_whole(WIDENED[name], levels, known)[:2])


def test_a_widened_tree_keeps_to_its_memory_limit():
    table = {"kind": "hoeffding-tree", "grace_period": 20, "tree_memory_mib": 0.01}
    features, labels = drifting([None] * 40, noise=0)
    tree = built(table | {"tie_threshold": 1}, schema_of([None]))
    predictions(tree, features[:500, :1], labels[:500])
    tree.widen(schema_of([None] * 40, 3))
    assert (
        np.mean(predictions(tree, features[500:1000], labels[500:1000]) == labels[500:1000]) > 0.6
    )
    sizes = tree.forest.members.table["trees"]
    assert np.all(sizes["node_capacity"] + sizes["record_capacity"] <= 0.01 * 2**20)


def test_predicting_changes_no_tree_that_was_widened_at_its_memory_limit():
    table = {"kind": "hoeffding-tree", "grace_period": 20, "tree_memory_mib": 0.01}
    features, labels = drifting([None] * 40, noise=0)
    asked, left_alone = (built(table | {"tie_threshold": 1}, schema_of([None])) for _ in "ab")
    for tree in (asked, left_alone):
        predictions(tree, features[:500, :1], labels[:500])
        tree.widen(schema_of([None] * 40))
    asked.predict_proba(features[:1])
    assert asked.counters() == left_alone.counters()


@pytest.mark.parametrize("kind", ["dae", "awe", "lfr", "ocdd", "window-forest"])
def test_a_widened_learner_learns_what_is_new(kind):
    grown, whole, labels = widened_and_whole({"kind": kind}, [None, 3, 4], 2)
    assert np.mean(grown == labels) > np.mean(whole == labels) - 0.05
    assert 2 in grown


def test_events_and_counters_have_the_stored_form(table):
    schema, features, labels = stream()
    learner = built(table, schema)
    assert len(learner.events()) == 0
    predictions(learner, features, labels)
    events = learner.events()
    assert events.dtype == EVENT
    assert np.all(np.diff(events["index"]) >= 0)
    assert set(events["index"]) <= set(range(ROWS))
    assert set(events["kind"]) <= set(EventKind)
    assert all(isinstance(count, int) and count >= 0 for count in learner.counters().values())
    assert learner.counters()["model_bytes"] > 0


def test_dumped_settings_parse_to_the_same(table):
    settings = parse_learner(table)
    again = parse_learner(json.loads(settings.model_dump_json(by_alias=True)))
    assert json.dumps(again.identity()) == json.dumps(settings.identity())
    assert again.engine() == settings.engine() != ""


def test_a_misspelt_key_is_refused(table):
    with pytest.raises(InputError, match="unknown key 'grace_perod'"):
        built({**table, "grace_perod": 5}, schema_of(LEVELS))


@pytest.mark.parametrize("kind", ["arf", "moa-arf", "river-arf"])
def test_forests_follow_their_seed_and_replace_trees_after_a_drift(kind):
    if kind == "moa-arf":
        require_moa()
    features, labels = drifting(LEVELS, rows=4000, noise=0)
    learners = [built(TABLES[kind], schema_of(LEVELS), seed) for seed in (1, 2)]
    assert not np.array_equal(*(predictions(one, features, labels) for one in learners))
    events = learners[0].events()
    after = events[(events["index"] >= 2000) & (events["index"] < 2300)]
    assert len(set(after["member"][after["kind"] == EventKind.REPLACEMENT])) >= 8


def test_naming_the_kinds_imports_nothing_heavy():
    code = (
        "import sys; from rhosweep.learners.registry import KINDS, settings_class;"
        "[settings_class(kind) for kind in KINDS];"
        "print(*{'numba', 'river', 'jpype', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
