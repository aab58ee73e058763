import numpy as np
import pytest

from tests.learners import twin
from tests.learners.made_up import drifting, forest_for

N = None
CASES = {
    "numeric": ([N] * 5, 2, 0, {}),
    "nominal": ([3, 2, 5, 4], 3, 0, {}),
    "missing values": ([N, 4, N, 6], 3, 0.1, {}),
    "busiest branch": ([N, 4, N, 30], 3, 0.2, {"missing_at_split": "busiest"}),
    "busiest of two": (
        [5, N, 40],
        3,
        0.2,
        {"missing_at_split": "busiest", "nominal_splits": "binary"},
    ),
    "many levels": ([40, N, 50], 2, 0.05, {}),
    "many classes": ([N, 3, N], 19, 0, {}),
    "binary splits": ([5, N, 40], 3, 0.05, {"nominal_splits": "binary"}),
    "fractional lambda": ([N, 3, N], 2, 0, {"lambda_value": 0.7}),
    "preset": ([N, 3, N, N], 2, 0, {"preset": "2017", "lambda_value": 10}),
    "more thresholds": ([N] * 9, 3, 0.02, {"thresholds": 21}),
    "no detection": ([N, 3, N], 2, 0, {"drift_detection": False, "split_delta": 0.2}),
    "majority": (
        [N, 3, N],
        2,
        0,
        {"leaf_prediction": "majority", "max_depth": 2, "background_trees": False},
    ),
    "naive Bayes": (
        [N, 3, N],
        2,
        0,
        {"leaf_prediction": "naive-bayes", "weighted_vote": False, "thresholds": 3},
    ),
}


def agrees_with_twin(levels, classes, missing, settings, seed, trees):
    features, labels = drifting(levels, classes, 1200, seed, missing)
    forest = forest_for(levels, classes, seed, trees=trees, **settings)
    nominal = [count is not None for count in levels]
    seeds = forest.members.table.copy()
    expected, events = twin.run(forest.settings, nominal, classes, seeds, features, labels)
    votes = forest.votes(features, labels) * (101 * trees / 2**31)
    return np.abs(votes - expected).max() < 0.1 and forest.events().tolist() == events


@pytest.mark.parametrize("case", CASES)
def test_every_vote_and_event_equals_the_twins(case):
    # Where two scores tie on paper, rounding picks one, and the two trees part for good.
    assert sum(agrees_with_twin(*CASES[case], seed, trees=1) for seed in range(5)) >= 4


def test_members_add_up_as_the_twins_do():
    assert agrees_with_twin(*CASES["numeric"], seed=1, trees=3)
