import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rhosweep.learners.forest import adwin, layout
from rhosweep.learners.forest.layout import detector_at
from tests.learners import twin


@numba.njit
def _feed(address, inputs, delta):
    return adwin.error_rose(detector_at(address), inputs, delta)


def alarms_and_width(errors, delta=0.002):
    """Inputs after the last multiple of 32 are left out."""
    detector = np.zeros(1, layout.DETECTOR)
    words = np.packbits(np.array(errors[: len(errors) // 32 * 32], bool), bitorder="little")
    rose = [_feed(detector.ctypes.data, int(word), delta) for word in words.view("<u4")]
    return (32 * np.flatnonzero(rose) + 31).tolist(), int(detector["width"][0])


def test_a_rise_is_noticed_at_once_and_the_alarm_clears():
    alarms, width = alarms_and_width([0] * 500 + [1] * 500)
    assert 500 <= alarms[0] < 532
    # The forest renews a detector after its alarm.
    assert alarms_and_width([1] * (999 - alarms[0]))[0] == []
    assert alarms[-1] < 700
    assert width < 520


def test_a_fall_shrinks_the_window_silently():
    alarms, width = alarms_and_width([1] * 500 + [0] * 500)
    assert alarms == []
    assert width < 520


@pytest.mark.parametrize("rate", [0.01, 0.3])
def test_a_steady_error_seldom_alarms(rate):
    errors = np.random.default_rng(1).random(200_000) < rate
    assert len(alarms_and_width(errors)[0]) <= 2


@given(st.lists(st.floats(0, 1), min_size=1, max_size=4), st.integers(0, 2**32))
def test_alarms_and_window_equal_the_twins(rates, seed):
    errors = np.random.default_rng(seed).random(416 * len(rates)) < np.repeat(rates, 416)
    slow = twin.Adwin(0.01)
    alarms = [index for index, error in enumerate(errors.tolist()) if slow.error_rose(error)]
    assert alarms_and_width(errors, 0.01) == (alarms, sum(size for size, _ in slow.buckets))
