"""ADWIN (Bifet and Gavaldà 2007) on errors of 0 or 1, signalling only when they rise.

Row i holds up to five buckets of 2^i inputs. A bucket is stored as the number of errors up to its
end, so merging two is forgetting the boundary between them. The window is examined only every 32
inputs, and so they join it 32 at a time.
"""

import math

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.lanes import any_lane, load_ints, magnitude, to_floats
from rhosweep.compiled.memory import address_of, count_bits, ints_at, zero_bytes
from rhosweep.learners.forest.layout import (
    BUCKET_SLOTS,
    CLOCK,
    DETECTOR_BYTES,
    Address,
    View,
    ends_of,
    held_of,
    wide_lanes,
)

_MOST_BUCKETS = 5
_SHORTEST_SIDE = 7


@inlined
def renew(detector: View) -> None:
    zero_bytes(address_of(detector), DETECTOR_BYTES)


@inlined
def _row_of(detector: View, row: int) -> Address:
    return address_of(ends_of(detector)) + 4 * BUCKET_SLOTS * row


@inlined
def _errors_among(inputs: int, first: int) -> int:
    return count_bits(inputs & ((1 << first) - 1))


@inlined
def _add_bucket(detector: View, row: int, end: int) -> None:
    held = held_of(detector)
    while held[row] == _MOST_BUCKETS:
        ends = ints_at(_row_of(detector, row))
        merged = ends[1]
        ends[0], ends[1], ends[2], ends[3] = ends[2], ends[3], ends[4], end
        held[row], end, row = _MOST_BUCKETS - 1, merged, row + 1
    ints_at(_row_of(detector, row))[held[row]] = end
    held[row] += 1
    detector.rows = max(detector.rows, row + 1)


@inlined
def _absorb(detector: View, inputs: int) -> None:
    for count in range(1, CLOCK + 1):
        _add_bucket(detector, 0, detector.errors + _errors_among(inputs, count))
    detector.errors += count_bits(inputs)
    detector.width += CLOCK


@inlined
def _has_cut(detector: View, delta: float) -> bool:
    width, errors = detector.width, detector.errors - detector.dropped_errors
    if width < 2 * _SHORTEST_SIDE:
        return False
    confidence = math.log(2 * math.log(width) / delta)
    variance = errors / width * (1 - errors / width)
    lanes, held = wide_lanes(), held_of(detector)
    in_newer_rows = 0
    for row in range(detector.rows):
        newer = to_floats(((held[row] - 1 - lanes) << row) + in_newer_rows)
        newer_errors = to_floats(detector.errors - load_ints(_row_of(detector, row), lanes))
        older = width - newer
        harmonic = (width - 8) / ((older - 4) * (newer - 4))
        gap = magnitude(errors * newer - width * newer_errors) / (older * newer)
        excess = gap - harmonic * (2 / 3 * confidence)
        significant = (excess > 0) & (excess * excess > harmonic * (2 * variance * confidence))
        eligible = (lanes < held[row]) & (newer >= _SHORTEST_SIDE) & (older >= _SHORTEST_SIDE)
        if any_lane(significant & eligible):
            return True
        in_newer_rows += held[row] * (1 << row)
    return False


@inlined
def _drop_oldest_bucket(detector: View) -> None:
    row = detector.rows - 1
    ends, held = ints_at(_row_of(detector, row)), held_of(detector)
    detector.dropped_errors = ends[0]
    detector.width -= 1 << row
    held[row] -= 1
    for bucket in range(held[row]):
        ends[bucket] = ends[bucket + 1]
    if held[row] == 0:
        detector.rows = row


@kernel
def error_rose(detector: View, inputs: int, delta: float) -> bool:
    """Add 32 inputs, given as bits. True if the window shrank and its mean error went up."""
    _absorb(detector, inputs)
    full_width, last_error = detector.width, inputs >> (CLOCK - 1)
    mean_before = (detector.errors - detector.dropped_errors - last_error) / (full_width - 1)
    while _has_cut(detector, delta):
        _drop_oldest_bucket(detector)
    mean_after = (detector.errors - detector.dropped_errors) / detector.width
    return detector.width < full_width and mean_after > mean_before
