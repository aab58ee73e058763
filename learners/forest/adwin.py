"""ADWIN (Bifet and Gavaldà 2007) on errors of 0 or 1, signalling only when they rise.

Row i holds up to five buckets of 2^i inputs. A bucket is stored as the number of errors up to its
end, so merging two is forgetting the boundary between them. The window is examined only every 32
inputs, and so they join it 32 at a time.
"""

import math

import numpy as np

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.lanes import first_lane, load_ints, magnitude, to_floats
from rhosweep.compiled.memory import address_of, ints_at, zero_bytes
from rhosweep.learners.forest.layout import (
    BUCKET_SLOTS,
    CLOCK,
    DETECTOR_BYTES,
    ENDS,
    HELD,
    QUEUE,
    Address,
    View,
    eight_lanes,
)

_MOST_BUCKETS = 5
_SHORTEST_SIDE = 7


@inlined
def renew(detector: View) -> None:
    zero_bytes(address_of(detector), DETECTOR_BYTES)


@inlined
def error_rose(detector: View, error: int, delta: float) -> bool:
    """Add one input. True if the window shrank and its mean error went up."""
    detector.errors += error
    ints_at(address_of(detector) + QUEUE)[BUCKET_SLOTS + detector.waiting] = detector.errors
    detector.waiting += 1
    return detector.waiting == CLOCK and _examine(detector, error, delta)


@inlined
def _ends(detector: View, row: int) -> Address:
    return address_of(detector) + ENDS + 4 * BUCKET_SLOTS * row


@inlined
def _absorb_queue(detector: View) -> None:
    queue, held = ints_at(address_of(detector) + QUEUE), ints_at(address_of(detector) + HELD)
    arriving, row = CLOCK, 0
    while arriving:
        ends = ints_at(_ends(detector, row))
        start, total = BUCKET_SLOTS - held[row], held[row] + arriving
        for bucket in range(held[row]):
            queue[start + bucket] = ends[bucket]
        merges = max(0, total - _MOST_BUCKETS + 1) >> 1
        held[row] = total - 2 * merges
        for bucket in range(held[row]):
            ends[bucket] = queue[start + 2 * merges + bucket]
        # The merged buckets go where their own sources may still lie, so read before writing.
        for merge in range(merges):
            queue[merge] = queue[start + 2 * merge + 1]
        for merge in range(merges - 1, -1, -1):
            queue[BUCKET_SLOTS + merge] = queue[merge]
        arriving, row = merges, row + 1
    detector.rows = max(detector.rows, row)
    detector.width += CLOCK
    detector.waiting = 0


@inlined
def _has_cut(detector: View, delta: float) -> bool:
    width, errors = detector.width, detector.errors - detector.dropped_errors
    if width < 2 * _SHORTEST_SIDE:
        return False
    confidence = math.log(2 * math.log(width) / delta)
    variance = errors / width * (1 - errors / width)
    lanes, held = eight_lanes(), ints_at(address_of(detector) + HELD)
    in_newer_rows = 0
    for row in range(detector.rows):
        newer = to_floats(((held[row] - 1 - lanes) << row) + in_newer_rows)
        newer_errors = to_floats(detector.errors - load_ints(_ends(detector, row), lanes))
        older = width - newer
        harmonic = (width - 8) / ((older - 4) * (newer - 4))
        gap = magnitude(errors * newer - width * newer_errors) / (older * newer)
        excess = gap - harmonic * (2 / 3 * confidence)
        significant = (excess > 0) & (excess * excess > harmonic * (2 * variance * confidence))
        eligible = (lanes < held[row]) & (newer >= _SHORTEST_SIDE) & (older >= _SHORTEST_SIDE)
        if first_lane(significant & eligible) < BUCKET_SLOTS:
            return True
        in_newer_rows += np.int64(held[row]) << row
    return False


@inlined
def _drop_oldest_bucket(detector: View) -> None:
    row = detector.rows - 1
    ends, held = ints_at(_ends(detector, row)), ints_at(address_of(detector) + HELD)
    detector.dropped_errors = ends[0]
    detector.width -= 1 << row
    held[row] -= 1
    for bucket in range(held[row]):
        ends[bucket] = ends[bucket + 1]
    if held[row] == 0:
        detector.rows = row


@kernel
def _examine(detector: View, last_error: int, delta: float) -> bool:
    _absorb_queue(detector)
    full_width = detector.width
    mean_before = (detector.errors - detector.dropped_errors - last_error) / (full_width - 1)
    while _has_cut(detector, delta):
        _drop_oldest_bucket(detector)
    mean_after = (detector.errors - detector.dropped_errors) / detector.width
    return detector.width < full_width and mean_after > mean_before
