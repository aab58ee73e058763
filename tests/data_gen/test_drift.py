import numpy as np
import pytest

from rhosweep.data_gen.stream import Drift
from tests.data_gen.building import rows_of, stream_of, tagged_drift

TAG, COUNT = 0, 1
both_mixers = pytest.mark.parametrize("like_moa", [False, True])


@pytest.mark.parametrize(
    ("entry", "instances", "drifts"),
    [
        ("SEA", 1_000_000, [(250_000, 50_000), (500_000, 50_000), (750_000, 50_000)]),
        ("SEA", 20_000, [(5_000, 1_000), (10_000, 1_000), (15_000, 1_000)]),
        ("AGR", 20_000, [(5_000, 50), (10_000, 50), (15_000, 50)]),
        ("HYPER", 20_000, []),
        (tagged_drift(2), 90, [(45, 0)]),
        (tagged_drift(2, positions=0.1, width=4), 90, [(9, 4)]),
        (tagged_drift(2, positions=[30, 80, 100], width=[0, 0.1, 3]), 90, [(30, 0), (80, 9)]),
    ],
)
def test_a_stream_knows_its_drifts(entry, instances, drifts):
    assert stream_of(entry, instances).drifts == tuple(Drift(*drift) for drift in drifts)


@both_mixers
def test_abrupt_concepts_recur_exactly_at_their_positions_and_go_on_where_they_left(like_moa):
    entry = tagged_drift(3, cycles=2, like_moa=like_moa)
    rows = rows_of(entry, 60)
    assert rows[:, TAG].tolist() == np.repeat([0, 1, 2, 0, 1, 2], 10).tolist()
    assert rows[rows[:, TAG] == 1, COUNT].tolist() == list(range(20))
    assert [drift.position for drift in stream_of(entry, 60).drifts] == [10, 20, 30, 40, 50]


@both_mixers
def test_gradual_drifts_follow_the_sigmoid_around_their_positions(like_moa):
    tags = rows_of(tagged_drift(3, width=20_000, like_moa=like_moa), 300_000)[:, TAG]
    row = np.arange(300_000)
    for tag, centre in [(1, 100_000), (2, 200_000)]:
        expected = 1 / (1 + np.exp(-4 * (row - centre) / 20_000))
        assert np.abs(((tags >= tag) - expected).reshape(-1, 5_000).mean(axis=1)).max() < 0.025


@both_mixers
def test_a_late_narrow_drift_does_not_overflow(like_moa):
    with np.errstate(all="raise"):
        rows = rows_of(tagged_drift(2, positions=250_000, width=50, like_moa=like_moa), 500_000)
    assert not rows[:249_500, TAG].any()
    assert rows[250_500:, TAG].all()
    assert 0.2 < rows[249_975:250_025, TAG].mean() < 0.8


@pytest.mark.parametrize(("parameters", "distinct"), [({}, 2_000), ({"like_moa": True}, 1_000)])
def test_the_parts_of_a_users_drift_repeat_no_rows(parameters, distinct):
    concepts = [{"kind": "sea", "function": 1}, {"kind": "sea", "function": 2}]
    rows = rows_of({"kind": "drift", "concepts": concepts, **parameters}, 2_000)
    assert len(np.unique(rows[:, :-1], axis=0)) == distinct
