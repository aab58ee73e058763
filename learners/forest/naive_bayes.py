"""What a leaf predicts. Lanes stand for classes."""

import math
from typing import Any

import numpy as np

from rhosweep.compiled.jit import inlined, kernel
from rhosweep.compiled.lane_math import Floats, Ints, log2, split_exponent
from rhosweep.compiled.lanes import (
    filled,
    first_lane,
    lane_max,
    load_floats,
    magnitude,
    minimum,
    multiply_add,
    store,
    to_floats,
    where,
    width_of,
)
from rhosweep.learners.forest.layout import (
    MEAN,
    MISSING,
    RECIPROCAL,
    SHARPNESS,
    Address,
    View,
    code_of,
    counts_of,
    nominal_observer,
    nominal_row,
    number_of,
    numeric_observer,
    numeric_row,
    table_row,
)
from rhosweep.learners.forest.tables import ABSENT, find_slot

Mask = Any


@inlined
def load_classes(row: Address, first: int, real: Mask) -> Floats:
    """Part of a row from the class `first` on, with zeros in the lanes past the last class."""
    return where(real, load_floats(row + 4 * first, real), 0)


@inlined
def _log_scores(tree: View, leaf: View, instance: Address, first: int, lanes: Ints) -> Floats:
    """log₂ of count × likelihoods. The product keeps its exponent apart, so it cannot underflow."""
    classes, numerics = tree.classes, leaf.numerics
    real = lanes < classes - first
    smallest_factor = load_classes(counts_of(leaf), first, real)
    mantissa, exponent = split_exponent(smallest_factor)

    for index in range(leaf.nominals):
        nominal = nominal_observer(leaf, classes, numerics, index)
        level = code_of(instance, nominal.feature)
        if level != MISSING:
            likelihood = load_classes(nominal_row(nominal, classes, RECIPROCAL), first, real)
            slot = find_slot(tree, nominal.table, classes, level)
            if slot != ABSENT:
                count = load_classes(table_row(tree, nominal.table, classes, slot), first, real)
                likelihood = multiply_add(count, likelihood, likelihood)
            smallest_factor = minimum(smallest_factor, likelihood)
            mantissa, power = split_exponent(mantissa * likelihood)
            exponent += power

    # From here the product is squared: a sharpness is the square of a density's peak.
    mantissa, exponent = mantissa * mantissa, exponent + exponent
    distance = lowest_distance = filled(0, lanes)
    for index in range(numerics):
        numeric = numeric_observer(leaf, classes, index)
        if code_of(instance, numeric.feature) != MISSING:
            value = np.float32(number_of(instance, numeric.feature) - numeric.origin)
            offset = load_classes(numeric_row(numeric, classes, MEAN), first, real) - value
            sharpness = load_classes(numeric_row(numeric, classes, SHARPNESS), first, real)
            # Negative exactly where σ is 0 and the value is not the mean.
            term = offset * offset * sharpness
            distance, lowest_distance = distance + term, minimum(lowest_distance, term)
            smallest_factor = minimum(smallest_factor, magnitude(sharpness))
            mantissa, power = split_exponent(mantissa * magnitude(sharpness))
            exponent += power

    log_product = (log2(mantissa) + to_floats(exponent)) * 0.5
    possible = (smallest_factor > 0) & (lowest_distance >= 0)
    return where(possible, multiply_add(distance, -math.pi / math.log(2), log_product), -math.inf)


@kernel
def score_classes(
    tree: View, leaf: View, instance: Address, start: int, stop: int, scores: Address, lanes: Ints
) -> int:
    """Bring `scores` up to date for the classes `start` to `stop`, and return the best of all."""
    width = width_of(lanes)
    best, best_score, first = 0, np.float32(-math.inf), 0
    while first < tree.classes:
        if first < stop and start < first + width:
            block = _log_scores(tree, leaf, instance, first, lanes)
            store(scores + 4 * first, block)
        else:
            block = load_floats(scores + 4 * first, lanes)
        top = lane_max(block)
        if top > best_score:
            best, best_score = first + first_lane(block == top), top
        first += width
    return best
