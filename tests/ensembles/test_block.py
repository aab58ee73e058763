import doctest
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jensenshannon
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import mutual_info_score

from rhosweep.learners.ensembles.block import attribution, committee, ensemble
from rhosweep.learners.ensembles.block.monitor import BlockMonitor
from rhosweep.learners.ensembles.block.preparation import Imputer
from rhosweep.learners.learner import EventKind
from tests.learners.made_up import drifting
from tests.peers.running import built, predictions, schema_of

LEVELS = [None, 3, None]
SMALL = {"kind": "block-ensemble", "trees": 3}


@pytest.fixture
def training_sets(monkeypatch):
    """What each committee was fitted on. Its five members predict the first feature's sign."""
    sets = []

    class Recorded:
        def __init__(self, features, labels, *_):
            sets.append(features.copy())

        def shares(self, features, classes):
            return np.tile(np.eye(2)[(features[:, 0] > 0).astype(int)], (5, 1, 1))

    monkeypatch.setattr(ensemble, "Committee", Recorded)
    return sets


@pytest.mark.parametrize(
    ("retraining", "spans"),
    [
        ("never", [(0, 30)]),
        ("latest", [(0, 30), (30, 50), (50, 70), (70, 90)]),
        ("cumulative", [(0, 30), (0, 50), (10, 70), (30, 90)]),
    ],
)
def test_each_retraining_mode_fits_on_its_rows(training_sets, retraining, spans):
    table = SMALL | {"warm_up": 30, "block": 20, "max_rows": 60, "retraining": retraining}
    rows = np.arange(95.0)[:, None]
    predictions(built(table, schema_of([None])), rows, np.zeros(95, np.int32), step=13)
    assert [one[:, 0].tolist() for one in training_sets] == [list(range(*s)) for s in spans]


@pytest.mark.parametrize(
    ("missing", "last_rows", "prediction"),
    [
        ("leave", [[np.nan, np.nan], [8, 2]], 0),
        ("drop", [[8, 2]], 0),
        ("impute", [[4, 2], [8, 2]], 1),
    ],
)
def test_each_treatment_of_missing_values(training_sets, missing, last_rows, prediction):
    rows = np.array([[1, 0], [3, 2], [np.nan, np.nan], [8, 2]])
    table = SMALL | {"warm_up": 2, "block": 2, "missing": missing, "retraining": "latest"}
    predicted = predictions(built(table, schema_of([None, 3])), rows, np.zeros(4, np.int32))
    np.testing.assert_array_equal(training_sets[-1], last_rows)
    assert predicted[2] == prediction


@given(st.integers(0, 2**32), st.integers(1, 40))
def test_imputed_values_are_the_mean_and_a_mode_of_all_observed(seed, step):
    features, _ = drifting([None, 5], rows=60, seed=seed, missing=0.3)
    imputer = Imputer()
    imputer.widen(np.array([False, True]))
    for start in range(0, 60, step):
        imputer.observe(features[start : start + step])
    mean, mode = imputer.filled(np.full((1, 2), np.nan))[0]
    assert mean == pytest.approx(np.nanmean(features[:, 0]))
    assert np.sum(features[:, 1] == mode) == max(np.sum(features[:, 1] == n) for n in range(5))


@pytest.mark.parametrize("mode", ["block", "online"])
def test_members_weigh_what_they_got_right_lately(monkeypatch, mode):
    random = np.random.default_rng(1)
    labels, shares = (
        random.integers(3, size=200, dtype=np.int32),
        random.dirichlet([1] * 3, (5, 200)),
    )
    monkeypatch.setattr(committee.Committee, "__init__", lambda *_: None)
    monkeypatch.setattr(
        committee.Committee, "shares", lambda _, f, n: shares[:, f[:, 0].astype(int)]
    )
    table = SMALL | {"warm_up": 10, "block": 20, "weight_window": 15, "mode": mode}
    learner = built(table, schema_of([None], 3))
    predicted = predictions(learner, np.arange(200.0)[:, None], labels, step=7)
    right = shares.argmax(axis=2) == labels
    for t in range(10, 200):
        known = t if mode == "online" else t - (t - 10) % 20
        weights = right[:, max(10, known - 15) : known].sum(axis=1)
        assert predicted[t] == np.argmax((weights if weights.any() else np.ones(5)) @ shares[:, t])
    expected = [*100 * right[:, 10:].mean(axis=1), 100 * np.mean(predicted[10:] == labels[10:])]
    assert list(learner.findings()["accuracy"].values()) == pytest.approx(expected)


