"""The loop of Linear Four Rates."""

from typing import Any

import numpy as np
from numba import from_dtype, types
from numpy.typing import NDArray

from rhosweep.compiled.jit import entry_point, inlined

RATE = np.dtype(
    [("recent", np.float64), ("hits", np.int64), ("cases", np.int64), ("standing", np.int64)]
)
"""The paper's R, the numerator and denominator of its P, and where R stands to its bounds."""
WARNING, DRIFT = 1, 2
"""A standing is 0 inside the bounds, one of these above them, and minus that below them."""
PRIOR_HITS, PRIOR_CASES = 1, 2
CLOCK = np.dtype([("silent_for", np.int64), ("warned_for", np.int64)])
NO_DRIFT = -1

_TNR, _TPR, _NPV, _PPV = range(4)
MIRRORED = [_TPR, _TNR, _PPV, _NPV]
_GIVEN = types.Array(types.int32, 1, "C", readonly=True)


@inlined
def _depth(bounds: NDArray[np.float64], updates: int, cell: int, recent: float) -> int:
    if recent < bounds[1, updates, cell]:
        return DRIFT
    return WARNING if recent < bounds[0, updates, cell] else 0


@inlined
def _update(rate: Any, hit: bool, decay: float, bounds: NDArray[np.float64]) -> None:
    rate.recent = decay * rate.recent + (1 - decay) * hit
    rate.hits += hit
    rate.cases += 1
    updates, cells = min(rate.cases - PRIOR_CASES, bounds.shape[1] - 1), bounds.shape[2] - 1
    below = _depth(bounds, updates, int(cells * rate.hits / rate.cases), rate.recent)
    # The upper bound of hits is the lower bound of misses.
    misses = rate.cases - rate.hits
    above = _depth(bounds, updates, int(cells * misses / rate.cases), 1 - rate.recent)
    rate.standing = above - below


@entry_point(
    from_dtype(RATE)[:, ::1],
    from_dtype(CLOCK)[::1],
    types.float64,
    types.float64[:, :, ::1],
    _GIVEN,
    _GIVEN,
)
def first_drift(
    rates: NDArray[np.void],
    clocks: NDArray[np.void],
    decay: float,
    bounds: NDArray[np.float64],
    labels: NDArray[np.int32],
    predictions: NDArray[np.int32],
) -> int:
    """Update each class's four `rates` until one drifts. Return that row, or NO_DRIFT.

    `bounds` has the lower bounds at the warning level, and then those at the drift level.
    """
    clock: Any = clocks[0]
    for row in range(len(labels)):
        furthest = 0
        for label in range(len(rates)):
            actual, predicted = labels[row] == label, predictions[row] == label
            _update(rates[label, _TPR if actual else _TNR], actual == predicted, decay, bounds)
            _update(rates[label, _PPV if predicted else _NPV], actual == predicted, decay, bounds)
            for which in range(4):
                furthest = max(furthest, abs(rates[label, which]["standing"]))
        if clock.silent_for:
            clock.silent_for -= 1
            continue
        clock.warned_for = clock.warned_for + 1 if furthest else 0
        if furthest == DRIFT:
            return row
    return NO_DRIFT
