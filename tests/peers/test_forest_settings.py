import numpy as np
import pytest
from river import forest

from rhosweep.errors import InputError
from rhosweep.learners.forest.settings import ForestSettings
from rhosweep.learners.learner import EventKind
from rhosweep.learners.registry import parse_learner
from tests.learners.made_up import drifting
from tests.peers.running import MOA, built, predictions, require_moa, schema_of

LEVELS = [None, 3, None, 4]
OTHER_VALUES = {
    "preset": "2017",
    "trees": 3,
    "lambda_value": 2,
    "subspace": 1,
    "weighted_vote": False,
    "drift_detection": False,
    "background_trees": False,
    "drift_delta": 0.3,
    "warning_delta": 0.4,
    "grace_period": 20,
    "split_delta": 0.2,
    "tie_threshold": 0.3,
    "min_branch_share": 0.2,
    "thresholds": 3,
    "nominal_splits": "binary",
    "missing_at_split": "busiest",
    "leaf_prediction": "majority",
    "max_depth": 1,
    "tree_memory_mib": 1,
}


@pytest.mark.parametrize("key", sorted(ForestSettings.model_fields.keys() - {"kind"}))
@pytest.mark.parametrize("peer", [MOA, {"kind": "river-arf", "tree_engine": "python"}], ids=str)
def test_no_parameter_of_our_forest_is_silently_ignored(peer, key):
    if peer is MOA:
        require_moa()

    def configuration(table):
        settings = parse_learner(table)
        if peer is MOA:
            built(table, schema_of(LEVELS))  # MOA must accept it.
            return settings.options(len(LEVELS))
        return (
            settings.model(schema_of(LEVELS), 1)._get_params()
            | {"splitter": None}
            | {"thresholds": settings.model(schema_of(LEVELS), 1).splitter.n_splits}
        )

    if key in parse_learner(peer).lacks:
        with pytest.raises(InputError, match=f"{key}: .* cannot set this"):
            parse_learner(peer | {key: OTHER_VALUES[key]})
    else:
        assert configuration(peer | {key: OTHER_VALUES[key]}) != configuration(peer)


def test_river_arf_is_rivers_forest_with_its_events_dated():
    features, labels = drifting(LEVELS, rows=3000)
    learner = built({"kind": "river-arf", "subspace": "sqrt"}, schema_of(LEVELS), seed=7)
    predicted = predictions(learner, features, labels, step=333)

    model, expected, replaced = forest.ARFClassifier(seed=7), [], []
    for index, (row, label) in enumerate(zip(features.tolist(), labels.tolist(), strict=True)):
        x = {f"f{place}": value for place, value in enumerate(row)}
        expected.append(model.predict_one(x) or 0)
        model.learn_one(x, bool(label))
        replaced += [index] * (model.n_drifts_detected() - len(replaced))
    np.testing.assert_array_equal(predicted, expected)
    events = learner.events()
    assert events["index"][events["kind"] == EventKind.REPLACEMENT].tolist() == replaced != []
    assert np.sum(events["kind"] == EventKind.WARNING) == model.n_warnings_detected()


@pytest.mark.parametrize("levels", [[None, None], [None, 3]])
@pytest.mark.parametrize(("engine", "other"), [("rust", "python"), ("python", "rust")])
def test_the_named_engine_is_the_one_that_ran(levels, engine, other):
    table = {"kind": "river-arf", "tree_engine": engine, "trees": 3}
    learner = built(table, schema_of(levels))
    predictions(learner, *drifting(levels, rows=200, missing=0.4))
    assert f"{engine} trees" in parse_learner(table).engine().lower()
    assert learner.counters()[f"{engine}_trees"] >= 3
    assert learner.counters()[f"{other}_trees"] == 0