def alarms(block_errors, sliding=False):
    monitor = BlockMonitor(10, 3, sliding)
    found = (monitor.watch(np.full(10, error)) for error in block_errors)
    return [(10 * block + one[0], one[1]) for block, one in enumerate(found) if one]


def test_a_drift_is_three_deviations_and_its_pace_is_told_by_the_block_before():
    calm = [0.1, 0.12] * 15  # The deviation is 0.0102.
    assert alarms([*calm, 0.139]) == []
    assert alarms([*calm, 0.142]) == [(309, EventKind.SUDDEN)]
    assert alarms([*calm, 0.138, 0.16]) == [(319, EventKind.GRADUAL)]
    assert alarms([*calm, 0.2], sliding=True) == [(302, EventKind.SUDDEN)]
    assert alarms([*calm[:4], 0.9]) == []
    assert alarms([*calm, 0.5, *calm[:4], 0.9]) == [(309, EventKind.SUDDEN)]


def test_the_table_names_the_attribute_that_went_missing_at_a_drift():
    features, labels = drifting(LEVELS, rows=6000, noise=0.05)
    features, labels = features[:2100], labels[:2100]
    features[1500:1580, 2] = np.nan
    learner = built(SMALL | {"warm_up": 400, "retraining": "never"}, schema_of(LEVELS))
    right = predictions(learner, features, labels) == labels
    (drift,) = json.loads(json.dumps(learner.findings()))["drifts"]
    assert (drift["index"], drift["pace"]) == (1599, "sudden")
    assert learner.events().tolist() == [(1599, EventKind.ALARM, 0), (1599, EventKind.SUDDEN, 0)]
    first = drift["attributes"][0]
    assert (first["name"], first["missing"]) == ("f2", [0, 0, 80, 0, None])
    blocks = [right[start : start + 100].sum() for start in (500, 1000, 1500, 2000)]
    assert drift["accuracy"] == [*blocks, None]


@given(st.integers(0, 2**32))
def test_gain_and_divergence_are_scikit_learns_and_scipys(seed):
    bins, others, labels = np.random.default_rng(seed).integers([[11], [4], [3]], size=(3, 50))
    gain = mutual_info_score(bins, labels) / np.log(2)
    assert attribution.information_gain(bins, labels) == pytest.approx(gain)
    distance = jensenshannon(*(np.bincount(one, minlength=11) for one in (bins, others)), base=2)
    assert attribution.divergence(bins, others) == pytest.approx(distance**2)


def test_the_forests_short_cut_predicts_as_scikit_learn_does():
    features, labels = drifting(LEVELS, 3, 200, missing=0.1)
    forest = committee._Forest(5, random_state=1).fit(features[:100], labels[:100])
    expected = RandomForestClassifier.predict_proba(forest, features[100:])
    np.testing.assert_allclose(forest.predict_proba(features[100:]), expected)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("missing", ["impute", "leave", "drop"])
def test_awkward_columns_and_a_late_class_do_no_harm(missing):
    features, labels = drifting([None, None, None, 3], 3, 800, noise=0)
    features, labels = features[:400], labels[:400]
    features[:, 0] *= 1e200
    features[:, 1], features[::9, 2], features[1::9, 2] = 7, np.inf, np.nan
    labels[:100] = 2
    table = SMALL | {"missing": missing, "retraining": "latest"}
    predicted = predictions(built(table, schema_of([None, None, None, 3], 3)), features, labels)
    assert set(predicted[100:200]) == {2}
    assert np.mean(predicted[200:] == labels[200:]) > 0.7


def test_the_docstring():
    assert doctest.testmod(attribution) == (0, 1)
