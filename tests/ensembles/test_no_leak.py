"""The learners that run ahead of their detector must not profit from it, even at an alarm."""

import numpy as np
import pytest

from tests.learners.made_up import drifting
from tests.peers.running import built, predictions, schema_of

LEVELS = [None, 3, None, 4]
ROWS = 600
EAGER = {"kind": "lfr", "warning_level": 0.3, "drift_level": 0.09}
SEEDED = {
    "dae": {"kind": "dae", "detector": EAGER},
    "dae at drift": {"kind": "dae", "detector": EAGER, "training": "at-drift", "base": "knn"},
    "dae of forests": {"kind": "dae", "detector": EAGER, "base": {"kind": "arf", "trees": 2}},
    "oza-adwin": {"kind": "oza-adwin", "drift_delta": 0.5},
    "window-forest": {"kind": "window-forest", "window": 40, "trees": 5, "threshold": 0.7},
}
TABLES = SEEDED | {
    "lfr": {**EAGER, "min_replay": 20, "on_improvement": "reset"},
    "ocdd": {"kind": "ocdd", "window": 30, "boundary": "svm"},
}


def run(table, features, labels, step=ROWS, seed=1):
    learner = built(table, schema_of(LEVELS, 3), seed)
    return predictions(learner, features, labels, step=step), learner.events()["index"]


@pytest.mark.parametrize("name", TABLES)
def test_neither_later_rows_nor_its_own_label_change_a_prediction(name):
    features, labels = drifting(LEVELS, 3, ROWS, missing=0.05)
    expected, alarms = run(TABLES[name], features, labels)
    np.testing.assert_array_equal(run(TABLES[name], features, labels, step=1)[0], expected)
    assert len(alarms) > 0
    for row in alarms[:3]:
        other = np.concatenate([labels[:row], (labels[row:] + 1) % 3])
        predicted, _ = run(TABLES[name], features, other)
        np.testing.assert_array_equal(predicted[: row + 1], expected[: row + 1])


@pytest.mark.parametrize("name", SEEDED)
def test_another_seed_gives_other_predictions(name):
    stream = drifting(LEVELS, 3, ROWS)
    assert not np.array_equal(*(run(SEEDED[name], *stream, seed=seed)[0] for seed in (1, 2)))
