"""What was known of a user, an item or an aspect before each row."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numba import types
from numpy.typing import NDArray

from rhosweep.compiled.jit import entry_point
from rhosweep.data_gen.case_studies.numbering import NO_ID, Numbering

Floats = NDArray[np.float64]

# The scores of a key's latest time stay open, and count only once a later time comes.
_COUNT, _TOTAL, _LAST, _OPEN_TIME, _OPEN_COUNT, _OPEN_TOTAL = _STATE = range(6)


class Earlier(NamedTuple):
    """Of the scores that a row's key had at strictly earlier times. NaN where there is none."""

    scores: Floats
    """How many."""
    mean: Floats
    last: Floats
    """Their mean at the latest of those times."""


class History:
    """Takes rows in time order, in batches of any size. Memory grows with the keys alone."""

    def __init__(self) -> None:
        self._numbering = Numbering()
        self._state = np.zeros((0, len(_STATE)))

    def before(self, keys: pa.Array, times: Floats, scores: Floats) -> Earlier:
        codes = self._numbering.of(keys)
        self._state.resize((len(self._numbering), len(_STATE)), refcheck=False)
        found = np.full((len(Earlier._fields), len(codes)), np.nan)
        _advance()(self._state, codes, times, scores, found)
        return Earlier(*found)


_Read = types.Array(types.float64, 1, "A", readonly=True)


@entry_point(types.float64[:, ::1], types.int32[::1], _Read, _Read, types.float64[:, ::1])
def _advance(state: Any, codes: Any, times: Any, scores: Any, found: Any) -> None:
    for row in range(len(codes)):
        if codes[row] == NO_ID:
            continue
        own = state[codes[row]]
        if own[_OPEN_COUNT] and times[row] > own[_OPEN_TIME]:
            own[_COUNT] += own[_OPEN_COUNT]
            own[_TOTAL] += own[_OPEN_TOTAL]
            own[_LAST] = own[_OPEN_TOTAL] / own[_OPEN_COUNT]
            own[_OPEN_COUNT] = own[_OPEN_TOTAL] = 0
        found[0, row] = own[_COUNT]
        if own[_COUNT]:
            found[1, row] = own[_TOTAL] / own[_COUNT]
            found[2, row] = own[_LAST]
        if not np.isnan(scores[row]):
            own[_OPEN_TIME] = times[row]
            own[_OPEN_COUNT] += 1
            own[_OPEN_TOTAL] += scores[row]
