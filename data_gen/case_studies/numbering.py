"""Numbers for millions of ids, in about 20 bytes each, since the ids themselves are not kept.

An id is known by a 64-bit hash. Among 50 million, the chance that any two share one is below 1 in
10,000.
"""

from typing import Any

import numpy as np
import pyarrow as pa
from numba import types
from numpy.typing import NDArray

from rhosweep.compiled.jit import entry_point

NO_ID = -1
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class Numbering:
    """Numbers ids from 0, in the order in which they first appear."""

    def __init__(self) -> None:
        self._hashes = np.empty(0, np.uint64)
        self._slots = np.empty(0, np.int32)

    def __len__(self) -> int:
        return len(self._hashes)

    def of(self, ids: pa.Array) -> NDArray[np.int32]:
        """`NO_ID` for null."""
        present = ids.drop_null().cast(pa.large_string())
        _, offsets, content = present.buffers()
        hashes = np.empty(len(present), np.uint64)
        ends = np.frombuffer(offsets or bytes(8), np.int64)[present.offset :]
        _hash()(ends, np.frombuffer(content or b"", np.uint8), hashes)
        if len(self._slots) < (needed := 2 * (len(self) + len(hashes))):
            self._slots = np.full(1 << needed.bit_length(), NO_ID, np.int32)
            known, self._hashes = self._hashes, np.empty(0, np.uint64)
            self._added(known)
        numbers = np.full(len(ids), NO_ID, np.int32)
        numbers[np.asarray(ids.is_valid())] = self._added(hashes)
        return numbers

    def _added(self, hashes: NDArray[np.uint64]) -> NDArray[np.int32]:
        count, numbers = len(self), np.empty(len(hashes), np.int32)
        self._hashes.resize(count + len(hashes), refcheck=False)
        count = _find_or_add()(self._slots, self._hashes, count, hashes, numbers)
        self._hashes.resize(count, refcheck=False)
        return numbers


@entry_point(
    types.Array(types.int64, 1, "C", readonly=True),
    types.Array(types.uint8, 1, "C", readonly=True),
    types.uint64[::1],
)
def _hash(ends: Any, content: Any, hashes: Any) -> None:
    for row in range(len(hashes)):
        mixed = _MULTIPLIER
        for at in range(ends[row], ends[row + 1]):
            mixed = (mixed ^ np.uint64(content[at])) * _MULTIPLIER
            mixed ^= mixed >> _HALF
        hashes[row] = mixed


@entry_point(types.int32[::1], types.uint64[::1], types.int64, types.uint64[::1], types.int32[::1])
def _find_or_add(slots: Any, known: Any, count: int, hashes: Any, numbers: Any) -> int:
    mask = len(slots) - 1
    for row in range(len(hashes)):
        slot = np.int64(hashes[row]) & mask
        while slots[slot] != NO_ID and known[slots[slot]] != hashes[row]:
            slot = (slot + 1) & mask
        if slots[slot] == NO_ID:
            slots[slot], known[count] = count, hashes[row]
            count += 1
        numbers[row] = slots[slot]
    return count
