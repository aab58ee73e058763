import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rhosweep import detection_scores
from rhosweep.analysis.stats.detection import match_alarms
from rhosweep.learners.detectors.detector import alarm_events


def drifts_at(*places):
    return [{"position": position, "width": width} for position, width in places]


@pytest.mark.parametrize(
    ("alarms", "drifts", "expected"),
    [
        ([], [(5000, 0)], ([], 1, 0)),
        ([4999, 5000, 5001], [(5000, 0)], ([0], 0, 2)),
        ([6000], [(5000, 0)], ([1000], 0, 0)),
        ([6001], [(5000, 0)], ([], 1, 1)),
        ([4400, 4600, 5500, 5501], [(5000, 500)], ([-400], 0, 2)),
        ([5300], [(5000, 0), (5200, 0)], ([100], 1, 0)),
        ([4900, 5100], [(5200, 500), (5000, 500)], ([-100, -100], 0, 0)),
    ],
)
def test_alarms_are_matched_as_worked_by_hand(alarms, drifts, expected):
    delays, *counts = match_alarms(np.array(alarms, int), drifts_at(*drifts), 10_000)
    assert (delays.tolist(), *counts) == expected


def test_a_long_stream_allows_more_time_unless_told_otherwise():
    arguments = np.array([509_000]), drifts_at((500_000, 0)), 1_000_000
    assert match_alarms(*arguments).missed == 0
    assert match_alarms(*arguments, tolerance=8999).missed == 1


@given(
    st.sets(st.integers(0, 9999)),
    st.lists(st.tuples(st.integers(1, 9999), st.integers(0, 3000)), max_size=6),
)
def test_no_alarm_counts_twice(alarms, drifts):
    found = match_alarms(np.array(sorted(alarms), int), drifts_at(*drifts), 10_000)
    assert len(found.delays) + found.missed == len(drifts)
    assert 0 <= found.false_alarms <= len(alarms) - len(found.delays)


def test_scores_pool_the_seeds_of_learners_that_have_a_detector():
    known = json.dumps(drifts_at((2000, 0), (6000, 0)))
    runs = pd.DataFrame(
        [
            ("keen", "known", 3, alarm_events([100, 2010, 6030]), known),
            ("keen", "known", 1, alarm_events([2050]), known),
            ("keen", "real", 1, alarm_events([5]), "[]"),
            ("silent", "known", 0, alarm_events([]), known),
            ("forest", "known", np.nan, alarm_events([]), known),
        ],
        columns=["learner", "stream", "alarms", "events", "drifts"],
    ).assign(instances=10_000, **{"lambda": np.nan})
    scores = detection_scores(runs).set_index("learner").loc[:, "seeds":]
    assert list(scores.index) == ["keen", "silent"]
    expected = [[2, 2, 30, 0.5, 0.5, 75, 75], [1, 2, np.nan, 2, 0, np.nan, 0]]
    np.testing.assert_array_equal(scores, expected)
