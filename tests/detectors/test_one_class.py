import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler
from sklearn.svm import OneClassSVM

from tests.detectors.running import alarms, detector_for


def twin(numbers, levels, window=100, share=0.3, nu=0.1):
    """The paper's rule, on scikit-learn's own RBF kernel and one-hot codes."""
    one_hot, first, end = np.eye(3)[levels], 0, window
    while end < len(numbers):
        scaled = StandardScaler().fit(numbers[first:end]).transform(numbers)
        rows = np.column_stack([scaled, one_hot])
        svm = OneClassSVM(nu=nu, gamma=1 / (numbers.shape[1] + 1)).fit(rows[first:end])
        outliers = svm.decision_function(rows) < -1e-3
        for stop in range(end + window, len(rows) + 1):
            if outliers[stop - window : stop].mean() > share:
                yield stop - 1
                first, end = stop - round(window * share), stop
                break
        else:
            return


def test_the_papers_rule_alarms_where_scikit_learn_does():
    random = np.random.default_rng(1)
    numbers = random.normal(size=(2000, 2)) * [1, 50] + (np.arange(2000) // 500 * 2)[:, None]
    levels = random.integers(3, size=2000)
    detector = detector_for({"kind": "ocdd", "boundary": "svm", "refit": "share"}, [None, None, 3])
    found = [alarm.row for alarm in alarms(detector, np.column_stack([numbers, levels]))]
    assert len(found) >= 3
    assert found == list(twin(numbers, levels))
    detector = detector_for({"kind": "ocdd", "boundary": "svm", "refit": "share"}, [None, None, 3])
    assert [
        one.row for one in alarms(detector, np.column_stack([numbers, levels]), step=1)
    ] == found


@pytest.mark.parametrize("width", [2, 10, 50])
def test_it_finds_a_shift_of_the_features_once(width):
    features = np.random.default_rng(width).normal(size=(3000, width))
    features[1500:, : width // 2] += 2.5
    (alarm,) = alarms(detector_for("ocdd", [None] * width), features)
    assert 1500 <= alarm.row < 1600


def test_it_finds_new_levels():
    features = np.random.default_rng(1).integers(3, size=(1000, 3)).astype(float)
    features[500:, 0] += 3
    (alarm,) = alarms(detector_for("ocdd", [6, 3, 3]), features)
    assert 500 <= alarm.row < 600


@pytest.mark.parametrize(
    ("levels", "draw"),
    [
        ([None] * 2, lambda random, shape: random.normal(size=shape)),
        ([None] * 50, lambda random, shape: random.lognormal(size=shape)),
        ([None] * 200, lambda random, shape: random.poisson(0.02, shape)),
        ([None] * 3, lambda random, shape: random.choice([0.1, np.nan, 1e308, np.inf], shape)),
        ([None] * 3, lambda random, shape: np.full(shape, 0.1)),
        ([2] * 24, lambda random, shape: random.integers(2, size=shape)),
        ([2] * 2, lambda random, shape: random.integers(2, size=shape)),
    ],
)
def test_it_is_quiet_on_stationary_features(levels, draw):
    features = draw(np.random.default_rng(1), (10_000, len(levels))).astype(float)
    assert len(alarms(detector_for("ocdd", levels), features)) <= 1
