import json

import numpy as np
import pandas as pd
import pytest

from rhosweep.analysis.stats.recovery import drift_recovery

LENGTH, DRIFT = 200_001, 100_000
SINCE = np.arange(LENGTH) - DRIFT


def dips(chance, drifts=(DRIFT,), seeds=10, seed=0):
    random = np.random.default_rng(seed)
    bits = [np.packbits(random.random(LENGTH) < chance) for _ in range(seeds)]
    known = json.dumps([{"position": at, "width": 50} for at in drifts])
    names = {"stream": "A", "lambda": 1, "instances": LENGTH, "drifts": known}
    return drift_recovery(pd.DataFrame({**names, "accuracy": 0, "cpu_seconds": 0, "correct": bits}))


@pytest.mark.parametrize("after", [0.9, 0.8, 0.97])
def test_a_dip_of_known_depth_and_length(after):
    dip = dips(np.select([SINCE < 0, SINCE < 20_000], [0.9, 0.6], after)).iloc[0]
    assert (dip["before"], dip["after"]) == pytest.approx((90, 100 * after), abs=0.5)
    assert dip["depth"] == pytest.approx(30, abs=1.5)
    assert dip["recovery"] == pytest.approx(20_000, abs=dip["window"] / 2)


def test_a_linear_recovery_is_timed_at_nine_tenths():
    dip = dips(np.where(SINCE < 0, 0.9, np.minimum(0.9, 0.5 + SINCE / 100_000))).iloc[0]
    assert dip["recovery"] == pytest.approx(36_000, rel=0.04)


def test_a_fall_without_a_rise_never_recovers():
    assert dips(np.where(SINCE < 0, 0.9, 0.6))["recovery"].tolist() == [np.inf]


def test_noise_is_not_a_dip():
    found = pd.concat(dips(0.8, seeds=1, seed=seed) for seed in range(40))
    assert not found["clear"].any() and found["recovery"].isna().all()


def test_drifts_without_room_have_no_figures():
    found = dips(0.8, drifts=(10, DRIFT, DRIFT + 20, LENGTH + 5), seeds=1)
    assert len(found) == 4 and found["depth"].isna().all()
    assert dips(0.8, drifts=()).empty
