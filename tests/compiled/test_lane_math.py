import numba
import numpy as np
import pytest
from scipy.stats import norm

from rhosweep.compiled import lane_math
from rhosweep.compiled.lanes import lane_numbers, load_floats, store

eight_lanes = lane_numbers(8)


@pytest.mark.parametrize(
    ("ours", "exact", "inputs"),
    [
        (lane_math.log2, np.log2, np.geomspace(1e-3, 1e3, 8000)),
        (lane_math.exp2, np.exp2, np.linspace(-100, 0, 8000)),
        (lane_math.normal_cdf, norm.cdf, np.linspace(-20, 20, 8000)),
    ],
)
def test_agrees_with_float64(ours, exact, inputs):
    @numba.njit
    def apply(start, count):
        for address in range(start, start + 4 * count, 32):
            store(address, ours(load_floats(address, eight_lanes())))

    values = inputs.astype(np.float32)
    expected = exact(values.astype(np.float64))
    apply(values.ctypes.data, len(values))
    assert np.abs(values - expected).max() < 3e-6
