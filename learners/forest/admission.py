"""Turning a caller's features into the instances that trees read."""

import math

from numba import types

from rhosweep.compiled.jit import entry_point, inlined, kernel
from rhosweep.compiled.memory import doubles_at, ints_at, longs_at, zero_bytes
from rhosweep.learners.forest.layout import (
    BATCH,
    HASHED,
    MISSING,
    NUMERIC,
    Address,
    View,
    chunk_at,
    rules_at,
)

ALL_ADMITTED = -1
_LARGEST = 1e17
"""Squares of differences must fit in float32."""
_ORDINARY = 2.0**45
_MISFIT_VOTES = 16
_MOST_LEVELS = 2**31 - 1


@inlined
def _is_ordinary(size: float) -> bool:
    return 1 / _ORDINARY < size < _ORDINARY


@kernel
def _revised(scale: float, support: float, size: float) -> tuple[float, float]:
    """An extreme first value sets a scale, which ordinary values that do not fit it can outvote.

    That first value may have been rounding dust or a stand-in for a missing one.
    """
    if scale == 0:
        return 1.0 if _is_ordinary(size) else 2.0 ** -max(-1000.0, math.log2(size) // 1), 1.0
    support += -_MISFIT_VOTES if _is_ordinary(size) and not _is_ordinary(size * scale) else 1
    return scale if support > 0 else 1.0, support


@inlined
def _admit_numbers(rules: View, chunk: View, feature: int, start: int, stop: int) -> None:
    """±inf is missing. A column of extreme values is scaled."""
    values, kept = doubles_at(chunk.instances), doubles_at(rules.scales + 16 * feature)
    low, high = math.inf, -math.inf
    complete = True
    for row in range(start, stop):
        place = row * rules.features + feature
        value = values[place]
        if not abs(value) < math.inf:
            longs_at(chunk.instances)[place], complete = MISSING, False
            ints_at(chunk.gaps)[row] = True
            continue
        scale = kept[0]
        if scale != 1 and value != 0:
            scale, support = _revised(scale, kept[1], abs(value))
            if chunk.learning:
                kept[0], kept[1] = scale, support
        value = min(max(value * scale, -_LARGEST), _LARGEST)
        values[place], low, high = value, min(low, value), max(high, value)
    place = start // BATCH * 2 * rules.features + feature
    envelope = doubles_at(chunk.envelopes)
    envelope[place], envelope[place + rules.features] = low, high
    if not complete:
        longs_at(chunk.envelopes)[place] = MISSING


@inlined
def _admit_codes(rules: View, chunk: View, feature: int, start: int, stop: int) -> int:
    given, admitted = doubles_at(chunk.instances), longs_at(chunk.instances)
    column = ints_at(rules.columns)[feature]
    levels, varies = _MOST_LEVELS if column == HASHED else column, False
    first = start * rules.features + feature
    for row in range(start, stop):
        place = row * rules.features + feature
        value = given[place]
        if math.isnan(value):
            admitted[place], ints_at(chunk.gaps)[row] = MISSING, True
        elif 0 <= value < levels and value == int(value):
            admitted[place] = int(value)
        else:
            return place
        varies |= admitted[place] != admitted[first]
    place = start // BATCH * 2 * rules.features + feature
    envelope = longs_at(chunk.envelopes)
    envelope[place] = envelope[place + rules.features] = MISSING if varies else admitted[first]
    return ALL_ADMITTED


@entry_point(types.int64, types.int64, types.int64, types.int64, types.boolean)
def admit(
    rules_address: Address, chunk_address: Address, count: int, position: int, learning: bool
) -> int:
    """Get a chunk ready for the trees. Return ALL_ADMITTED or the place of a bad code."""
    rules, chunk = rules_at(rules_address), chunk_at(chunk_address)
    chunk.count, chunk.position, chunk.learning = count, position, learning
    zero_bytes(chunk.gaps, 4 * count)
    for start in range(0, chunk.count, BATCH):
        stop = min(start + BATCH, chunk.count)
        for feature in range(rules.features):
            if ints_at(rules.columns)[feature] == NUMERIC:
                _admit_numbers(rules, chunk, feature, start, stop)
                continue
            fault = _admit_codes(rules, chunk, feature, start, stop)
            if fault != ALL_ADMITTED:
                return fault
    return ALL_ADMITTED
