"""Turning a caller's features into the instances that trees read."""

import math

from numba import types

from rhosweep.compiled.jit import entry_point, inlined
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
_ORDINARY = 2.0**30
_MOST_LEVELS = 2**31 - 1


@inlined
def _admit_numbers(rules: View, chunk: View, feature: int, start: int, stop: int) -> None:
    """±inf is missing. A column whose first non-zero value is extreme is scaled for good."""
    values = doubles_at(chunk.instances)
    scale, low, high = doubles_at(rules.scales)[feature], math.inf, -math.inf
    complete = True
    for row in range(start, stop):
        place = row * rules.features + feature
        value = values[place]
        if not abs(value) < math.inf:
            longs_at(chunk.instances)[place], complete = MISSING, False
            ints_at(chunk.gaps)[row] = True
            continue
        if scale == 0 and value != 0:
            ordinary = 1 / _ORDINARY < abs(value) < _ORDINARY
            scale = 1.0 if ordinary else 2.0 ** -max(-1000.0, math.log2(abs(value)) // 1)
        value = min(max(value * scale, -_LARGEST), _LARGEST)
        values[place], low, high = value, min(low, value), max(high, value)
    if chunk.learning:
        doubles_at(rules.scales)[feature] = scale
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
