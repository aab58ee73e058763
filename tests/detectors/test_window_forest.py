import numpy as np
import pytest
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier

from rhosweep.learners.detectors.kernels.batch_forest import held_out_shares
from rhosweep.learners.detectors.window_forest import SCORES
from tests.detectors.running import alarms, detector_for
from tests.learners.made_up import drifting

LEVELS = [None, 3, None, 4]


@pytest.mark.parametrize(
    ("levels", "classes", "depth", "leaf"),
    [(LEVELS, 2, 10, 5), ([None] * 9, 3, 10, 1), ([None] * 9, 4, 2, 20)],
)
def test_the_forest_gives_scikit_learns_probabilities(levels, classes, depth, leaf):
    features, labels = (part[:250] for part in drifting(levels, classes, 500))
    ours = held_out_shares(features, labels[:175], 5000, depth, leaf, seed=1)
    peer = RandomForestClassifier(400, max_depth=depth, min_samples_leaf=leaf, random_state=1)
    theirs = peer.fit(features[:175], labels[:175]).predict_proba(features[175:])
    # The mean of 400 trees' shares is itself off by up to 0.5 / √400.
    assert np.sqrt(np.mean((ours - theirs) ** 2)) < 0.025
    np.testing.assert_allclose(ours.sum(axis=1), 1)


@pytest.mark.parametrize("low", [np.nan, -np.inf, -1.7e308, np.nextafter(1, 0)])
def test_it_splits_off_missing_extreme_and_neighbouring_values(low):
    labels = np.arange(100) % 2
    features = np.column_stack([np.where(labels, 1, low), np.zeros((100, 3))])
    np.testing.assert_array_equal(
        held_out_shares(features, labels[:70], 9, 5, 5, 1)[:, 1], labels[70:]
    )


@pytest.mark.parametrize("classes", [2, 4])
def test_the_scores_are_scikit_learns(classes):
    random = np.random.default_rng(1)
    labels, counts = random.integers(classes, size=80), random.integers(1, 4, (80, classes))
    shares = counts / counts.sum(axis=1, keepdims=True)
    expected = {
        "accuracy": metrics.accuracy_score(labels, shares.argmax(axis=1)),
        "f1": metrics.f1_score(labels, shares.argmax(axis=1), average="macro"),
        "auc": metrics.roc_auc_score(np.eye(classes)[labels], shares),
    }
    assert {name: score(labels, shares) for name, score in SCORES.items()} == pytest.approx(
        expected
    )


@pytest.mark.parametrize("score", SCORES)
@pytest.mark.parametrize("half", [1000, 1025, 1050])
def test_it_finds_a_new_rule_within_two_checks(half, score):
    detector = detector_for({"kind": "window-forest", "score": score}, LEVELS)
    (alarm,) = alarms(detector, *drifting(LEVELS, rows=2 * half))
    assert half <= alarm.row < half + 150
    assert alarm.recent == 75


@pytest.mark.parametrize("noise", [0, 0.4, 1])
def test_it_is_quiet_on_a_stationary_stream_however_hard(noise):
    features, labels = (part[:15_000] for part in drifting(LEVELS, rows=30_000, noise=noise))
    assert len(alarms(detector_for("window-forest", LEVELS), features, labels)) <= 1


@pytest.mark.parametrize(("removal", "step", "kept"), [("swapped", 70, 30), ("printed", 30, 70)])
def test_a_fixed_threshold_alarms_at_every_check_of_a_hard_stream(removal, step, kept):
    table = {"kind": "window-forest", "window": 100, "threshold": 0.9, "removal": removal}
    found = alarms(detector_for(table, LEVELS), *drifting(LEVELS, rows=500, noise=1))
    assert [alarm[:2] for alarm in found] == [(row, kept) for row in range(99, 500, step)]
